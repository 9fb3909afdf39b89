// A Google Benchmark suite with the usual traps. The build with NEW defined differs from the other.
#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>

namespace {

#ifdef NEW
constexpr bool is_new = true;
#else
constexpr bool is_new = false;
#endif

/// Reports a made-up time, so that the test's verdicts do not depend on the machine.
void takes(benchmark::State& state, double seconds) {
  std::puts("text between the records");
  while (state.KeepRunning()) state.SetIterationTime(seconds);
}

void add(const char* name, double seconds) {
  benchmark::RegisterBenchmark(name, takes, seconds)->UseManualTime();
}

}  // namespace

int main(int argc, char** argv) {
  std::puts("Loading the data");
  add("steady", 1e-3);
  add("slower<std::map<int, a[2]>>(+*)", is_new ? 1.3e-3 : 1e-3);
  add("twice", 1e-3);
  add("twice", is_new ? 2e-3 : 4e-3);
  add(is_new ? "added" : "removed", 1e-3);
  benchmark::RegisterBenchmark("fixed", takes, is_new ? 2e-3 : 1e-3)
      ->UseManualTime()
      ->Iterations(3)
      ->Repetitions(2)
      ->ReportAggregatesOnly()
      ->Threads(1);
  benchmark::RegisterBenchmark("fails", [](benchmark::State& state) {
    if (is_new) state.SkipWithError("no such file");
    takes(state, 1e-3);
  })->UseManualTime();
  benchmark::RegisterBenchmark("crashes", [](benchmark::State& state) {
    if (is_new) std::abort();
    takes(state, 1e-3);
  })->UseManualTime();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
