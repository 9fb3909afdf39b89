// Builds made-up runs and cases for tests.
#pragma once

#include <fmt/core.h>

#include "core/stats/interval.hpp"
#include "tests/support/samples.hpp"

namespace decodebench::test {

/// Makes a result with five replicates, all within 0.1% of `time`.
inline ResultRecord steady(const std::string& variant, double time) {
  return result_of(variant, {time * 0.999, time, time * 1.001, time, time});
}

/// Makes a case whose identity and series follow from its size and host.
inline CaseRecord case_with(const std::string& name, std::int64_t size,
                            std::vector<ResultRecord> results, const std::string& host = "lab") {
  for (ResultRecord& result : results)
    result.series = fmt::format("{}-{}-{}", result.variant, size, host);
  return {.name = name,
          .identity = std::to_string(size),
          .workload = "toy",
          .parameters = {{"size", size}},
          .machine = {host, "Some CPU", 4},
          .fine_tolerance = 1e-4,
          .stopped_by = Stop::precision,
          .results = std::move(results)};
}

/// Makes a complete run that started on the given day of January.
inline RunRecord run_with(int day, std::vector<CaseRecord> cases) {
  for (CaseRecord& item : cases) item.position = &item - cases.data();
  return {.uuid = fmt::format("uuid-of-{:02}", day),
          .name = "Nightly",
          .state = RunState::complete,
          .started_at = fmt::format("2026-01-{:02}T03:00:00Z", day),
          .command = "decodebench run n.yaml",
          .revision = fmt::format("c0ffee{:02}", day),
          .method_version = stats::method_version,
          .planned_comparisons = std::ssize(cases),
          .cases = std::move(cases)};
}

}  // namespace decodebench::test
