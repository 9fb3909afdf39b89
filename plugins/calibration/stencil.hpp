// The calibration kernel and its inputs. The benchmarks give the same code to Google Benchmark.
#pragma once

#include <cstdint>
#include <span>

namespace calibration {

/// y[i] = (x[i-1] + 2 x[i] + x[i+1]) / 4, with the two ends copied. Every pass writes the same
/// values again, so their number sets the work and not the answer. A last, partial pass is allowed.
void stencil(std::span<const float> x, std::span<float> y, double passes);

/// Values in [0, 1), the same for the same seed.
void fill_with_noise(std::span<float> values, std::uint64_t seed);

}  // namespace calibration
