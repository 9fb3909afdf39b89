// The sentences and figures that every form of a report shares, as plain text.
#pragma once

#include "core/analysis/comparison.hpp"
#include "core/analysis/summary.hpp"
#include "reports/document/formatting.hpp"

namespace decodebench::reports {

using analysis::CaseSummary;
using analysis::Overall;
using analysis::ResultSummary;
using analysis::Summary;
using analysis::Total;

/// "Shards 2, 5-7 of 8 are missing or unfinished."
std::string missing_shards_text(const Sharding& sharding);
/// Twelve digits, and whether it had changes.
std::string revision_text(const std::string& revision);
/// "lab-3 (AMD EPYC, 2 cores)", or as much as is known.
std::string machine_text(const Machine& machine);

/// "run 7, nightly, 2026-01-31 09:05 UTC"
std::string run_text(const RunRecord& run);
/// What a reader must know before the figures: that the run is unfinished, or another tool's.
std::vector<std::string> cautions(const analysis::Summary& summary);
std::vector<std::string> cautions(const analysis::Comparison& comparison);

/// "optimized is faster than original: ..."
std::string conclusion_text(const Overall& overall, const RunRecord& run);
/// Empty where the run has no target, or no weights.
std::string target_text(const Overall& overall, const RunRecord& run);
std::string weighted_text(const Overall& overall, const Summary& summary);

/// "a, b, c and 5 more"
std::string hosts_text(const std::set<std::string>& hosts);
/// "On AMD EPYC, 8 cores, H100 (a, b)"
std::string machine_group_title(const analysis::MachineGroup& group);
/// That they are unlike, and then each variant's answer on each kind. Empty for one kind.
std::vector<std::string> conclusions_by_machine(const Summary& summary);

/// "20 tasks, 19 terminated, 579 trials; weighted latency 7782.44 us."
std::string tuning_totals_text(const Summary& summary, const Tuning& tuning);
/// Of a tuning of ours: what won each task, and what became of the winners.
std::vector<std::string> winner_notes(const Summary& summary);

/// Which cases took turns in slices, and why others did not. Empty if no call was slow enough.
std::vector<std::string> slicing_notes(const Summary& summary);
/// "120 dB", for the variant's picture that is furthest from the exact one. Empty without pictures.
std::string worst_psnr_text(const Summary& summary, const std::string& variant);

/// The status, with the PSNR of an approximate answer.
std::string output_text(const ResultSummary& result, const RunRecord& run);
/// Why it is inconclusive, throttling, and the variant's own remarks. Not its message.
std::vector<std::string> result_notes(const ResultSummary& result);

}  // namespace decodebench::reports
