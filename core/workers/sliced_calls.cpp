#include "core/workers/sliced_calls.hpp"

#include <algorithm>

namespace decodebench::workers {
namespace {

/// One worker's call while it is in progress.
struct SlicedCall {
  std::vector<Worker::Slice> slices;
  std::optional<double> joules = 0;
  std::optional<method::SampleResult> result;

  void take_turn(Worker& worker, Seconds length, meters::Energy& energy) {
    energy.start();
    try {
      slices.push_back(worker.run_for(length));
    } catch (const Failure& failure) {
      result = {.fault = failure};
      return;
    }
    const std::optional<double> used = energy.stop();
    joules = joules && used ? std::optional(*joules + *used) : std::nullopt;
    if (const std::optional<Timing>& reply = slices.back().reply) conclude(*reply);
  }

  void conclude(Timing timing) {
    Seconds running{};
    for (const Worker::Slice& slice : slices) running += slice.ended - slice.began;
    timing.wall = time_within(timing, slices);
    timing.metrics["slices"] = {static_cast<double>(slices.size()), ""};
    // The worker's own energy reading includes the other workers' turns.
    timing.metrics.erase(meters::Energy::metric);
    if (joules) timing.metrics[meters::Energy::metric] = {*joules * (timing.wall / running), "J"};
    result = {.timing = std::move(timing),
              .waits = std::ranges::count(slices, true, &Worker::Slice::was_waiting)};
  }
};

}  // namespace

Seconds time_within(const Timing& timing, std::span<const Worker::Slice> slices) {
  Seconds own{};
  for (const Worker::Slice& slice : slices) {
    own += std::max(
        std::min(slice.ended, timing.began + timing.wall) - std::max(slice.began, timing.began),
        Seconds{});
  }
  return own;
}

std::vector<method::SampleResult> call_in_slices(std::span<const WorkerTurn> turns,
                                                 meters::Energy& energy, std::mt19937_64& random) {
  std::vector<SlicedCall> calls(turns.size());
  for (std::size_t i = 0; i < turns.size(); ++i) turns[i].worker->post({.copy = i});
  const auto is_open = [](const SlicedCall& call) { return !call.result; };
  while (std::ranges::any_of(calls, is_open)) {
    // The lengths vary, so that periodic work on the machine cannot keep falling on one variant.
    const double jitter = std::uniform_real_distribution(0.75, 1.25)(random);
    for (std::size_t i = 0; i < turns.size(); ++i) {
      if (is_open(calls[i])) calls[i].take_turn(*turns[i].worker, jitter * turns[i].slice, energy);
    }
  }
  std::vector<method::SampleResult> results;
  results.reserve(calls.size());
  for (const SlicedCall& call : calls) results.push_back(call.result.value());
  return results;
}

}  // namespace decodebench::workers
