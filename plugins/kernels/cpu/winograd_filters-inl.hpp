// Winograd's filter transform. Highway includes this once for each instruction set.
#if defined(KERNELS_WINOGRAD_FILTERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNELS_WINOGRAD_FILTERS_INL
#undef KERNELS_WINOGRAD_FILTERS_INL
#else
#define KERNELS_WINOGRAD_FILTERS_INL
#endif

#include "kernels/cpu/winograd_layout.hpp"
#include "kernels/cpu/winograd_transforms-inl.hpp"
#include "kernels/cpu/winograd_words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// The weight of each row of taps in one row of positions.
using RowWeights = std::array<float, 3>;

/// Transforms one vector's nine taps into one row of positions. `Read` converts each vector.
template <Grid G, Vector (*Read)(Vector)>
HWY_INLINE void transform_vector(const RowWeights& weights, const float* taps, Vector* values) {
  Vector row[3];
  HWY_UNROLL(3)
  for (int x = 0; x < 3; ++x) {
    row[x] = hn::Mul(hn::Set(Floats(), weights[0]), Read(load(taps + x * lanes)));
    row[x] = mul_add(weights[1], Read(load(taps + (3 + x) * lanes)), row[x]);
    row[x] = mul_add(weights[2], Read(load(taps + (6 + x) * lanes)), row[x]);
  }
  transform_taps<G>(row[0], row[1], row[2], values);
}

/// Transforms taps in [vector][tap][lane] into one row of positions, as [column][vector][lane].
template <Grid G>
void transform_row(RowWeights weights, const float* taps, std::int64_t vectors, float* to,
                   std::int64_t plane) {
  constexpr int size = G.products();
  for (; vectors > 0; --vectors, taps += 9 * lanes, to += lanes) {
    Vector values[size];
    transform_vector<G, activated<Activation::none>>(weights, taps, values);
    HWY_UNROLL(10)
    for (int x = 0; x < size; ++x) store(values[x], to + x * plane);
  }
}

/// Does the same for `words` words of int16 taps, for a panel of `width` outputs, and rounds the
/// results with `scales`.
template <Grid G>
void transform_row_of_words(RowWeights weights, const float* taps, const float* scales,
                            std::int64_t width, std::int64_t words, float* to, std::int64_t plane) {
  constexpr int size = G.products();
  for (; words > 0; --words) {
    for (std::int64_t output = 0; output < width; output += lanes, taps += 9 * lanes, to += lanes) {
      Vector low[size];
      Vector high[size];
      transform_vector<G, low_halves>(weights, taps, low);
      transform_vector<G, high_halves>(weights, taps, high);
      HWY_UNROLL(10)
      for (int x = 0; x < size; ++x)
        store(round_to_words(low[x], high[x], load(scales + x * width + output)), to + x * plane);
    }
  }
}

/// A grid's constants as run-time tables, for loops that are not compiled for each grid.
struct GridTables {
  template <Grid G>
  static constexpr GridTables of() {
    GridTables tables{G, &transform_row<G>, &transform_row_of_words<G>};
    for (int row = 0; row < G.products(); ++row) {
      for (int y = 0; y < 3; ++y)
        tables.weights.at(row).at(y) = static_cast<float>(G.taps(row).at(y));
      tables.factors.at(row) = G.factor(row);
    }
    return tables;
  }

  /// Transforms the words [first, end) of one chunk of one panel into one row of positions, which
  /// are `plane` apart. The call that has the last word also writes the steps of int16.
  void transform_words(const FilterLayout& layout, const float* taps, int row, std::int64_t first,
                       std::int64_t end, float* to, std::int64_t plane) const {
    const std::int64_t width = layout.width;
    const float* const from = taps + 9 * first * width;
    if (!layout.is_int16())
      return transform(weights[row], from, (end - first) * width / lanes, to + first * width,
                       plane);
    const float* const scales = taps + layout.scales(grid, row);
    transform_int16(weights[row], from, scales, width, end - first, to + first * width, plane);
    for (int x = 0; end == layout.depth() && x < grid.products(); ++x) {
      for (std::int64_t output = 0; output < width; output += lanes) {
        store(hn::Div(load(taps + layout.units() + output), load(scales + x * width + output)),
              to + x * plane + end * width + output);
      }
    }
  }

  Grid grid;
  decltype(&transform_row<Grid{}>) transform;
  decltype(&transform_row_of_words<Grid{}>) transform_int16;
  std::array<RowWeights, Grid::max_points> weights{};
  std::array<double, Grid::max_points> factors{};
};

inline const GridTables& tables_of(Grid grid) {
  return *dispatch_grid(grid, []<Grid G>() {
    static constexpr GridTables tables = GridTables::of<G>();
    return &tables;
  });
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
