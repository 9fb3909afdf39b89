// What the commands that read stored runs share: filters, labels, summaries and gates.
#pragma once

#include "cli/command.hpp"
#include "core/analysis/gates.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::cli {

inline constexpr const char* profile_help =
    "After the verdict, show the functions whose time changed most; needs perf, or py-spy for "
    "Python";
inline constexpr const char* gates_help =
    "Exit with 1 on a 'regression', a missed 'target', more 'memory' (or memory=PERCENT), or a "
    "'coarser', 'declined' or 'inconclusive' result; may be repeated";

/// Declares the flags that select runs and series, such as --campaign and --case.
Flags filter_flags();
store::Filter parse_filter(const Invocation& invocation);
inline constexpr const char* filter_help = R"(
Names are matched without regard to case, and may be globs. WHEN is a date or a time in UTC, such as
2026-01-31 or 2026-01-31T09:00, or an age, such as 12h or 7d.
)";

/// Parses --limit. A limit of 0 means no limit, and is returned as INT32_MAX.
std::int64_t parse_limit(const Invocation& invocation, std::int64_t default_limit);

/// Returns the label. Throws an InputError for "latest" and "latest~N", which are reserved.
std::string validated_label(const std::string& label);

/// Returns how much of a run must be loaded for the output's format.
store::Store::Detail detail_for(const Output& output);
/// Applies --details to a run's summary. Its hint is a command that reads the stored run, so that
/// nobody measures again to see more.
reports::TextOptions text_options(const Invocation& invocation, const RunRecord& run);
void write_summary(const Invocation& invocation, const Output& output,
                   const analysis::Summary& summary);
/// Prints why any gate failed, and returns the exit code. Undecided gates throw an InputError.
ExitCode report_gates(const analysis::GateResult& gates);

}  // namespace decodebench::cli
