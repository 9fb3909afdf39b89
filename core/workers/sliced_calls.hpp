// Interleaves several workers' calls, one slice at a time, and charges each call its own slices.
#pragma once

#include <random>

#include "core/meters/energy.hpp"
#include "core/method/bench.hpp"
#include "core/workers/worker.hpp"

namespace decodebench::workers {

/// Returns the part of the worker's timed span that lies within its slices.
Seconds time_within(const Timing& timing, std::span<const Worker::Slice> slices);

struct WorkerTurn {
  Worker* worker = nullptr;
  Seconds slice{};
};

/// Makes one call in each worker. The nth worker has the nth turn, and uses the nth copy of the
/// buffers. A worker's Failure is returned as its result's fault.
std::vector<method::SampleResult> call_in_slices(std::span<const WorkerTurn> turns,
                                                 meters::Energy& energy, std::mt19937_64& random);

}  // namespace decodebench::workers
