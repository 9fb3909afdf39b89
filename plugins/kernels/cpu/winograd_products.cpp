// The products of tiles x inputs by inputs x outputs, at each position. They are bound by
// arithmetic, so all that is bound by memory is done a little at a time among them: the next
// filters are transformed, and the filters, tiles and pixels after those are fetched.
#include "kernels/cpu/winograd_block.hpp"

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/winograd_products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/vectors-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// The filters' transform leaves out this factor of a row or a column. The products bring it.
float factor_of(Grid grid, std::int64_t row) {
  constexpr std::array<float, 6> small{1 / 4.F, -1 / 6.F, -1 / 6.F, 1 / 24.F, 1 / 24.F, 1};
  constexpr std::array<float, 8> large{1,        -2 / 9.F, -2 / 9.F, 1 / 90.F,
                                       1 / 90.F, 8 / 45.F, 8 / 45.F, 1};
  return grid.side == 4 ? small[row] : large[row];
}

/// The two values of one band, from three taps.
template <int Band>
HWY_INLINE void transform_taps(Vector a, Vector b, Vector c, Vector& first, Vector& second) {
  if constexpr (Band == 0) {
    first = a;
    second = c;
  } else if constexpr (Band == 1) {
    first = hn::Add(hn::Add(a, c), b);
    second = hn::Sub(hn::Add(a, c), b);
  } else {
    const Vector even = Band == 2 ? times_plus(4, c, a) : times_plus(4, a, c);
    first = times_plus(2, b, even);
    second = times_plus(-2, b, even);
  }
}

template <int Rows, int Band>
void transform_band(const float* taps, std::int64_t vectors, float* to, std::int64_t plane) {
  for (; vectors > 0; --vectors, taps += 9 * lanes, to += lanes) {
    Vector rows[2][3];
    HWY_UNROLL(3)
    for (int x = 0; x < 3; ++x) {
      transform_taps<Band>(load(taps + x * lanes), load(taps + (3 + x) * lanes),
                           load(taps + (6 + x) * lanes), rows[0][x], rows[1][x]);
    }
    float* slot = to;
    HWY_UNROLL(2)
    for (const auto& [a, b, c] : rows) {
      Vector t[Rows];
      transform_taps<0>(a, b, c, t[0], t[Rows - 1]);
      transform_taps<1>(a, b, c, t[1], t[2]);
      transform_taps<2>(a, b, c, t[3], t[4]);
      if constexpr (Rows == 8) transform_taps<3>(a, b, c, t[5], t[6]);
      HWY_UNROLL(8)
      for (int x = 0; x < Rows; ++x, slot += plane) store(t[x], slot);
    }
  }
}

void transform_filters_impl(Grid grid, const float* taps, std::int64_t band, std::int64_t vectors,
                            float* to, std::int64_t plane) {
  static constexpr std::array all{
      &transform_band<6, 0>, &transform_band<6, 1>, &transform_band<6, 2>, &transform_band<8, 0>,
      &transform_band<8, 1>, &transform_band<8, 2>, &transform_band<8, 3>};
  all[grid.side == 4 ? band : 3 + band](taps, vectors, to, plane);
}

/// A stream that is fetched, `step` floats at a time.
struct Ahead {
  const float* at = nullptr;
  std::int64_t step = 0;
};

/// One group of tiles, by one chunk of one panel, at one position.
struct Product {
  const float* tiles = nullptr;
  const float* filters = nullptr;
  float* to = nullptr;
  std::int64_t depth = 0;
  float factor = 1;
  bool adds = false;
  std::ptrdiff_t to_next_tiles = 0;  ///< of the next position
  Ahead next_filters;                ///< a step for each input
  Ahead pixels;                      ///< a step for every fourth
};

template <int Rows, int Vectors>
void multiply(const Product& product) {
  const float* a = product.tiles;
  const float* b = product.filters;
  auto [filters, filters_step] = product.next_filters;
  auto [pixels, pixels_step] = product.pixels;
  const std::ptrdiff_t to_next = product.to_next_tiles;
  Vector sums[Rows][Vectors];
  HWY_UNROLL(24)
  for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = hn::Zero(Floats());
  for (const float* const end = a + Rows * product.depth; a != end; a += (Rows - 1) * line) {
    HWY_UNROLL(12)
    for (int r = 0; r < Rows; ++r) __builtin_prefetch(a + to_next + r * line, 0, 2);
    HWY_UNROLL(1)
    for (const float* const line_end = a + line; a != line_end;
         pixels += pixels_step, filters += 4 * filters_step) {
      __builtin_prefetch(pixels, 0, 2);
      HWY_UNROLL(4)
      for (int k = 0; k < 4; ++k, ++a, b += Vectors * lanes) {
        if (k % (lanes == line ? 2 : 4) == 0) __builtin_prefetch(filters + k * filters_step, 0, 2);
        Vector filter[Vectors];
        HWY_UNROLL(4)
        for (int v = 0; v < Vectors; ++v) filter[v] = load(b + v * lanes);
        HWY_UNROLL(12)
        for (int r = 0; r < Rows; ++r) {
          const Vector value = hn::Set(Floats(), a[r * line]);
          HWY_UNROLL(4)
          for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(value, filter[v], sums[r][v]);
        }
      }
    }
  }
  float* const to = product.to;
  const Vector factor = hn::Set(Floats(), product.factor);
  if (product.adds) {
    HWY_UNROLL(24)
    for (int i = 0; i < Rows * Vectors; ++i)
      store(hn::MulAdd(sums[i / Vectors][i % Vectors], factor, load(to + i * lanes)),
            to + i * lanes);
  } else {
    HWY_UNROLL(24)
    for (int i = 0; i < Rows * Vectors; ++i)
      store(hn::Mul(sums[i / Vectors][i % Vectors], factor), to + i * lanes);
  }
}

template <int Rows>
auto* multiply_for(std::int64_t vectors) {
  if constexpr (Rows <= 6) {
    if (vectors == 4) return &multiply<Rows, 4>;
    if (vectors == 3) return &multiply<Rows, 3>;
  }
  return vectors == 2 ? &multiply<Rows, 2> : &multiply<Rows, 1>;
}

/// Goes through some panels in steps. A step is one band of one chunk of one panel.
class Multiplier {
 public:
  Multiplier(const WinogradBlock& block, Errands& errands)
      : block_(block),
        grid_(block.grid),
        errands_(errands),
        rows_(block.blocking.rows),
        width_(block.blocking.vectors * lanes),
        groups_((block.tiles + rows_ - 1) / rows_),
        multiply_(rows_ == 4   ? multiply_for<4>(block.blocking.vectors)
                  : rows_ == 6 ? multiply_for<6>(block.blocking.vectors)
                  : rows_ == 8 ? multiply_for<8>(block.blocking.vectors)
                               : multiply_for<12>(block.blocking.vectors)),
        pixels_step_(step_for(errands.floats(), (block.end_panel - block.first_panel) *
                                                    grid_.products(block.upsamples) * groups_ *
                                                    block.chunks * block.chunk / 4)) {}

  void run(std::int64_t first, std::int64_t end) {
    Step step{first, end, first};
    float* in_use = block_.fresh_filters;
    float* in_making = in_use + grid_.slots() * block_.filters_plane;
    if (!block_.keeps_transformed) {
      transform_filters_impl(grid_, filters_of(step), 0, block_.chunk * block_.blocking.vectors,
                             in_use, block_.filters_plane);
    }
    for (std::int64_t left = grid_.bands() * block_.chunks * (end - first); left > 0; --left) {
      const bool makes = !block_.keeps_transformed && left > 1;
      take(step, block_.keeps_transformed ? filters_of(step) : in_use, makes ? in_making : nullptr);
      step = after(step);
      std::swap(in_use, in_making);
    }
  }

 private:
  struct Step {
    std::int64_t first = 0;  // this and the next: the panels that are finished together
    std::int64_t end = 0;
    std::int64_t panel = 0;
    std::int64_t chunk = 0;
    std::int64_t band = 0;
  };

  /// After the block's last step comes its first, which the next block is likely to start with.
  [[nodiscard]] Step after(Step step) const {
    if (++step.panel < step.end) return step;
    step.panel = step.first;
    if (++step.chunk < block_.chunks) return step;
    step.chunk = 0;
    if (++step.band < grid_.bands()) return step;
    const std::int64_t first = step.end < block_.end_panel ? step.end : block_.first_panel;
    return {first, std::min(first + block_.blocking.outputs / width_, block_.end_panel), first};
  }

  [[nodiscard]] const float* filters_of(const Step& step) const {
    const std::int64_t part = step.panel * block_.chunks + step.chunk;
    return block_.filters + (block_.keeps_transformed ? (part * grid_.bands() + step.band) *
                                                            grid_.slots() * block_.filters_plane
                                                      : part * 9 * block_.chunk * width_);
  }
  [[nodiscard]] const float* tiles_of(const Step& step) const {
    return block_.transformed +
           (step.band * block_.chunks + step.chunk) * grid_.slots() * block_.transformed_plane;
  }
  [[nodiscard]] std::int64_t step_for(std::int64_t floats, std::int64_t steps) const {
    return block_.blocking.prefetch ? std::min((floats + steps - 1) / steps, line) : 0;
  }

  void take(const Step& step, const float* filters, float* in_making) {
    std::array<std::int64_t, Grid{6}.slots()> needed{};
    std::int64_t count = 0;
    for (std::int64_t slot = 0; slot < grid_.slots(); ++slot) {
      if (is_needed(grid_.row_of(step.band, slot), slot % grid_.rows(), block_.upsamples))
        needed[count++] = slot;
    }
    const Step next = after(step);
    const float* const next_taps = filters_of(next);
    const std::int64_t depth = block_.chunk;
    const std::int64_t vectors = depth * block_.blocking.vectors;
    const std::int64_t calls = count * groups_;
    std::int64_t made = 0;
    std::int64_t owed = 0;
    Product product{.depth = depth, .adds = step.chunk > 0};
    product.next_filters = {filters_of(after(next)), step_for(9 * width_, calls)};
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t slot = needed[i];
      const std::int64_t row = grid_.row_of(step.band, slot);
      const bool is_last = i + 1 == count;
      product.tiles = tiles_of(step) + slot * block_.transformed_plane;
      product.to_next_tiles = is_last ? tiles_of(next) - product.tiles
                                      : (needed[i + 1] - slot) * block_.transformed_plane;
      product.filters = filters + slot * block_.filters_plane;
      if (block_.keeps_transformed) {
        product.next_filters = {
            is_last ? next_taps : filters + needed[i + 1] * block_.filters_plane,
            step_for(width_, groups_)};
      }
      product.to = block_.products +
                   (grid_.rows() * row + slot % grid_.rows()) * block_.products_plane +
                   (step.panel - step.first) * block_.products_panel;
      product.factor = factor_of(grid_, row) * factor_of(grid_, slot % grid_.rows());
      for (std::int64_t group = 0; group < groups_; ++group) {
        const float* const pixels = errands_.take(depth / 4 * pixels_step_);
        product.pixels = pixels != nullptr ? Ahead{pixels, pixels_step_} : Ahead{product.tiles};
        multiply_(product);
        product.tiles += rows_ * depth;
        product.to += rows_ * width_;
        product.next_filters.at += depth * product.next_filters.step;
        if (in_making == nullptr) continue;
        const std::int64_t from = made;
        for (owed += vectors; owed >= calls; owed -= calls) ++made;
        transform_filters_impl(grid_, next_taps + from * 9 * lanes, next.band, made - from,
                               in_making + from * lanes, block_.filters_plane);
      }
    }
  }

  const WinogradBlock& block_;
  Grid grid_;
  Errands& errands_;
  std::int64_t rows_;
  std::int64_t width_;
  std::int64_t groups_;
  void (*multiply_)(const Product&);
  std::int64_t pixels_step_;
};

void multiply_panels_impl(const WinogradBlock& block, std::int64_t first, std::int64_t end,
                          Errands& errands) {
  Multiplier(block, errands).run(first, end);
}

std::int64_t lanes_impl() {
  return HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128 ? 0 : lanes;
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(multiply_panels_impl);
HWY_EXPORT(transform_filters_impl);
HWY_EXPORT(lanes_impl);

void multiply_panels(const WinogradBlock& block, std::int64_t first, std::int64_t end,
                     Errands& errands) {
  HWY_DYNAMIC_DISPATCH(multiply_panels_impl)(block, first, end, errands);
}

void transform_filters(Grid grid, const float* taps, std::int64_t band, std::int64_t vectors,
                       float* to, std::int64_t plane) {
  HWY_DYNAMIC_DISPATCH(transform_filters_impl)(grid, taps, band, vectors, to, plane);
}

std::int64_t useful_lanes() { return HWY_DYNAMIC_DISPATCH(lanes_impl)(); }

}  // namespace kernels::cpu::simd
#endif
