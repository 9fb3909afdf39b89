// Blockwise attention with a running softmax. Keys are processed in chunks, and are packed as
// [key / 6][channel][6], and values as [chunk][channel / 6][key][6]. Each thread takes 64 queries
// through all the chunks, with the queries innermost. So both products use the same panel kernel,
// and the softmax needs no reduction across a vector.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "kernels/cpu/kernels.hpp"
#include "kernels/cpu/simd.hpp"

namespace kernels::cpu {
namespace {

constexpr auto queries = static_cast<std::int64_t>(simd::queries);
constexpr auto rows = static_cast<std::int64_t>(simd::panel_rows);
constexpr std::int64_t key_chunk = 32 * rows;

std::int64_t pad_to_panel(std::int64_t count) { return round_up(count, rows); }

std::int64_t thread_floats(std::int64_t channels) {
  return (2 * pad_to_panel(channels) + key_chunk) * queries;
}

struct KeysAndValues {
  float* keys;
  float* values;
  std::int64_t channels;
  std::int64_t count;
};

void pack(const View& from, const KeysAndValues& packed) {
  const std::int64_t channels = packed.channels;
#pragma omp parallel for schedule(static)
  for (std::int64_t first = 0; first < packed.count; first += rows) {
    const std::int64_t start = first / key_chunk * key_chunk;
    const std::int64_t keys = std::min(key_chunk, packed.count - start);
    const std::int64_t valid = std::min(rows, packed.count - first);
    for (std::int64_t c = 0; c < pad_to_panel(channels); ++c) {
      float* const values = packed.values + start * pad_to_panel(channels) +
                            c / rows * rows * keys + (first - start) * rows + c % rows;
      if (c >= channels) {
        for (std::int64_t i = 0; i < valid; ++i) values[i * rows] = 0;
        continue;
      }
      const float* const key = &from.at(channels + c, first);
      const float* const value = &from.at(2 * channels + c, first);
      for (std::int64_t i = 0; i < rows; ++i)
        packed.keys[first * channels + c * rows + i] = i < valid ? key[i * from.block] : 0;
      for (std::int64_t i = 0; i < valid; ++i) values[i * rows] = value[i * from.block];
    }
  }
}

void attend_queries(const View& from, const View& to, const KeysAndValues& packed,
                    std::int64_t first, float* workspace) {
  const std::int64_t channels = packed.channels;
  const std::int64_t count = std::min(queries, packed.count - first);
  float* const scaled_queries = workspace;                               // [channel][query]
  float* const accumulator = scaled_queries + channels * queries;        // [channel][query]
  float* const scores = accumulator + pad_to_panel(channels) * queries;  // [key][query]
  std::fill(scaled_queries, scores, 0.0F);
  const float scale = 1 / std::sqrt(static_cast<float>(channels));
  for (std::int64_t c = 0; c < channels; ++c) {
    const float* source = &from.at(c, first);
    for (std::int64_t q = 0; q < count; ++q)
      scaled_queries[c * queries + q] = scale * source[q * from.block];
  }

  std::array<float, simd::queries> max_score{};
  std::array<float, simd::queries> weight_sum{};
  max_score.fill(std::numeric_limits<float>::lowest());
  for (std::int64_t start = 0; start < packed.count; start += key_chunk) {
    const std::int64_t keys = std::min(key_chunk, packed.count - start);
    for (std::int64_t key = 0; key < keys; key += rows) {
      simd::panel_product(packed.keys + (start + key) * channels, scaled_queries, channels,
                          scores + key * queries, false);
    }
    simd::running_softmax(scores, keys, max_score.data(), weight_sum.data(), accumulator, channels);
    for (std::int64_t c = 0; c < channels; c += rows) {
      simd::panel_product(packed.values + start * pad_to_panel(channels) + c * keys, scores, keys,
                          accumulator + c * queries, true);
    }
  }
  for (std::int64_t c = 0; c < channels; ++c) {
    float* target = &to.at(c, first);
    for (std::int64_t q = 0; q < count; ++q)
      target[q * to.block] = accumulator[c * queries + q] / weight_sum[q];
  }
}

}  // namespace

std::size_t attention_scratch_bytes(Shape result) {
  const std::int64_t floats =
      2 * pad_to_panel(result.channels) * pad_to_panel(result.extent.area()) +
      omp_get_max_threads() * thread_floats(result.channels);
  return static_cast<std::size_t>(floats) * sizeof(float);
}

void attention(const View& from, const View& to, void* scratch) {
  const std::int64_t channels = to.shape.channels;
  const std::int64_t count = to.shape.extent.area();
  const std::int64_t packed_floats = pad_to_panel(channels) * pad_to_panel(count);
  auto* const floats = static_cast<float*>(scratch);
  const KeysAndValues packed{floats, floats + packed_floats, channels, count};
  pack(from, packed);
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t first = 0; first < count; first += queries) {
    attend_queries(from, to, packed, first,
                   floats + 2 * packed_floats + omp_get_thread_num() * thread_floats(channels));
  }
}

}  // namespace kernels::cpu
