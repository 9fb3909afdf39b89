// The views, which turn results into Documents.
#pragma once

#include "core/analysis/comparison.hpp"
#include "core/analysis/history.hpp"
#include "core/analysis/summary.hpp"
#include "core/operations/bisect.hpp"
#include "reports/document/document.hpp"

namespace decodebench::reports {

/// A run's document gives the conclusion first, then each case, then the details.
Document document_of(const analysis::Summary& summary);
Document document_of(const analysis::Comparison& comparison);
Document document_of(const analysis::History& history);
Document document_of(std::span<const store::RunListing> runs);
Document document_of(const operations::Bisection& bisection);

/// The file names by which the pages of a history site link to each other.
inline constexpr const char* index_page = "index.html";
inline std::string run_page(std::int64_t run) { return "run-" + std::to_string(run) + ".html"; }
std::string series_page(const std::string& identity);
Document index_document(const analysis::History& history, std::span<const store::RunListing> runs);
Document series_document(const analysis::SeriesHistory& trend);
/// Adds links from a run's page to the index, and to the series of each of its results.
void link_to_history(Document& document, std::int64_t run, const analysis::History& history);

/// Whether any of the run's cases is a benchmark of a suite.
bool is_suite(const analysis::Summary& summary);
/// Returns the cases with the largest slowdowns first, then the gains, and then the others.
std::vector<const analysis::CaseSummary*> worst_first(const analysis::Summary& summary);
/// Accounts for the benchmarks that a headline leaves out, such as those that were added.
std::string other_benchmarks_text(const analysis::Summary& summary, const std::string& variant);
/// Returns the terminal's table of a suite's benchmarks.
Blocks suite_table(const SpeedupTable& speedups);
/// Returns the table of the settings that a tuning raced.
Table winners_table(const analysis::Summary& summary);
/// Returns the table of a tuning's tasks, in TVM's columns.
Table tasks_table(const analysis::Summary& summary, const Tuning& tuning);
/// Returns the table of each result's times, memory and error.
Table results_table(const analysis::Summary& summary);

/// These append the later sections of a run's document. A section with no data is left out.
void add_tunings(Blocks& blocks, const analysis::Summary& summary, const SpeedupTable& speedups);
void add_knobs(Blocks& blocks, const analysis::Summary& summary);
void add_sweeps(Blocks& blocks, const analysis::Summary& summary);
void add_metrics_and_layers(Blocks& blocks, const analysis::Summary& summary);
void add_timing_charts(Blocks& blocks, const analysis::Summary& summary);
void add_result_tables(Blocks& blocks, const analysis::Summary& summary);
void add_profiles(Blocks& blocks, const analysis::Summary& summary);
void add_pictures(Blocks& blocks, const analysis::Summary& summary);
void add_provenance(Blocks& blocks, const analysis::Summary& summary,
                    std::vector<std::string> method_notes);

/// The number of cards in a section that start expanded.
inline constexpr std::size_t max_open_cards = 6;

}  // namespace decodebench::reports
