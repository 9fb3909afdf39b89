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

/// States a variant's overall result, as in "optimized is faster than original: ...".
std::string conclusion_text(const Overall& overall, const RunRecord& run);
/// Returns that conclusion or, for a folder of modules, the share that is right and faster. It adds
/// the result against a second baseline.
std::string headline_text(const Overall& overall, const analysis::Summary& summary);
/// Says whether the variant met the run's target. Empty if the run has no target.
std::string target_text(const Overall& overall, const RunRecord& run);
/// Compares the variant's weighted total with the baseline's. Empty if the run has no weights.
std::string weighted_text(const Overall& overall, const Summary& summary);

/// Lists every variant, the baseline first.
Legend variant_legend(const Summary& summary);

/// Lists hosts as "a, b, c and 5 more".
std::string hosts_text(const std::set<std::string>& hosts);
/// Returns a title such as "On AMD EPYC, 8 cores, H100 (a, b)".
std::string machine_group_title(const analysis::MachineGroup& group);
/// Warns that the run used different kinds of machine, and then gives each variant's conclusion on
/// each kind. Empty if there was only one kind.
std::vector<std::string> conclusions_by_machine(const Summary& summary);

/// Sums up a tuning as "20 tasks, 19 terminated, 579 trials; weighted latency 7782.44 us."
std::string tuning_totals_text(const Summary& summary, const Tuning& tuning);
/// Says which setting won each task of a `tune` run, and what became of the winners.
std::vector<std::string> winner_notes(const Summary& summary);

/// Says which cases took turns in slices, and why others did not. Empty if no call was slow enough
/// to be sliced.
std::vector<std::string> slicing_notes(const Summary& summary);
/// Gives the lowest PSNR of the variant's pictures, as in "120.0 dB". Empty if it has no pictures.
std::string worst_psnr_text(const Summary& summary, const std::string& variant);

/// Fills the "output" column: the result's status, with the PSNR if its answer is approximate.
std::string output_text(const ResultSummary& result, const CaseSummary& item, const RunRecord& run);
/// Returns the notes on a result: why it is inconclusive, whether it stalled or was throttled, and
/// the variant's own remarks. The result's error message is not among them.
std::vector<std::string> result_notes(const ResultSummary& result, const CaseSummary& item);

}  // namespace decodebench::reports
