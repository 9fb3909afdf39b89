#include "kernels/cpu/winograd_int16.hpp"

#include <cmath>
#include <tuple>

#ifdef __x86_64__
#include <cpuid.h>
#endif

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_int16.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/winograd_filters-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

// A tile's length also bounds each of its values, which saves a search for the largest. Rounding
// adds at most 6 to a length.
constexpr float max_value = 32700;
constexpr float tile_length = max_value;
constexpr float filter_length = 65500;
static_assert((tile_length + 6.0) * (filter_length + 6.0) < 0x1p31);
/// No step is smaller than this, so that each has a finite reciprocal.
constexpr float min_step = 0x1p-126F;

bool has_vnni_impl() {
#if HWY_TARGET == HWY_AVX3
  return __builtin_cpu_supports("avx512vnni") != 0;
#elif HWY_TARGET == HWY_AVX2
  std::array<unsigned, 4> registers{};
  auto& [a, b, c, d] = registers;
  return __get_cpuid_count(7, 1, &a, &b, &c, &d) != 0 && (a & bit_AVXVNNI) != 0;
#else
  return false;
#endif
}

bool int16_is_faster_impl(bool may_use_vnni) {
  if (may_use_vnni && has_vnni_impl()) return true;
#if HWY_TARGET == HWY_AVX2
  // Zen 1 and 2 have half as many multipliers for integers as for floats.
  return __builtin_cpu_is("amdfam17h") == 0;
#else
  // AVX-512 has no third port for the additions, and NEON multiplies as many floats as integers.
  return false;
#endif
}

/// Sums the squares of `count` values in each lane, after multiplying by `factor` if `Scales`.
template <bool Scales>
HWY_INLINE Vector squares_of(const float* values, std::int64_t count, float factor = 1) {
  Vector sum = hn::Zero(Floats());
  HWY_UNROLL(16)
  for (std::int64_t i = 0; i < count; i += lanes) {
    Vector value = load(values + i);
    if constexpr (Scales) value = hn::Mul(value, hn::Set(Floats(), factor));
    sum = hn::MulAdd(value, value, sum);
  }
  return sum;
}

/// Sums the squares of each of `Count` positions, which get equal and adjacent runs of the lanes.
template <std::int64_t Chunk, std::int64_t Count>
HWY_INLINE Vector squares_by_position(const float* values) {
  if constexpr (Count == 1) {
    return squares_of<false>(values, Chunk);
  } else {
    const auto low = squares_by_position<Chunk, Count / 2>(values);
    const auto high = squares_by_position<Chunk, Count / 2>(values + Count / 2 * Chunk);
    // These two are unqualified, since the scalar target lacks them.
    return hn::Add(ConcatEven(Floats(), high, low), ConcatOdd(Floats(), high, low));
  }
}

/// Returns the step for values whose squares have left the range of a float, or nearly. It is not
/// finite if one of the values is not.
HWY_NOINLINE float extreme_step(const float* values, std::int64_t count, bool is_large) {
  const float factor = is_large ? 0x1p-80F : 0x1p80F;
  const float squares =
      hn::GetLane(hn::SumOfLanes(Floats(), squares_of<true>(values, count, factor)));
  return std::max(std::sqrt(squares) / tile_length / factor, min_step);
}

/// Finds the steps of `lanes` positions of a tile, and their reciprocals.
template <std::int64_t Chunk>
HWY_INLINE void find_steps(const float* values, float* steps, float* scales) {
  const Floats d;
  const Vector squares = squares_by_position<Chunk, lanes>(values);
  store(hn::Mul(hn::Sqrt(squares), hn::Set(d, 1 / tile_length)), steps);
  if (HWY_UNLIKELY(!hn::AllTrue(d, hn::And(hn::Gt(squares, hn::Set(d, 0x1p-100F)),
                                           hn::Lt(squares, hn::Set(d, 0x1p100F)))))) {
    for (std::int64_t i = 0; i < lanes; ++i) {
      if (steps[i] < 0x1p-64F || steps[i] > 0x1p32F)
        steps[i] = extreme_step(values + i * Chunk, Chunk, steps[i] > 1);
    }
  }
  store(hn::Div(hn::Set(d, 1), load(steps)), scales);
}

/// Scales and rounds one vector over a chunk. Its cache lines of words go `line_stride` apart.
template <std::int64_t Chunk>
HWY_INLINE void store_words(const float* values, float scale, float* to, std::int64_t line_stride) {
  HWY_UNROLL(8)
  for (std::int64_t word = 0; word < Chunk / 2; word += lanes) {
    const std::int64_t line = word / line_floats;
    const float* const low = values + word + line * line_floats;
    store(round_to_words(load(low), load(low + line_floats), hn::Set(Floats(), scale)),
          to + line * line_stride + word % line_floats);
  }
}

template <std::int64_t Chunk>
void round_chunk(const WinogradBlock& block, float* steps_to, float* to) {
  const std::int64_t points = block.grid.points();
  const std::int64_t positions = points * points;
  const float* values = block.unrounded;
  std::array<float, std::size_t{Grid::max_points} * Grid::max_points> steps;
  decltype(steps) scales;
  for (std::int64_t next = 0; next < positions; next += lanes) {
    const std::int64_t first = std::min(next, positions - lanes);
    find_steps<Chunk>(values + first * Chunk, &steps[first], &scales[first]);
  }
  const std::int64_t line_stride = block.channel_offset(line_floats);
  const std::int64_t steps_plane = block.steps_plane;
  std::array<std::int64_t, Grid::max_points> across{};
  for (int x = 0; x < points; ++x) across[x] = block.plane_index(0, x) * block.transformed.plane;
  for (int y = 0; y < points; ++y) {
    float* const row = to + block.plane_index(y, 0) * block.transformed.plane;
    for (int x = 0; x < points; ++x, values += Chunk, steps_to += steps_plane) {
      *steps_to = steps[y * points + x];
      store_words<Chunk>(values, scales[y * points + x], row + across[x], line_stride);
    }
  }
}

void round_tile_impl(const WinogradBlock& block, std::int64_t number, std::int64_t chunk,
                     float* to) {
  constexpr std::array by_lines{&round_chunk<32>, &round_chunk<64>, &round_chunk<96>,
                                &round_chunk<max_int16_chunk>};
  by_lines.at(block.layout.depth() / line_floats - 1)(block, block.steps_at(0, 0, chunk) + number,
                                                      to);
}

void round_rows_impl(const float* values, std::int64_t rows, std::int64_t chunks, RoundedRows* to) {
  constexpr std::int64_t size = max_int16_chunk;
  const std::int64_t padded = round_up(rows, RoundedRows::group) * chunks;
  std::array<float, lanes * size> tail;
  for (std::int64_t first = 0, row = 0, chunk = 0; first < padded; first += lanes) {
    const float* from = tail.data();
    if (const std::int64_t left = rows * chunks - first; left >= lanes) {
      from = values + first * size;
    } else {
      tail.fill(0);
      if (left > 0) std::copy_n(values + first * size, left * size, tail.begin());
    }
    std::array<float, lanes> steps;
    std::array<float, lanes> scales;
    find_steps<size>(from, steps.data(), scales.data());
    for (std::int64_t i = 0; i < std::min(lanes, padded - first); ++i) {
      to[chunk].steps[row] = steps[i];
      store_words<size>(from + i * size, scales[i],
                        &to[chunk].words[RoundedRows::offset(row, 0, size / 2)],
                        RoundedRows::group * line_floats);
      if (++chunk == chunks) std::tie(row, chunk) = std::pair(row + 1, 0);
    }
  }
}

/// Rounds one vector of outputs' taps to words, and returns the value of a unit of `low_halves`.
Vector round_vector_of_taps(const FilterLayout& layout, float* taps, float* to) {
  const Floats d;
  const std::int64_t stride = 9 * layout.width;
  Vector largest = hn::Zero(d);
  Vector invalid = hn::Zero(d);  // This becomes NaN if a tap is not finite.
  for (std::int64_t i = 0; i < layout.chunk * 9; ++i) {
    const Vector tap = load(taps + i / 9 * stride + i % 9 * lanes);
    largest = hn::Max(largest, hn::Abs(tap));
    invalid = mul_add(0, tap, invalid);
  }
  const Vector step = hn::Max(hn::Div(largest, hn::Set(d, max_value)), hn::Set(d, min_step));
  const Vector scale = hn::Div(hn::Set(d, 1), step);
  for (std::int64_t word = 0; word < layout.depth(); ++word) {
    float* const low = taps + (word + word / line_floats * line_floats) * stride;
    float* const high = low + line_floats * stride;
    for (std::int64_t i = 0; i < 9 * lanes; i += lanes) {
      const Vector words = round_to_words(load(low + i), load(high + i), scale);
      store(words, to + word * stride + i);
      store(low_halves(words), low + i);
      store(high_halves(words), high + i);
    }
  }
  return mul_add(0x1p-16F, step, invalid);
}

/// Finds the scales that round one vector of outputs' filters at one row of positions.
void find_filter_scales(Grid grid, const FilterLayout& layout, const float* taps, int row,
                        float* scales) {
  const Floats d;
  const GridTables& tables = tables_of(grid);
  alignas(64) std::array<float, Grid::max_points * max_int16_chunk * lanes> values;
  for (std::int64_t input = 0; input < layout.chunk; ++input) {
    tables.transform(tables.weights[row], taps + input * 9 * layout.width, 1,
                     &values[input * lanes], layout.chunk * lanes);
  }
  for (std::int64_t column = 0; column < grid.products(); ++column) {
    Vector squares = hn::Zero(d);
    Vector largest = hn::Set(d, 0x1p16F);  // This is one step of the taps.
    for (std::int64_t input = 0; input < layout.chunk; ++input) {
      const Vector value = load(&values[(column * layout.chunk + input) * lanes]);
      squares = hn::MulAdd(value, value, squares);
      largest = hn::Max(largest, hn::Abs(value));
    }
    const Vector bound =
        hn::Max(largest, hn::Mul(hn::Sqrt(squares), hn::Set(d, max_value / filter_length)));
    store(hn::Div(hn::Set(d, max_value), bound), scales + column * layout.width);
  }
}

void round_taps_impl(Grid grid, const FilterLayout& layout, float* taps, float* to) {
  for (std::int64_t output = 0; output < layout.width; output += lanes) {
    store(round_vector_of_taps(layout, taps + 9 * output, to + 9 * output),
          to + layout.units() + output);
    for (int row = 0; row < grid.products(); ++row)
      find_filter_scales(grid, layout, taps + 9 * output, row,
                         to + layout.scales(grid, row) + output);
  }
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(has_vnni_impl);
HWY_EXPORT(int16_is_faster_impl);
HWY_EXPORT(round_tile_impl);
HWY_EXPORT(round_rows_impl);
HWY_EXPORT(round_taps_impl);

bool has_vnni() { return HWY_DYNAMIC_DISPATCH(has_vnni_impl)(); }

bool int16_is_faster(bool may_use_vnni) {
  return HWY_DYNAMIC_DISPATCH(int16_is_faster_impl)(may_use_vnni);
}

void round_tile(const WinogradBlock& block, std::int64_t number, std::int64_t chunk, float* to) {
  HWY_DYNAMIC_DISPATCH(round_tile_impl)(block, number, chunk, to);
}

void round_rows(const float* values, std::int64_t rows, std::int64_t chunks, RoundedRows* to) {
  HWY_DYNAMIC_DISPATCH(round_rows_impl)(values, rows, chunks, to);
}

void round_taps(Grid grid, const FilterLayout& layout, float* taps, float* to) {
  HWY_DYNAMIC_DISPATCH(round_taps_impl)(grid, layout, taps, to);
}

}  // namespace kernels::cpu::simd
#endif
