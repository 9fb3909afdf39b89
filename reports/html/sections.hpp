// The later sections of a summary's page.
#pragma once

#include "reports/html/page.hpp"
#include "reports/summary.hpp"

namespace decodebench::reports::html {

/// Tasks, curves and the tuning's own time. `races` is shown only for a tuning made here.
void add_tunings(Page& page, const Summary& summary, const Markup& races);
/// Samples, trade-offs, cold times, stages, layers, totals and pictures.
void add_evidence(Page& page, const Summary& summary);
/// The machine, the revision, the variants, the campaign and the command that repeats it.
void add_provenance(Page& page, const Summary& summary);

}  // namespace decodebench::reports::html
