#include "kernels/cpu/winograd.hpp"

#include <omp.h>

#include <algorithm>
#include <array>

#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/winograd_block.hpp"

namespace kernels::cpu {
namespace {

constexpr auto line = static_cast<std::int64_t>(simd::widest);  // floats in a cache line

std::int64_t parts_of(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }
std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return parts_of(count, unit) * unit;
}
/// An odd number of cache lines.
std::int64_t spread(std::int64_t floats) { return (parts_of(floats, line) | 1) * line; }

std::int64_t tiles_in(Shape result) {
  return result.images * parts_of(result.extent.height, 4) * parts_of(result.extent.width, 4);
}

Blocking completed(Blocking given, std::int64_t inputs, std::int64_t outputs) {
  const std::int64_t lanes = simd::useful_lanes();
  // AVX2 has 16 registers, and the others 32.
  if (given.vectors == 0) {
    given.vectors =
        std::min<std::int64_t>(lanes == 8 || given.rows > 6 ? 2 : 4, parts_of(outputs, lanes));
  }
  if (given.rows == 0) given.rows = given.vectors == 1 ? 12 : 6;
  if (given.outputs == 0) given.outputs = 64;
  given.outputs = round_up(std::min(given.outputs, outputs), given.vectors * lanes);
  // Larger filters come from further away, so more tiles must share each read of them.
  if (given.tiles == 0)
    given.tiles = inputs * outputs <= 8192 ? 12 : inputs * outputs <= 32768 ? 24 : 48;
  return given;
}

using Taps = std::array<float, 6>;

Taps transformed(float a, float b, float c) {
  const float near = -(a + c) / 6;
  const float far = a / 24 + c / 6;
  return {a / 4, near - b / 6, near + b / 6, far + b / 12, far - b / 12, c};
}

}  // namespace

Blocking Blocking::from(const decodebench::plugin::Arguments& given, const std::string& prefix) {
  const auto number = [&](const char* name) -> std::int64_t {
    const std::string key = prefix + name;
    return !given.has(key) || given.is(key, "auto") ? 0 : given.integer(key);
  };
  const Blocking blocking{number("block_tiles"), number("block_outputs"), number("register_rows"),
                          number("register_vectors"),
                          !given.has(prefix + "prefetch") || given.flag(prefix + "prefetch")};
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
  // Small filters stay in the cache, whatever their form.
  const std::int64_t least = in_channels * result.channels <= 16384 ? 4 : 24;
  return winograd_takes(in_channels) && tiles_in(result) >= least;
}

Winograd::Winograd(std::span<const float> weight, std::span<const float> bias, std::int64_t inputs,
                   bool upsamples, Blocking blocking)
    : inputs_(inputs),
      outputs_(std::ssize(weight) / 9 / inputs),
      upsamples_(upsamples),
      blocking_(completed(blocking, inputs_, outputs_)),
      width_(blocking_.vectors * simd::useful_lanes()),
      panels_(parts_of(outputs_, width_)),
      bias_(bias.begin(), bias.end()) {
  bias_.resize(panels_ * width_);
  pack(weight);
}

void Winograd::pack(std::span<const float> weight) {
  const std::int64_t needed = upsamples_ ? 25 : simd::positions;
  filters_ = allocate_resident(panels_ * needed * inputs_ * width_ * sizeof(float));
#pragma omp parallel for collapse(2) schedule(static)
  for (std::int64_t panel = 0; panel < panels_; ++panel) {
    for (std::int64_t input = 0; input < inputs_; ++input) {
      std::array<std::array<float, 4 * line>, simd::positions> all{};
      for (std::int64_t k = 0; k < std::min(width_, outputs_ - panel * width_); ++k) {
        const float* g = &weight[((panel * width_ + k) * inputs_ + input) * 9];
        const std::array down{transformed(g[0], g[3], g[6]), transformed(g[1], g[4], g[7]),
                              transformed(g[2], g[5], g[8])};
        for (std::size_t i = 0; i < 6; ++i) {
          const Taps across = transformed(down[0][i], down[1][i], down[2][i]);
          for (std::size_t j = 0; j < 6; ++j) all[6 * i + j][k] = across[j];
        }
      }
      for (std::int64_t position = 0, index = 0; position < simd::positions; ++position) {
        if (!simd::is_needed(position, upsamples_)) continue;
        std::copy_n(all[position].begin(), width_,
                    filters_.get() + ((panel * needed + index++) * inputs_ + input) * width_);
      }
    }
  }
}

/// How the work is dealt out, and each thread's scratch.
struct Winograd::Split {
  std::int64_t tiles = 0;
  std::int64_t block_tiles = 0;
  std::int64_t blocks = 0;
  std::int64_t parts = 0;  // of the outputs, where there are fewer blocks than threads
  simd::WinogradBlock strides;
  // Offsets in floats. The moments come first.
  std::int64_t sums = 0;
  std::int64_t columns = 0;
  std::int64_t products = 0;
  std::int64_t transformed = 0;
  std::int64_t floats = 0;
};

Winograd::Split Winograd::split(Shape source) const {
  const std::int64_t threads = omp_get_max_threads();
  Split s{.tiles = tiles_in({0, source.extent.times(upsamples_ ? 2 : 1), source.images})};
  s.blocks = parts_of(s.tiles, blocking_.tiles);
  if (s.blocks > threads) s.blocks = round_up(s.blocks, threads);
  s.block_tiles = round_up(parts_of(s.tiles, s.blocks), blocking_.rows);
  s.blocks = parts_of(s.tiles, s.block_tiles);
  s.parts = std::clamp<std::int64_t>(threads / s.blocks, 1, panels_);
  s.strides.transformed_row = spread(inputs_);
  s.strides.transformed_plane = spread(s.block_tiles * s.strides.transformed_row);
  s.strides.products_row = round_up(blocking_.outputs, line);
  s.strides.products_plane = spread(s.block_tiles * s.strides.products_row);
  s.sums = round_up(4 * outputs_, line);
  s.columns = s.sums + 3 * s.strides.products_row;
  s.products = s.columns + s.strides.transformed_row * 8 * 6;
  s.transformed = s.products + simd::positions * s.strides.products_plane;
  s.floats = s.transformed + simd::positions * s.strides.transformed_plane;
  return s;
}

std::size_t Winograd::scratch_bytes(Shape source) const {
  return omp_get_max_threads() * split(source).floats * sizeof(float);
}

void Winograd::run(const Operands& operands, void* scratch) const {
  const Split s = split(operands.shape);
  if (operands.moments != nullptr) std::fill_n(operands.moments, 2 * outputs_, 0.0);
#pragma omp parallel
  {
    float* const own = static_cast<float*>(scratch) + omp_get_thread_num() * s.floats;
    simd::WinogradBlock block = s.strides;
    block.operands = &operands;
    block.blocking = blocking_;
    block.upsamples = upsamples_;
    block.outputs = outputs_;
    block.filters = filters_.get();
    block.bias = bias_.data();
    block.sums = own + s.sums;
    block.columns = own + s.columns;
    block.products = own + s.products;
    block.transformed = own + s.transformed;
    if (operands.moments != nullptr) {
      block.moments = reinterpret_cast<double*>(own);
      std::fill_n(block.moments, 2 * outputs_, 0.0);
    }
#pragma omp for schedule(guided) nowait
    for (std::int64_t item = 0; item < s.blocks * s.parts; ++item) {
      block.first_tile = item / s.parts * s.block_tiles;
      block.tiles = std::min(s.block_tiles, s.tiles - block.first_tile);
      block.first_panel = item % s.parts * panels_ / s.parts;
      block.end_panel = (item % s.parts + 1) * panels_ / s.parts;
      simd::run_block(block);
    }
    if (operands.moments != nullptr) {
#pragma omp critical
      for (std::int64_t i = 0; i < 2 * outputs_; ++i) operands.moments[i] += block.moments[i];
    }
  }
}

}  // namespace kernels::cpu
