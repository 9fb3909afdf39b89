// Runs several workers' calls at once, one slice at a time, and charges each its own slices.
#pragma once

#include <random>

#include "core/meters/energy.hpp"
#include "core/method/bench.hpp"
#include "core/workers/worker.hpp"

namespace decodebench::workers {

/// The part of the worker's timed span that lies within its stretches.
Seconds time_within(const Timing& timing, std::span<const Worker::Slice> slices);

struct WorkerTurn {
  Worker* worker = nullptr;
  Seconds slice{};
};

/// The nth worker makes one call in the nth copy of the buffers, and has the nth turn. An outcome's
/// fault is its worker's Failure.
std::vector<method::SampleResult> call_in_slices(std::span<const WorkerTurn> turns,
                                                 meters::Energy& energy, std::mt19937_64& random);

}  // namespace decodebench::workers
