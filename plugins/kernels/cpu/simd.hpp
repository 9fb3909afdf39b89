// Single-threaded inner loops, compiled for each instruction set and chosen at run time.
#pragma once

#include <cstddef>

#include "kernels/dtype.hpp"
#include "kernels/tensor.hpp"

namespace kernels::cpu::simd {

/// No vector is wider than this many floats.
inline constexpr std::size_t max_lanes = 16;
inline constexpr auto line_floats =
    static_cast<std::int64_t>(max_lanes);  ///< floats in a cache line

/// Floats in a vector; 0 where the processor has only the portable form of the kernel.
std::int64_t vector_lanes();

/// What overflows becomes infinite.
void widen(const void* from, Dtype dtype, std::size_t count, float* to);
void narrow(const float* from, std::size_t count, Dtype dtype, void* to);

/// Patterns repeat every `period` values, a multiple of `max_lanes`, and `count` need not be one.
/// Gives the sums of (value - pivot) and of its square, for each place in the period.
void moments(const float* values, std::size_t count, std::size_t period, const float* pivot,
             float* sums, float* squares);
/// to = activation(from * scale + shift)
void scale_and_activate(const float* from, float* to, std::size_t count, std::size_t period,
                        const float* scale, const float* shift, Activation activation);

/// Attention takes this many queries at a time, and keeps them innermost.
inline constexpr std::size_t queries = 4 * max_lanes;
inline constexpr std::size_t panel_rows = 6;

/// c[row][query] (+)= sum over k of a[k][row] * b[k][query], for `panel_rows` rows. What follows
/// `a` is fetched meanwhile.
void panel_product(const float* a, const float* b, std::size_t depth, float* c, bool accumulate);

/// Takes scores[key][query] into a running softmax: raises `max_score`, turns the scores into
/// exp(score - top), adds them to `weight_sum`, and rescales `weight_sum` and the `channels` rows
/// of `accumulator`.
void running_softmax(float* scores, std::size_t keys, float* max_score, float* weight_sum,
                     float* accumulator, std::size_t channels);

}  // namespace kernels::cpu::simd
