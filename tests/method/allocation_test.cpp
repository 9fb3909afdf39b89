#include "core/method/allocation.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "core/stats/verdict.hpp"

namespace decodebench::method {
namespace {

/// Shares 25 replicates a benchmark among 50 made-up ones with 2% of noise, as a run does. The
/// first is slower by `change`. Returns the indices of those that are called slower or faster.
std::vector<std::size_t> called_changed(double change, std::mt19937_64& random) {
  const campaign::Settings settings = campaign::read_settings({}, {});
  RunRecord run{.planned_comparisons = 50};
  run.cases.assign(50,
                   {.results = {{.baseline = true, .status = Status::ok}, {.status = Status::ok}}});
  std::int64_t budget = 25 * run.planned_comparisons;
  const auto measure = [&](std::size_t index) {
    CaseRecord& record = run.cases[index];
    const double time =
        std::exp(std::normal_distribution<double>(0, 0.02)(random)) * (index == 0 ? 1 + change : 1);
    record.results[0].samples.push_back(
        {.replicate = record.progress.replicates, .timing = {Seconds(1)}});
    record.results[1].samples.push_back(
        {.replicate = record.progress.replicates++, .timing = {Seconds(time)}});
    record.stopped_by =
        reason_to_settle(record, settings, run.planned_comparisons).value_or(Stop::not_yet);
    --budget;
  };
  for (std::size_t i = 0; i < 5 * run.cases.size(); ++i) measure(i % run.cases.size());
  while (budget > 0) {
    std::vector<double> changes;
    changes.reserve(run.cases.size());
    for (const CaseRecord& record : run.cases)
      changes.push_back(record.is_finished() ? -1 : plausible_change(record));
    for (const std::size_t index : most_doubtful(changes)) measure(index);
  }
  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < run.cases.size(); ++i) {
    const std::optional<stats::Speedup> speedup =
        stats::judge(run, run.cases[i], run.cases[i].results[1]);
    if (speedup && speedup->is_change()) changed.push_back(i);
  }
  return changed;
}

TEST(Allocation, LookingAgainAtTheDoubtfulFindsAChangeAndRaisesNoFalseAlarms) {
  std::mt19937_64 random(1);
  int exact = 0;
  for (int trial = 0; trial < 20; ++trial)
    exact += called_changed(0.05, random) == std::vector<std::size_t>{0} ? 1 : 0;
  EXPECT_GE(exact, 19);
}

TEST(Allocation, TheQuarterWithTheLargestPlausibleChangesGoesNext) {
  EXPECT_THAT(most_doubtful(std::vector{0.01, 0.2, 0.02, 0.03, 0.5}), testing::ElementsAre(1, 4));
}

}  // namespace
}  // namespace decodebench::method
