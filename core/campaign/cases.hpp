// Expands a campaign's `defaults`, `cases` and `matrix` into a list of cases.
#pragma once

#include "core/campaign/inspector.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

inline constexpr std::size_t max_cases = 100000;

/// A case whose values have been parsed, but not yet checked by its workload.
struct CaseDraft {
  PlannedCase planned;
  Location where;
  std::map<std::string, Location> key_locations;
  /// The case's own `device`, and its options, written as VARIANT.OPTION or options.OPTION.
  std::vector<Node> variant_overrides;
  Texts skipped_variants;  ///< Maps a variant's name to the reason for skipping it.
  /// Why the case's device is unavailable here. Such a case is still resolved, and then skipped.
  std::optional<std::string> device_error;
};

/// Lists the cases. `overrides` win over a case's own keys, which win over `defaults`. `defaults`
/// and `cases` may be null; without `cases`, the defaults alone describe the case.
std::vector<CaseDraft> expand_cases(const WorkloadInfo& workload,
                                    const std::vector<std::string>& variants, const Node* defaults,
                                    const Node* cases, const std::vector<Node>& overrides,
                                    const Location& campaign);

/// Asks the workload to check the case. An error is reported at the line of the key at fault.
PlannedCase resolve_case(CaseDraft draft, const WorkloadInfo& workload, Inspector& inspector);

}  // namespace decodebench::campaign
