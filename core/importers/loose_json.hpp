// JSON as benchmark tools leave it: with bare NaN, between lines of a log, or cut off by a crash.
#pragma once

#include <nlohmann/json.hpp>

#include "core/importers/formats.hpp"

namespace decodebench::importers {

struct LooseJson {
  Json document;
  bool cut_off = false;      ///< it then holds the records that were whole
  bool lost_record = false;  ///< other text had spoilt one, or the whole document
};

/// Every object that starts a line and parses. NaN and Infinity become null.
std::vector<LooseJson> find_json(std::string_view text);

/// Null for a member that is missing, so that looks can be chained.
const Json& member(const Json& object, const char* key);
/// An empty list, if the member is no list.
const Json& list_at(const Json& object, const char* key);
std::string text_at(const Json& object, const char* key);
/// NaN, if it is no number. One in quotes counts, as converters and spreadsheets leave them so.
double number_in(const Json& value);
inline double number_at(const Json& object, const char* key) {
  return number_in(member(object, key));
}
/// Zero, if the member is no count.
std::int64_t count_at(const Json& object, const char* key);
/// Lists and objects among its members become text.
Values values_at(const Json& object, const char* key);

/// A tool's own figures, if a median or a mean is among them. Without a median, the mean stands in.
std::optional<Times> reported_times(double median, double mean, double min, double max,
                                    double deviation = -1, std::int64_t count = 0);

}  // namespace decodebench::importers
