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
#include "kernels/cpu/winograd_transforms-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// A row's share of each row of taps.
using RowWeights = std::array<float, 3>;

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
      row[x] = times_plus(middle, load(taps + (3 + x) * lanes), row[x]);
      row[x] = times_plus(bottom, load(taps + (6 + x) * lanes), row[x]);
    }
    Vector values[size];
    transform_taps<G>(row[0], row[1], row[2], values);
    HWY_UNROLL(13)
    for (int x = 0; x < size; ++x) store(values[x], to + x * plane);
  }
}

/// A grid's numbers, for loops that are not compiled for each grid.
struct GridTables {
  template <Grid G>
  static constexpr GridTables of() {
    GridTables rows{&transform_row<G>};
    for (int row = 0; row < G.products(); ++row) {
      for (int y = 0; y < 3; ++y)
        rows.weights.at(row).at(y) = static_cast<float>(G.taps(row).at(y));
      rows.factors.at(row) = G.factor(row);
    }
    return rows;
  }

  decltype(&transform_row<Grid{}>) transform;
  std::array<RowWeights, 13> weights{};
  std::array<double, 13> factors{};
};

const GridTables& tables_of(Grid grid) {
  return *with_constant(grid, []<Grid G>() {
    static constexpr GridTables rows = GridTables::of<G>();
    return &rows;
  });
}

void transform_filters_impl(Grid grid, const float* taps, int row, std::int64_t vectors, float* to,
                            std::int64_t plane) {
  tables_of(grid).transform(tables_of(grid).weights[row], taps, vectors, to, plane);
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

/// Rounding errors grow with the length of a sum, so longer ones are made in parts.
constexpr std::int64_t longest_sum = 64;

template <int Rows, int Vectors>
void multiply(const Product& product) {
  const float* a = product.tiles;
  const float* b = product.filters;
  auto [filters, filters_step] = product.next_filters;
  auto [pixels, pixels_step] = product.pixels;
  const std::ptrdiff_t to_next = product.to_next_tiles;
  for (std::int64_t done = 0; done < product.depth; done += longest_sum) {
    Vector sums[Rows][Vectors];
    HWY_UNROLL(24)
    for (int i = 0; i < Rows * Vectors; ++i) sums[i / Vectors][i % Vectors] = hn::Zero(Floats());
    const float* const end = a + Rows * std::min(product.depth - done, longest_sum);
    for (; a != end; a += (Rows - 1) * line) {
      HWY_UNROLL(12)
      for (int r = 0; r < Rows; ++r) __builtin_prefetch(a + to_next + r * line, 0, 2);
      HWY_UNROLL(1)
      for (const float* const line_end = a + line; a != line_end;
           pixels += pixels_step, filters += 4 * filters_step) {
        __builtin_prefetch(pixels, 0, 2);
        HWY_UNROLL(4)
        for (int k = 0; k < 4; ++k, ++a, b += Vectors * lanes) {
          if (k % (lanes == line ? 2 : 4) == 0)
            __builtin_prefetch(filters + k * filters_step, 0, 2);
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
    if (product.adds || done > 0) {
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
}

template <int Rows>
auto* multiply_for(std::int64_t vectors) {
  if constexpr (Rows <= 6) {
    if (vectors == 4) return &multiply<Rows, 4>;
    if (vectors == 3) return &multiply<Rows, 3>;
  }
  return vectors == 2 ? &multiply<Rows, 2> : &multiply<Rows, 1>;
}

/// Goes through some panels in steps. A step is one row of one chunk of one panel.
class Multiplier {
 public:
  Multiplier(const WinogradBlock& block, Errands& errands)
      : block_(block),
        grid_(block.grid),
        tables_(tables_of(grid_)),
        errands_(errands),
        rows_(block.blocking.rows),
        width_(block.blocking.vectors * lanes),
        groups_((block.tiles + rows_ - 1) / rows_),
        multiply_(rows_ == 4   ? multiply_for<4>(block.blocking.vectors)
                  : rows_ == 6 ? multiply_for<6>(block.blocking.vectors)
                  : rows_ == 8 ? multiply_for<8>(block.blocking.vectors)
                               : multiply_for<12>(block.blocking.vectors)),
        pixels_step_(step_for(errands.floats(), (block.end_panel - block.first_panel) *
                                                    grid_.positions() * groups_ * block.chunks *
                                                    block.chunk / 4)) {}

  void run(std::int64_t first, std::int64_t end) {
    Step step{first, end, first};
    float* in_use = block_.fresh_filters;
    float* in_making = in_use + grid_.products() * block_.filters_plane;
    if (!block_.keeps_transformed) {
      transform_filters_impl(grid_, filters_of(step), 0, block_.chunk * block_.blocking.vectors,
                             in_use, block_.filters_plane);
    }
    for (std::int64_t left = grid_.products() * block_.chunks * (end - first); left > 0; --left) {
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
    int row = 0;
  };

  /// After the block's last step comes its first, which the next block is likely to start with.
  [[nodiscard]] Step after(Step step) const {
    if (++step.panel < step.end) return step;
    step.panel = step.first;
    if (++step.chunk < block_.chunks) return step;
    step.chunk = 0;
    if (++step.row < grid_.products()) return step;
    const std::int64_t first = step.end < block_.end_panel ? step.end : block_.first_panel;
    return {first, std::min(first + block_.blocking.outputs / width_, block_.end_panel), first};
  }

  [[nodiscard]] const float* filters_of(const Step& step) const {
    const std::int64_t part = step.panel * block_.chunks + step.chunk;
    return block_.filters + (block_.keeps_transformed ? (part * grid_.products() + step.row) *
                                                            grid_.products() * block_.filters_plane
                                                      : part * 9 * block_.chunk * width_);
  }
  [[nodiscard]] const float* tiles_of(const Step& step) const {
    return block_.transformed + (grid_.point_of(step.row) * block_.chunks + step.chunk) *
                                    grid_.points() * block_.transformed_plane;
  }
  [[nodiscard]] std::int64_t step_for(std::int64_t floats, std::int64_t steps) const {
    return block_.blocking.prefetch ? std::min((floats + steps - 1) / steps, line) : 0;
  }

  void take(const Step& step, const float* filters, float* in_making) {
    const int count = grid_.products();
    const Step next = after(step);
    const float* const next_taps = filters_of(next);
    const std::int64_t depth = block_.chunk;
    const std::int64_t vectors = depth * block_.blocking.vectors;
    const std::int64_t calls = count * groups_;
    std::int64_t made = 0;
    std::int64_t owed = 0;
    Product product{.depth = depth, .adds = step.chunk > 0};
    product.next_filters = {filters_of(after(next)), step_for(9 * width_, calls)};
    const auto tiles_at = [&](int column) {
      return column == count ? tiles_of(next)
                             : tiles_of(step) + grid_.point_of(column) * block_.transformed_plane;
    };
    for (int column = 0; column < count; ++column) {
      product.tiles = tiles_at(column);
      product.to_next_tiles = tiles_at(column + 1) - product.tiles;
      product.filters = filters + column * block_.filters_plane;
      if (block_.keeps_transformed) {
        product.next_filters = {
            column + 1 == count ? next_taps : product.filters + block_.filters_plane,
            step_for(width_, groups_)};
      }
      product.to = block_.products + (count * step.row + column) * block_.products_plane +
                   (step.panel - step.first) * block_.products_panel;
      product.factor = static_cast<float>(tables_.factors[step.row] * tables_.factors[column]);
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
        tables_.transform(tables_.weights[next.row], next_taps + from * 9 * lanes, made - from,
                          in_making + from * lanes, block_.filters_plane);
      }
    }
  }

  const WinogradBlock& block_;
  Grid grid_;
  const GridTables& tables_;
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

void transform_filters(Grid grid, const float* taps, int row, std::int64_t vectors, float* to,
                       std::int64_t plane) {
  HWY_DYNAMIC_DISPATCH(transform_filters_impl)(grid, taps, row, vectors, to, plane);
}

std::int64_t useful_lanes() { return HWY_DYNAMIC_DISPATCH(lanes_impl)(); }

}  // namespace kernels::cpu::simd
#endif
