// The calibration kernel and its inputs. The benchmarks give the same code to Google Benchmark.
#pragma once

#include <cstdint>
#include <span>

namespace calibration {

enum class Sweep : std::uint8_t {
  /// Takes the left neighbour from the output, so each value waits for the one before. That leaves
  /// most of the core idle, so the time depends little on what else shares the core.
  chained,
  /// Takes the left neighbour from the input, which fills the vector units as tuned kernels do.
  vector
};

/// y[i] = (left + 2 x[i] + x[i+1]) / 4, with the two ends copied. Every pass writes the same
/// values, so `passes` sets the amount of work and not the answer. It may be fractional.
void stencil(std::span<const float> x, std::span<float> y, Sweep sweep, double passes);

/// Fills with values in [0, 1), which depend only on the seed.
void fill_with_noise(std::span<float> values, std::uint64_t seed);

}  // namespace calibration
