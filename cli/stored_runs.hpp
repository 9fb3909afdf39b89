// What the commands that look at stored runs share.
#pragma once

#include "cli/command.hpp"
#include "core/analysis/gates.hpp"

namespace decodebench::cli {

inline constexpr const char* gates_help =
    "Exit with 1 on a 'regression', a missed 'target', more 'memory' (or memory=PERCENT), or a "
    "'coarser', 'declined' or 'inconclusive' result; may be repeated";

/// --campaign, --case and their fellows.
Flags filter_flags();
store::Filter parse_filter(const Invocation& invocation);
/// For --help.
inline constexpr const char* filter_help = R"(
Names are matched without regard to case, and may be globs. WHEN is a date or a time in UTC, such as
2026-01-31 or 2026-01-31T09:00, or an age, such as 12h or 7d.
)";

/// --limit, with 0 as no limit.
std::int64_t parse_limit(const Invocation& invocation, std::int64_t default_limit);

/// Refuses one that could not be used to find its run.
std::string validated_label(const std::string& label);

/// As much as the output's format shows.
store::Store::Detail detail_for(const Output& output);
void write_summary(const Output& output, const analysis::Summary& summary);
/// Says why a gate failed. Throws an InputError if it could not be decided.
ExitCode report_gates(const analysis::GateResult& gates);

}  // namespace decodebench::cli
