#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/base/files.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/tuning/progress.hpp"

namespace decodebench::tuning {
namespace {

/// winograd.csv: a column for each knob, and then the speedup. Each is the median of three passes
/// of `tune --exhaustive --trial-time 40ms`, from the `trials` view; the case is a 3x3 layer of
/// 512 channels at 28x28, on two Xeon cores with AVX-512.
struct Recorded {
  Recorded() {
    const std::vector<std::string> lines =
        split(read_file(DECODEBENCH_SOURCE "/tests/tuning/winograd.csv"), '\n');
    const std::vector<std::string> names = split(lines.front(), ',');
    std::map<std::vector<Value>, double> rows;
    std::vector<std::set<Value>> values(names.size() - 1);
    for (const std::string& line : std::span(lines).subspan(1)) {
      const std::vector<std::string> cells = split(line, ',');
      std::vector<Value> row;
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i].insert(row.emplace_back(parse_integer(cells[i]) ? Value(*parse_integer(cells[i]))
                                                                  : Value(cells[i])));
      }
      rows[row] = std::stod(cells.back());
    }
    for (std::size_t i = 0; i < values.size(); ++i)
      space.knobs.push_back({names[i], {values[i].begin(), values[i].end()}});
    for (const auto& [row, speedup] : rows) {
      Point& point = space.points.emplace_back();
      for (std::size_t i = 0; i < row.size(); ++i)
        point.push_back(std::distance(values[i].begin(), values[i].find(row[i])));
      speedups.push_back(speedup);
    }
  }

  Space space;
  std::vector<double> speedups;
};

TEST(Search, OnARecordedSpaceItNeedsAtMostHalfTheTrialsOfRandomSearch) {
  const Recorded recorded;
  const double near = std::ranges::max(recorded.speedups) / 1.05;
  const auto count = static_cast<double>(recorded.speedups.size());
  const auto good = static_cast<double>(
      std::ranges::count_if(recorded.speedups, [&](double one) { return one >= near; }));
  ASSERT_GE(count, 500);
  ASSERT_LE(good, 0.02 * count);
  // The mean place of the first good one, in a random order.
  const double by_chance = (count + 1) / (good + 1);
  double trials = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Search search(recorded.space, seed);
    for (double speedup = 0; speedup < near; ++trials) {
      const std::size_t index = search.next();
      search.record(index, speedup = recorded.speedups[index]);
    }
  }
  std::printf("%.0f settings, %.0f good: %.1f trials, against %.1f\n", count, good, trials / 30,
              by_chance);
  EXPECT_LE(trials / 30, by_chance / 2);
}

Space line_of(std::int64_t length) {
  Space space{{{"x"}}};
  for (std::int64_t x = 0; x < length; ++x) {
    space.knobs[0].values.emplace_back(x);
    space.points.push_back({static_cast<std::size_t>(x)});
  }
  return space;
}

TEST(Search, TriesNoSettingTwiceAndNeverTakesOneThatFailed) {
  for (const std::int64_t length : {5, 40}) {
    Search search(line_of(length), 1);
    std::set<std::size_t> tried;
    while (!search.is_exhausted()) {
      const std::size_t index = search.next();
      EXPECT_TRUE(tried.insert(index).second);
      search.record(index, index == 3 ? std::optional(2.0) : std::nullopt);
    }
    EXPECT_EQ(search.best()->index, 3);
  }
}

TEST(Search, ALargeSpaceIsGivenUpOnceNothingIsGained) {
  Search search(line_of(1000), 1);
  int trials = 0;
  for (; !search.is_finished(); ++trials) search.record(search.next(), 0.9);
  EXPECT_EQ(trials, 49);
}

TEST(Search, TrialsGoToTheTaskWithTheMostWeightedTime) {
  const std::array tasks{Task{.space = line_of(100), .weight = 1},
                         Task{.space = line_of(100), .weight = 10}, Task{.weight = 1000}};
  std::vector<TaskProgress> all;
  all.reserve(tasks.size());
  for (const Task& task : tasks) all.emplace_back(task, 1, false);
  for (int trial = 0; trial < 43; ++trial) {
    TaskProgress& task = *most_promising(all);
    task.add(
        {.setting = task.next_setting(), .time = Seconds(&task == &all[0] ? 2 : 1), .speedup = 1});
  }
  EXPECT_EQ(all[2].trials(), 1);
  EXPECT_GT(all[0].trials(), 1);
  EXPECT_GT(all[1].trials(), 4 * all[0].trials());
}

}  // namespace
}  // namespace decodebench::tuning
