// Single-threaded inner loops, compiled for each instruction set and chosen at run time.
#pragma once

#include <cstddef>

#include "kernels/dtype.hpp"
#include "kernels/tensor.hpp"

namespace kernels::cpu::simd {

/// No vector holds more floats than this.
inline constexpr std::size_t max_lanes = 16;
inline constexpr auto line_floats = static_cast<std::int64_t>(max_lanes);

/// Returns the floats in a vector, or 0 if only the portable fallback runs on this processor.
std::int64_t vector_lanes();

/// These convert to and from fp32. A value that overflows the narrow type becomes infinite.
void widen(const void* from, Dtype dtype, std::size_t count, float* to);
void narrow(const float* from, std::size_t count, Dtype dtype, void* to);

/// Sums (value - pivot) and its square, separately for each position in the period. `pivot` repeats
/// every `period` values. `period` is a multiple of `max_lanes`; `count` may be anything.
void moments(const float* values, std::size_t count, std::size_t period, const float* pivot,
             float* sums, float* squares);
/// to = activation(from * scale + shift), where `scale` and `shift` repeat every `period` values.
void scale_and_activate(const float* from, float* to, std::size_t count, std::size_t period,
                        const float* scale, const float* shift, Activation activation);

/// Attention takes this many queries at a time, and keeps them innermost.
inline constexpr std::size_t queries = 4 * max_lanes;
inline constexpr std::size_t panel_rows = 6;

/// c[row][query] (+)= sum over k of a[k][row] * b[k][query], for `panel_rows` rows. It also
/// prefetches the panel that follows `a`.
void panel_product(const float* a, const float* b, std::size_t depth, float* c, bool accumulate);

/// Adds scores[key][query] to a running softmax. It raises `max_score`, replaces each score by
/// exp(score - max_score), rescales `weight_sum` and the `channels` rows of `accumulator` to the
/// new maximum, and adds the new weights to `weight_sum`.
void running_softmax(float* scores, std::size_t keys, float* max_score, float* weight_sum,
                     float* accumulator, std::size_t channels);

}  // namespace kernels::cpu::simd
