// Parses JSON as benchmark tools leave it: with bare NaN, amid a log, or cut off by a crash.
#pragma once

#include <nlohmann/json.hpp>

#include "core/importers/formats.hpp"

namespace decodebench::importers {

struct LooseJson {
  Json document;
  bool cut_off = false;  ///< Whether the text was truncated. The document has the complete records.
  bool lost_record = false;  ///< Whether stray text corrupted a record or the whole document.
};

/// Returns every object that starts a line and can be parsed. NaN and Infinity become null.
std::vector<LooseJson> find_json(std::string_view text);

/// Returns an object's member, or null if it is missing, so that lookups can be chained.
const Json& member(const Json& object, const char* key);
/// Returns a member that is a list, or else an empty list.
const Json& list_at(const Json& object, const char* key);
std::string text_at(const Json& object, const char* key);
/// Returns the number, or else NaN. Quoted numbers count, since spreadsheets write them.
double number_in(const Json& value);
inline double number_at(const Json& object, const char* key) {
  return number_in(member(object, key));
}
/// Returns a member that is a positive number, or else 0.
std::int64_t count_at(const Json& object, const char* key);
/// Converts a member that is an object to Values. Nested lists and objects become JSON text.
Values values_at(const Json& object, const char* key);

/// Collects a tool's own statistics, or returns nullopt if it gave neither a median nor a mean. The
/// mean stands in for a missing median.
std::optional<Times> reported_times(double median, double mean, double min, double max,
                                    double deviation = -1, std::int64_t count = 0);

}  // namespace decodebench::importers
