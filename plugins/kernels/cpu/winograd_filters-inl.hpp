// Winograd's filter transform. Highway includes this once for each instruction set.
#if defined(KERNELS_WINOGRAD_FILTERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNELS_WINOGRAD_FILTERS_INL
#undef KERNELS_WINOGRAD_FILTERS_INL
#else
#define KERNELS_WINOGRAD_FILTERS_INL
#endif

#include "kernels/cpu/winograd_transforms-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// The weight of each row of taps in one row of positions.
using RowWeights = std::array<float, 3>;

/// Transforms taps in [vector][tap][lane] into one row of positions, as [column][vector][lane].
template <Grid G>
void transform_row(const RowWeights& weights, const float* taps, std::int64_t vectors, float* to,
                   std::int64_t plane) {
  constexpr int size = G.products();
  const auto [top, middle, bottom] = weights;
  for (; vectors > 0; --vectors, taps += 9 * lanes, to += lanes) {
    Vector row[3];
    HWY_UNROLL(3)
    for (int x = 0; x < 3; ++x) {
      row[x] = hn::Mul(hn::Set(Floats(), top), load(taps + x * lanes));
      row[x] = mul_add(middle, load(taps + (3 + x) * lanes), row[x]);
      row[x] = mul_add(bottom, load(taps + (6 + x) * lanes), row[x]);
    }
    Vector values[size];
    transform_taps<G>(row[0], row[1], row[2], values);
    HWY_UNROLL(10)
    for (int x = 0; x < size; ++x) store(values[x], to + x * plane);
  }
}

/// A grid's constants as run-time tables, for loops that are not compiled for each grid.
struct GridTables {
  template <Grid G>
  static constexpr GridTables of() {
    GridTables tables{&transform_row<G>};
    for (int row = 0; row < G.products(); ++row) {
      for (int y = 0; y < 3; ++y)
        tables.weights.at(row).at(y) = static_cast<float>(G.taps(row).at(y));
      tables.factors.at(row) = G.factor(row);
    }
    return tables;
  }

  decltype(&transform_row<Grid{}>) transform;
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
