#include "kernels/cpu/winograd.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "kernels/cpu/winograd_block.hpp"

namespace kernels::cpu {
namespace {

using simd::Grid;
using simd::line;

// What a block's filters cost, in tiles; and what a tile's transform costs, in outputs.
constexpr std::int64_t filters_cost = 8;
constexpr std::int64_t transform_cost = 24;
// Of an input and an output, in filters that are kept transformed.
constexpr std::int64_t most_kept_pairs = 65536;

std::int64_t parts_of(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }
std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return parts_of(count, unit) * unit;
}
/// An odd number of cache lines.
std::int64_t spread(std::int64_t floats) { return (parts_of(floats, line) | 1) * line; }

std::int64_t tiles_in(Shape shape, std::int64_t side) {
  return shape.images * parts_of(shape.extent.height, side) * parts_of(shape.extent.width, side);
}

/// Of the tiles that cost least.
int best_side(Shape source, bool upsamples) {
  const auto cost = [&](int side) {
    return Grid{side, upsamples}.positions() *
           (round_up(tiles_in(source, side), 6) + 2 * filters_cost);
  };
  return std::ranges::min(upsamples ? std::array{2, 4, 6} : std::array{4, 6, 8}, {}, cost);
}

Blocking completed(Blocking given, Shape source, std::int64_t outputs, bool upsamples) {
  const std::int64_t lanes = simd::useful_lanes();
  if (given.side == 0) given.side = best_side(source, upsamples);
  if (upsamples) given.side = std::min(given.side, Grid::longest_upsampled_side);
  // AVX2 has 16 registers, and the others 32.
  if (given.vectors == 0) {
    given.vectors =
        std::min<std::int64_t>(lanes == 8 || given.rows > 6 ? 2 : 4, parts_of(outputs, lanes));
  }
  if (given.rows == 0) given.rows = given.vectors == 1 ? 12 : 6;
  const std::int64_t pairs = source.channels * outputs;
  if (given.outputs == 0) given.outputs = pairs <= most_kept_pairs ? outputs : 128;
  given.outputs = round_up(std::min(given.outputs, outputs), given.vectors * lanes);
  // Larger filters cost more, so more tiles must share each use of them, as far as the memory for
  // those tiles stays modest.
  const std::int64_t room = (6 << 20) / (source.channels * Grid{given.side}.positions());
  if (given.tiles == 0)
    given.tiles = pairs <= 8192 ? 12 : pairs <= 32768 ? 48 : std::clamp<std::int64_t>(room, 24, 96);
  return given;
}

/// It divides the inputs, and lets a panel's filters for one position stay in the nearest cache.
std::int64_t chunk_for(std::int64_t inputs, std::int64_t width) {
  std::int64_t chunk = round_up(4096 / width, line);
  while (inputs % chunk != 0) chunk -= line;
  return chunk;
}

/// The rows of pixels that a block reads from the source, or else those that it reads or writes as
/// it ends.
void add_rows(simd::Errands& errands, const simd::WinogradBlock& block, bool of_source) {
  const Winograd::Operands& given = *block.operands;
  const float* const ending = given.skip != nullptr ? given.skip : given.result;
  const std::int64_t channels = of_source ? given.shape.channels : block.outputs;
  const std::int64_t scale = !of_source && block.grid.upsamples ? 2 : 1;
  const std::int64_t side = block.grid.side;
  const std::int64_t halo = of_source ? 1 : 0;
  for (std::int64_t number = 0; number < block.tiles;) {
    const simd::Tile tile(block, number);
    const Extent plane = tile.plane.times(scale);
    const std::int64_t width =
        std::min(tile.plane.width - tile.left, side * (block.tiles - number));
    for (std::int64_t y = std::max<std::int64_t>(tile.top * scale - halo, 0);
         y < std::min((tile.top + side) * scale + halo, plane.height); ++y) {
      const std::int64_t pixel = (tile.image * plane.height + y) * plane.width + tile.left * scale;
      errands.add((of_source ? given.source : ending) + pixel * channels, width * scale * channels);
    }
    number += parts_of(width, side);
  }
}

/// The products of a block whose tiles are transformed. It finishes all panels but the last few,
/// and returns those. `next` is the block that this thread takes afterwards, if that is known.
simd::Panels multiply(const simd::WinogradBlock& block,
                      const std::optional<simd::WinogradBlock>& next) {
  const std::int64_t width = block.blocking.vectors * simd::useful_lanes();
  const auto [start, end] = block.panels;
  simd::Errands errands;
  if ((end - start) * width >= block.outputs) add_rows(errands, block, false);
  if (next) add_rows(errands, *next, true);
  for (std::int64_t first = start;; first += block.blocking.outputs / width) {
    const simd::Panels panels{first, std::min(first + block.blocking.outputs / width, end)};
    simd::multiply_panels(block, panels, errands);
    if (panels.end == end) return panels;
    for (std::int64_t tile = 0; tile < block.tiles; ++tile) simd::finish_tile(block, panels, tile);
  }
}

/// Finishes a block's last panels. Each tile of the next block takes the place of one that is done.
void turn_over(const std::optional<simd::WinogradBlock>& done, simd::Panels panels,
               const std::optional<simd::WinogradBlock>& next) {
  const std::int64_t leaving = done ? done->tiles : 0;
  const std::int64_t coming = next ? next->groups() * next->blocking.rows : 0;
  for (std::int64_t tile = 0; tile < std::max(leaving, coming); ++tile) {
    if (done && tile < leaving) simd::finish_tile(*done, panels, tile);
    if (next && tile < coming) simd::transform_tile(*next, tile);
  }
}

}  // namespace

Blocking Blocking::from(const decodebench::plugin::Arguments& given, const std::string& prefix) {
  const auto number = [&](const char* name) -> std::int64_t {
    const std::string key = prefix + name;
    return !given.has(key) || given.is(key, "auto") ? 0 : given.integer(key);
  };
  const Blocking blocking{number("block_tiles"),
                          number("block_outputs"),
                          number("register_rows"),
                          number("register_vectors"),
                          !given.has(prefix + "prefetch") || given.flag(prefix + "prefetch"),
                          static_cast<int>(number("tile_side"))};
  if (blocking.side % 2 != 0)
    throw decodebench::plugin::Invalid("tile_side", "tile_side is 4, 6 or 8");
  if (!has_register_block(blocking.rows > 0 ? blocking.rows : 6,
                          std::max<std::int64_t>(blocking.vectors, 1))) {
    throw decodebench::plugin::Invalid(
        "register_rows", "register_rows is 4 or 6, or with at most 2 vectors 8 or 12");
  }
  return blocking;
}

bool has_register_block(std::int64_t rows, std::int64_t vectors) {
  return vectors >= 1 &&
         (rows == 4 || rows == 6 ? vectors <= 4 : (rows == 8 || rows == 12) && vectors <= 2);
}

bool winograd_takes(std::int64_t in_channels) {
  return simd::useful_lanes() > 0 && in_channels % line == 0;
}

bool winograd_gains(std::int64_t in_channels, Shape result) {
  // Small filters stay in the cache, and large ones are fetched as they were given.
  const std::int64_t pairs = in_channels * result.channels;
  const std::int64_t least = pairs <= 16384 ? 4 : pairs <= most_kept_pairs ? 24 : 6;
  return winograd_takes(in_channels) && tiles_in(result, 4) >= least;
}

Winograd::Winograd(std::span<const float> weight, std::span<const float> bias, Shape usual,
                   bool upsamples, Blocking blocking)
    : inputs_(usual.channels),
      outputs_(std::ssize(weight) / 9 / inputs_),
      upsamples_(upsamples),
      blocking_(completed(blocking, usual, outputs_, upsamples)),
      width_(blocking_.vectors * simd::useful_lanes()),
      panels_(parts_of(outputs_, width_)),
      chunk_(chunk_for(inputs_, width_)),
      keeps_transformed_(inputs_ * outputs_ <= most_kept_pairs),
      chooses_side_(!keeps_transformed_ && blocking.side == 0),
      bias_(bias.begin(), bias.end()) {
  bias_.resize(panels_ * width_);
  pack(weight);
}

std::int64_t Winograd::filters_plane() const {
  return spread(keeps_transformed_ ? inputs_ * panels_ * width_ : chunk_ * width_);
}

void Winograd::pack(std::span<const float> weight) {
  const std::int64_t lanes = simd::useful_lanes();
  const Grid grid{blocking_.side, upsamples_};
  const std::int64_t chunks = inputs_ / chunk_;
  const std::int64_t part = (keeps_transformed_ ? 1 : 9) * chunk_ * width_;
  const std::int64_t plane = filters_plane();
  filters_ = allocate_lasting(
      (keeps_transformed_ ? grid.positions() * plane : panels_ * chunks * part) * sizeof(float));
#pragma omp parallel
  {
    std::vector<float> spare(keeps_transformed_ ? 9 * chunk_ * width_ : 0);
#pragma omp for schedule(static)
    for (std::int64_t index = 0; index < panels_ * chunks; ++index) {
      float* const to = filters_.get() + index * part;
      float* taps = keeps_transformed_ ? spare.data() : to;
      for (std::int64_t vector = 0; vector < chunk_ * blocking_.vectors; ++vector) {
        const std::int64_t input = index % chunks * chunk_ + vector / blocking_.vectors;
        const std::int64_t first = index / chunks * width_ + vector % blocking_.vectors * lanes;
        for (std::int64_t lane = 0; lane < lanes; ++lane) {
          const std::int64_t from = ((first + lane) * inputs_ + input) * 9;
          for (std::int64_t tap = 0; tap < 9; ++tap)
            taps[tap * lanes + lane] = first + lane < outputs_ ? weight[from + tap] : 0;
        }
        taps += 9 * lanes;
      }
      for (int row = 0; keeps_transformed_ && row < grid.products(); ++row) {
        simd::transform_filters(grid, spare.data(), row, chunk_ * blocking_.vectors,
                                to + plane * row * grid.products(), plane);
      }
    }
  }
}

/// How the work is dealt out, and each thread's scratch. An item of work is one block of tiles, for
/// one part of the outputs.
struct Winograd::Split {
  [[nodiscard]] simd::WinogradBlock placed(simd::WinogradBlock block, std::int64_t item) const {
    const auto start_of = [&](std::int64_t number) {
      return std::min(number * groups / blocks * block.blocking.rows, tiles);
    };
    block.first_tile = start_of(item / parts);
    block.tiles = start_of(item / parts + 1) - block.first_tile;
    block.panels = {item % parts * panels / parts, (item % parts + 1) * panels / parts};
    return block;
  }

  std::int64_t panels = 0;
  std::int64_t tiles = 0;
  std::int64_t groups = 0;  // of the tiles whose sums are in registers together
  std::int64_t blocks = 0;
  std::int64_t parts = 0;
  simd::WinogradBlock strides;
  // Offsets in floats. The moments come first.
  std::int64_t sums = 0;
  std::int64_t columns = 0;
  std::int64_t fresh_filters = 0;
  std::int64_t products = 0;
  std::int64_t transformed = 0;
  std::int64_t floats = 0;
};

Winograd::Split Winograd::split(Shape source) const {
  const std::int64_t threads = omp_get_max_threads();
  const Grid grid{chooses_side_ ? best_side(source, upsamples_) : blocking_.side, upsamples_};
  Split s{.panels = panels_, .tiles = tiles_in(source, grid.side)};
  s.groups = parts_of(s.tiles, blocking_.rows);
  const std::int64_t fewest = parts_of(s.groups, parts_of(blocking_.tiles, blocking_.rows));
  // Each block reads the filters again, and each part transforms the tiles again.
  std::int64_t least = INT64_MAX;
  for (std::int64_t parts = 1; parts <= std::min(panels_, threads); ++parts) {
    for (std::int64_t blocks = fewest; blocks < fewest + threads && blocks <= s.groups; ++blocks) {
      const std::int64_t tiles = parts_of(s.groups, blocks) * blocking_.rows;
      const std::int64_t outputs = parts_of(panels_, parts) * width_;
      const std::int64_t cost = parts_of(blocks * parts, threads) *
                                (tiles * (outputs + transform_cost) + outputs * filters_cost);
      if (cost >= least) continue;
      least = cost;
      s.blocks = blocks;
      s.parts = parts;
    }
  }
  s.strides.blocking = blocking_;
  s.strides.grid = grid;
  s.strides.filters_plane = filters_plane();
  const std::int64_t part = parts_of(panels_, s.parts) * width_;
  const std::int64_t outputs = round_up(std::min(blocking_.outputs, part), line);
  const bool in_place = keeps_transformed_ && blocking_.outputs >= part;
  const auto planes_of = [&](std::int64_t channels) {
    const std::int64_t group = blocking_.rows * (in_place ? std::max(inputs_, outputs) : channels);
    return simd::Planes{nullptr, spread(parts_of(s.groups, s.blocks) * group), group};
  };
  s.strides.in_place = in_place;
  s.strides.transformed = planes_of(inputs_);
  s.strides.products = planes_of(outputs);
  s.sums = round_up(4 * outputs_, line);
  s.columns = s.sums + 3 * round_up(blocking_.outputs, line);
  s.fresh_filters = s.columns + 2 * inputs_ * grid.points();
  s.products =
      s.fresh_filters + (keeps_transformed_ ? 0 : 2 * s.strides.filters_plane * grid.products());
  s.transformed = s.products + (in_place ? 1 : grid.positions()) * s.strides.products.plane;
  const int last = grid.points() - 1;
  s.floats = s.transformed + (s.strides.plane_of(last, last) + 1) * s.strides.transformed.plane;
  return s;
}

std::size_t Winograd::scratch_bytes(Shape source) const {
  return omp_get_max_threads() * split(source).floats * sizeof(float);
}

double Winograd::imbalance(Shape source) const {
  const Split s = split(source);
  std::vector<std::int64_t> loads(omp_get_max_threads());
  for (std::int64_t item = 0; item < s.blocks * s.parts; ++item) {
    const simd::WinogradBlock block = s.placed(s.strides, item);
    *std::ranges::min_element(loads) +=
        round_up(block.tiles, blocking_.rows) * (block.panels.end - block.panels.first);
  }
  return static_cast<double>(std::ranges::max(loads) * std::ssize(loads)) /
         static_cast<double>(s.tiles * panels_);
}

void Winograd::run(const Operands& operands, void* scratch) const {
  const Split s = split(operands.shape);
  if (operands.moments != nullptr) std::fill_n(operands.moments, 2 * outputs_, 0.0);
  const std::int64_t items = s.blocks * s.parts;
  std::atomic<std::int64_t> taken = 0;
#pragma omp parallel
  {
    float* const own = static_cast<float*>(scratch) + omp_get_thread_num() * s.floats;
    simd::WinogradBlock block = s.strides;
    block.operands = &operands;
    block.outputs = outputs_;
    block.chunk = chunk_;
    block.chunks = inputs_ / chunk_;
    block.filters = filters_.get();
    block.keeps_transformed = keeps_transformed_;
    block.bias = bias_.data();
    block.sums = own + s.sums;
    block.columns = own + s.columns;
    block.fresh_filters = own + s.fresh_filters;
    block.products.start = own + s.products;
    block.transformed.start = own + s.transformed;
    if (operands.moments != nullptr) {
      block.moments = reinterpret_cast<double*>(own);
      std::fill_n(block.moments, 2 * outputs_, 0.0);
    }
    const auto take = [&]() -> std::optional<simd::WinogradBlock> {
      const std::int64_t item = taken++;
      return item < items ? std::optional(s.placed(block, item)) : std::nullopt;
    };
    std::optional<simd::WinogradBlock> current = take();
    turn_over(std::nullopt, {}, current);
    while (current) {
      // Until near the end, a thread takes its next item early, so that it can fetch its pixels.
      const bool early = taken + std::int64_t{2} * omp_get_num_threads() < items;
      std::optional<simd::WinogradBlock> next = early ? take() : std::nullopt;
      const simd::Panels last = multiply(*current, next);
      if (!early) next = take();
      turn_over(current, last, next);
      current = next;
    }
    if (operands.moments != nullptr) {
#pragma omp critical
      for (std::int64_t i = 0; i < 2 * outputs_; ++i) operands.moments[i] += block.moments[i];
    }
  }
}

}  // namespace kernels::cpu
