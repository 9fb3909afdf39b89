#include "core/analysis/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace decodebench::analysis {

void select_cases(RunRecord& run, const std::vector<std::string>& patterns) {
  const std::vector<std::string> names = names_of(run.cases);
  const std::size_t dropped = std::erase_if(run.cases, [&](const CaseRecord& item) {
    return std::ranges::none_of(
        patterns, [&](const std::string& pattern) { return matches_loosely(item.name, pattern); });
  });
  if (run.cases.empty()) {
    throw InputError(fmt::format("--case {}: run {} has no such case; {}", patterns.front(), run.id,
                                 suggest(patterns.front(), names)));
  }
  if (dropped == 0) return;
  run.name += fmt::format(" ({} of {} cases)", run.cases.size(), names.size());
  // The target and a tuning's totals are about all the cases, so both are dropped.
  run.target.reset();
  if (run.is_measured()) {
    run.kind = MeasuredRun(run.measured());
  } else {
    run.kind = ImportedRun{run.as_import()->format};
  }
}

void select_variants(RunRecord& run, const std::vector<std::string>& patterns) {
  std::set<std::string> known;
  for (CaseRecord& item : run.cases) {
    std::erase_if(item.results, [&](const ResultRecord& result) {
      known.insert(result.variant);
      return !result.baseline && std::ranges::none_of(patterns, [&](const std::string& pattern) {
        return matches_glob(result.variant, pattern);
      });
    });
  }
  for (const std::string& pattern : patterns) {
    if (std::ranges::any_of(known,
                            [&](const std::string& name) { return matches_glob(name, pattern); }))
      continue;
    throw InputError(fmt::format("--variant {}: run {} has no such variant; {}", pattern, run.id,
                                 suggest(pattern, std::vector(known.begin(), known.end()))));
  }
}

}  // namespace decodebench::analysis
