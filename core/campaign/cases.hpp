// `defaults`, `cases` and `matrix`, expanded into a list of cases.
#pragma once

#include "core/campaign/inspector.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

inline constexpr std::size_t max_cases = 100000;

/// A case with its values typed, which its workload has not yet seen.
struct CaseDraft {
  PlannedCase planned;
  Location where;
  std::map<std::string, Location> keys;  ///< where each was written
  std::vector<Node>
      for_variants;        ///< its own `device`, and options as VARIANT.OPTION or options.OPTION
  Texts skipped_variants;  ///< with the reasons
  std::optional<std::string> obstacle;  ///< on this machine. The case is resolved, and then skipped
};

/// `overrides` win over a case's own keys, and those over `defaults`. Either node may be null;
/// without `cases` there is one.
std::vector<CaseDraft> expand_cases(const WorkloadInfo& workload,
                                    const std::vector<std::string>& variants, const Node* defaults,
                                    const Node* cases, const std::vector<Node>& overrides,
                                    const Location& campaign);

/// Has the workload check the case. Its refusal is shown at the line of the key that it blames.
PlannedCase resolve_case(CaseDraft draft, const WorkloadInfo& workload, Inspector& inspector);

}  // namespace decodebench::campaign
