// The sentences that several views and commands share, as plain text.
#pragma once

#include "core/analysis/comparison.hpp"
#include "core/analysis/summary.hpp"
#include "reports/document/document.hpp"

namespace decodebench::reports {

using analysis::CaseSummary;
using analysis::Overall;
using analysis::ResultSummary;
using analysis::Summary;
using analysis::Total;

/// Whether the terminal lists the run's variants under each case. An import that compares nothing
/// gets a flat table instead.
inline bool is_listed_by_case(const RunRecord& run) {
  return run.is_measured() || run.planned_comparisons > 0;
}

/// Lists items as "a, b and c", or as "a, b, c and 5 more".
std::string first_few(std::vector<std::string> items);
/// Returns a variant's name for a sentence. A name of several words, such as a command, is quoted.
std::string quoted_name(const std::string& variant);
/// Returns a case's name, or nothing if it only repeats the workload's, as for a race of commands.
std::string telling_name(const CaseSummary& item);

/// Returns a sentence such as "Shards 2, 5-7 of 8 are missing or unfinished."
std::string missing_shards_text(const Sharding& sharding);
/// Shortens a commit hash to twelve digits, and keeps any "-dirty" suffix.
std::string revision_text(const std::string& revision);
/// Describes a machine as "lab-3 (AMD EPYC, 2 cores)", or as much of that as is known.
std::string machine_text(const Machine& machine);

/// Describes a run as "run 7, nightly, 2026-01-31 09:05 UTC".
std::string run_text(const RunRecord& run);
/// Returns the warnings to read before the figures, such as that a run is unfinished or imported.
std::vector<std::string> cautions(const analysis::Summary& summary);
std::vector<std::string> cautions(const analysis::Comparison& comparison);

/// Lists every variant, the baseline first.
Legend variant_legend(const Summary& summary);

/// Lists hosts as "a, b, c and 5 more".
std::string hosts_text(const std::set<std::string>& hosts);
/// Returns a title such as "On AMD EPYC, 8 cores, H100 (a, b)".
std::string machine_group_title(const analysis::MachineGroup& group);

/// Sums up a tuning as "20 tasks, 19 terminated, 579 trials; weighted latency 7782.44 us."
std::string tuning_totals_text(const Summary& summary, const Tuning& tuning);

/// Whether the result is a command's whose output the user chose not to compare.
bool has_comparing_off(const ResultRecord& record, const CaseRecord& item);
/// Fills the "output" column: the result's status, with the PSNR if its answer is approximate.
std::string output_text(const ResultSummary& result, const CaseSummary& item, const RunRecord& run);

}  // namespace decodebench::reports
