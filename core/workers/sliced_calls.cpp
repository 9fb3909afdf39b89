#include "core/workers/sliced_calls.hpp"

#include <algorithm>

namespace decodebench::workers {
namespace {

/// One worker's call, as far as it has come.
struct SlicedCall {
  std::vector<Worker::Slice> slices;
  std::optional<double> joules = 0;
  std::optional<method::SampleResult> outcome;

  void take_turn(Worker& worker, Seconds length, meters::Energy& energy) {
    energy.start();
    try {
      slices.push_back(worker.run_for(length));
    } catch (const Failure& failure) {
      outcome = {.fault = failure};
      return;
    }
    const std::optional<double> used = energy.stop();
    joules = joules && used ? std::optional(*joules + *used) : std::nullopt;
    if (const std::optional<Timing>& reply = slices.back().reply) conclude(*reply);
  }

  void conclude(Timing timing) {
    Seconds running{};
    for (const Worker::Slice& stretch : slices) running += stretch.ended - stretch.began;
    timing.wall = time_within(timing, slices);
    timing.metrics["slices"] = {static_cast<double>(slices.size()), ""};
    // The worker's own reading takes in its rivals' turns.
    timing.metrics.erase(meters::Energy::metric);
    if (joules) timing.metrics[meters::Energy::metric] = {*joules * (timing.wall / running), "J"};
    outcome = {.timing = std::move(timing),
               .waits = std::ranges::count(slices, true, &Worker::Slice::was_waiting)};
  }
};

}  // namespace

Seconds time_within(const Timing& timing, std::span<const Worker::Slice> slices) {
  Seconds own{};
  for (const Worker::Slice& stretch : slices) {
    own += std::max(
        std::min(stretch.ended, timing.began + timing.wall) - std::max(stretch.began, timing.began),
        Seconds{});
  }
  return own;
}

std::vector<method::SampleResult> call_in_slices(std::span<const WorkerTurn> turns,
                                                 meters::Energy& energy, std::mt19937_64& random) {
  std::vector<SlicedCall> calls(turns.size());
  for (std::size_t i = 0; i < turns.size(); ++i) turns[i].worker->post({.copy = i});
  const auto is_open = [](const SlicedCall& call) { return !call.outcome; };
  while (std::ranges::any_of(calls, is_open)) {
    // Uneven, or whatever else the machine does at a steady beat could keep falling on one variant.
    const double stretch = std::uniform_real_distribution(0.75, 1.25)(random);
    for (std::size_t i = 0; i < turns.size(); ++i) {
      if (is_open(calls[i])) calls[i].take_turn(*turns[i].worker, stretch * turns[i].slice, energy);
    }
  }
  std::vector<method::SampleResult> outcomes;
  outcomes.reserve(calls.size());
  for (const SlicedCall& call : calls) outcomes.push_back(call.outcome.value());
  return outcomes;
}

}  // namespace decodebench::workers
