// What every JSON output shares.
#pragma once

#include "core/base/value_json.hpp"
#include "reports/document/formatting.hpp"

namespace decodebench::reports {

using Json = nlohmann::ordered_json;

/// Fields are only ever added, so this stays 1.
inline constexpr int json_schema = 1;

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

/// A member of something that may be absent.
template <class T, class Member>
Json member_or_null(const std::optional<T>& object, Member member) {
  return object ? Json(*object.*member) : Json();
}

Json run_json(const RunRecord& run);
Json machine_json(const Machine& machine);
/// The fields that a speedup has wherever it appears.
void add_speedup(Json& json, const std::optional<Speedup>& speedup);

/// Strict JSON whatever the text and numbers hold: bad UTF-8 is replaced, and NaN is null.
inline std::string dump(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace decodebench::reports
