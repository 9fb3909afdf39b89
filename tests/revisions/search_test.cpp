// The search for a slow commit, on made-up races.
#include "core/revisions/search.hpp"

#include <gmock/gmock.h>

#include <functional>
#include <random>

namespace decodebench::revisions {
namespace {

using Level = std::function<double(std::size_t commit)>;

struct Searched {
  Step step;
  std::size_t races = 0;

  [[nodiscard]] bool names(std::size_t commit) const {
    return step.kind == Step::Kind::found && step.older + 1 == commit && step.newer == commit;
  }
};

/// Over 30 commits. Each race is off by noise of this size.
Searched search(const Level& level, double noise, std::uint64_t seed = 0,
                const std::set<std::size_t>& broken = {}) {
  std::mt19937_64 random(seed);
  std::student_t_distribution<double> off(8);
  Evidence evidence{.last = 30};
  Step step;
  while ((step = next_step(evidence)).kind == Step::Kind::race) {
    if (broken.contains(step.newer)) {
      evidence.broken.insert(step.newer);
    } else {
      evidence.measurements.push_back({step.older, step.newer,
                                       level(step.newer) - level(step.older) + noise * off(random),
                                       noise});
    }
  }
  return {step, evidence.measurements.size()};
}

Level step_at(std::size_t guilty) {
  return [=](std::size_t commit) { return commit >= guilty ? 0.08 : 0; };
}

TEST(SlowCommit, IsNamedWhereverItIsInFewRaces) {
  for (std::size_t guilty = 1; guilty <= 30; ++guilty) {
    const Searched found = search(step_at(guilty), 0.002);
    EXPECT_TRUE(found.names(guilty)) << guilty;
    EXPECT_LE(found.races, 7);
  }
}

TEST(SlowCommit, NoiseCostsRacesAndThenAnswersButNamesNoInnocent) {
  for (const double noise : {0.02, 0.05}) {
    int named = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const std::size_t guilty = 1 + seed % 30;
      const Searched found = search(step_at(guilty), noise, seed);
      named += found.names(guilty) ? 1 : 0;
      EXPECT_TRUE(found.names(guilty) || found.step.kind != Step::Kind::found) << seed;
    }
    EXPECT_EQ(named >= 285, noise < 0.03) << named;
  }
}

TEST(SlowCommit, BrokenCommitsAreSteppedOverAndWidenTheAnswerOnlyBesideIt) {
  EXPECT_TRUE(search(step_at(11), 0.002, 0, {7, 8, 12, 14, 15, 16}).names(11));
  const Step beside = search(step_at(15), 0.002, 0, {14, 15, 16}).step;
  EXPECT_EQ(std::tuple(beside.kind, beside.older, beside.newer),
            std::tuple(Step::Kind::found, 13, 17));
}

TEST(SlowCommit, OfTwoStepsTheLargerIsNamed) {
  EXPECT_TRUE(
      search([](std::size_t at) { return (at >= 6 ? 0.04 : 0) + (at >= 22 ? 0.05 : 0); }, 0.002)
          .names(22));
}

TEST(SlowCommit, ACreepGivesARangeAndNoChangeGivesNothing) {
  EXPECT_EQ(search([](std::size_t at) { return 0.003 * static_cast<double>(at); }, 0.001).step.kind,
            Step::Kind::undecided);
  for (const double slope : {0.0, -0.003})
    EXPECT_EQ(
        search([=](std::size_t at) { return slope * static_cast<double>(at); }, 0.01).step.kind,
        Step::Kind::no_slowdown);
}

}  // namespace
}  // namespace decodebench::revisions
