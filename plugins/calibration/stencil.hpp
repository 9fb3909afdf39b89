// The calibration kernel and its inputs. The benchmarks give the same code to Google Benchmark.
#pragma once

#include <cstdint>
#include <span>

namespace calibration {

enum class Sweep : std::uint8_t {
  /// Takes the left neighbour from the output, so each value waits for the one before. That leaves
  /// most of the core idle, and its time depends little on what shares the core.
  chained,
  /// Takes it from the input. That fills the core's vector units, as most tuned kernels do.
  vector
};

/// y[i] = (left + 2 x[i] + x[i+1]) / 4, with the two ends copied. Every pass writes the same values
/// again, so their number sets the work and not the answer. A last, partial pass is allowed.
void stencil(std::span<const float> x, std::span<float> y, Sweep sweep, double passes);

/// Values in [0, 1), the same for the same seed.
void fill_with_noise(std::span<float> values, std::uint64_t seed);

}  // namespace calibration
