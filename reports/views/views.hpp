// Results as documents.
#pragma once

#include "core/analysis/comparison.hpp"
#include "core/analysis/history.hpp"
#include "core/analysis/summary.hpp"
#include "reports/document/document.hpp"

namespace decodebench::reports {

/// The answer first, then each case, then the details.
Document document_of(const analysis::Summary& summary);
Document document_of(const analysis::Comparison& comparison);
Document document_of(const analysis::History& history);
Document document_of(std::span<const store::RunListing> runs);

/// The later sections of a summary. Each adds those that it has something for.
void add_tunings(Blocks& blocks, const analysis::Summary& summary, const Speedups& speedups);
void add_evidence(Blocks& blocks, const analysis::Summary& summary);
void add_figures(Blocks& blocks, const analysis::Summary& summary);
void add_pictures(Blocks& blocks, const analysis::Summary& summary);
void add_provenance(Blocks& blocks, const analysis::Summary& summary);

inline constexpr std::size_t most_open_cards = 6;

}  // namespace decodebench::reports
