// Helpers that all the JSON outputs share.
#pragma once

#include "core/analysis/summary.hpp"
#include "core/base/value_json.hpp"
#include "reports/document/formatting.hpp"

namespace decodebench::reports {

using Json = nlohmann::ordered_json;

/// The schema version of every JSON output. Fields are only ever added, so it stays 1.
inline constexpr int json_schema = 1;

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class T, class Member>
Json member_or_null(const std::optional<T>& object, Member member) {
  return object ? Json(*object.*member) : Json();
}

Json run_json(const RunRecord& run);
Json machine_json(const Machine& machine);
/// Adds the speedup, its interval and its verdict to an object. Without a speedup they are null.
void add_speedup(Json& json, const std::optional<Speedup>& speedup);

/// Serialises a document as strict JSON: bad UTF-8 is replaced, and NaN becomes null.
inline std::string dump(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Adds `profile`, the functions whose time changed most, if the result and its baseline were
/// profiled.
void add_profile(Json& json, const analysis::CaseSummary& item,
                 const analysis::ResultSummary& result);

}  // namespace decodebench::reports
