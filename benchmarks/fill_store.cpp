// Usage: fill_store runs FILE COUNT
// Each made-up run has 2 cases, 2 variants and 1,000 samples. All runs share their four series,
// which is the hardest shape for a history.
//
// Usage: fill_store shards FOLDER COUNT
// Each shard has a store of its own, with 100 cases, 2 variants and 2,000 samples.
#include <fmt/core.h>

#include <cstdio>
#include <random>

#include "core/base/hash.hpp"
#include "core/base/timestamps.hpp"
#include "core/store/store.hpp"

namespace decodebench {
namespace {

ResultRecord made_up(const std::string& item, const std::string& variant, double time,
                     std::int64_t rounds, std::mt19937_64& random) {
  ResultRecord result{.variant = variant,
                      .baseline = variant == "original",
                      .series = hash_parts({item, variant}),
                      .use = variant,
                      .device = "cpu",
                      .status = Status::ok};
  std::lognormal_distribution<double> noise(0, 0.02);
  for (std::int64_t i = 0; i < 10 * rounds; ++i) {
    result.samples.push_back({.replicate = i / rounds,
                              .round = i % rounds,
                              .started = Seconds(i),
                              .timing = {.wall = Seconds(time * noise(random))}});
  }
  return result;
}

CaseRecord made_up_case(std::int64_t position, const std::string& name, double gain,
                        std::int64_t rounds, std::mt19937_64& random) {
  return {.position = position,
          .name = name,
          .identity = hash_parts({name}),
          .machine = {"lab"},
          .stopped_by = Stop::precision,
          .results = {made_up(name, "original", 1, rounds, random),
                      made_up(name, "optimized", 1 / gain, rounds, random)}};
}

RunRecord made_up_run(std::int64_t number, std::int64_t count) {
  RunRecord run{.uuid = hash_parts({std::to_string(number)}),
                .name = "Nightly",
                .state = RunState::complete,
                .started_at = timestamp_of(std::chrono::system_clock::now() -
                                           std::chrono::hours(count - number))};
  run.revision = run.uuid;
  return run;
}

void fill_runs(const std::string& path, std::int64_t count) {
  store::Store store = store::Store::create_or_open(path);
  std::mt19937_64 random(1);
  for (std::int64_t n = 0; n < count; ++n) {
    RunRecord run = made_up_run(n, count);
    run.planned_comparisons = 2;
    const double gain = 1.5 + 0.1 * static_cast<double>(n / 70 % 3);
    run.cases = {made_up_case(0, "small", gain, 25, random),
                 made_up_case(1, "large", gain, 25, random)};
    store.add_run(run);
  }
}

void fill_shards(const std::string& folder, std::int64_t count) {
  constexpr std::int64_t cases = 100;
  std::mt19937_64 random(1);
  for (std::int64_t shard = 1; shard <= count; ++shard) {
    RunRecord run = made_up_run(shard, count);
    run.planned_comparisons = cases * count;
    run.mutable_measured().sharding = {"campaign", count, {{shard, {run.uuid}}}};
    for (std::int64_t position = shard - 1; position < cases * count; position += count) {
      run.cases.push_back(made_up_case(position, fmt::format("size={}", position), 1.5, 1, random));
    }
    store::Store::create_or_open(fmt::format("{}/{}.db", folder, shard)).add_run(run);
  }
}

}  // namespace
}  // namespace decodebench

int main(int argc, char** argv) try {
  const std::string what = argc == 4 ? argv[1] : "";
  if (what != "runs" && what != "shards")
    throw std::runtime_error("usage: fill_store runs|shards PATH COUNT");
  (what == "runs" ? decodebench::fill_runs : decodebench::fill_shards)(argv[2],
                                                                       std::stoll(argv[3]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
