#include "kernels/vulkan/product.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tensorfile/float16.hpp"

namespace kernels::vulkan {
namespace {

#include "product_floats.comp.h"
#include "product_fp16.comp.h"
#include "product_int8.comp.h"
#include "product_integers.comp.h"

constexpr std::int64_t tile_width = 16;
constexpr std::int64_t chunk_bytes = 64;
constexpr std::int64_t piece_bytes = 16;

struct ProductArguments {
  const void *source, *filters, *result, *bias, *skip, *norm, *moments;
  std::uint32_t height, width, out_height, out_width, channels, outputs, parts;
  std::uint32_t stride_y, stride_x, dilation_y, dilation_x, padding_y, padding_x;
  std::uint32_t norm_stride, norm_activation, activation;
};

Fragments fragments_for(const Gpu& gpu, const Convolution& c) {
  if (c.dtype == Dtype::fp16 || c.dtype == Dtype::bf16) return gpu.fragments(gpu.info.fp16);
  // A folded filter holds sums of weights, which may not fit in 8 bits.
  return c.dtype == Dtype::int8 && !c.folded ? gpu.fragments(gpu.info.int8) : Fragments{};
}

/// Returns the widest tile whose padded outputs exceed the narrowest tile's by at most an eighth.
BlockShape default_tile(std::int64_t outputs) {
  int width = 128;
  while (8 * round_up(outputs, width) > 9 * round_up(outputs, 32)) width /= 2;
  return {128, width};
}

/// The fragments of a tile that one worker computes, and the number of workers.
struct WorkerShare {
  std::int64_t down;
  std::int64_t across;
  std::int64_t workers = 1;
};

/// A worker gets at most 4x4 cooperative matrices (half of a thread's registers) or 4x1 plain
/// fragments. The share then shrinks until there is a thread for each pixel, and at least 128.
WorkerShare worker_share(BlockShape tile, const Fragments& f, bool few_registers) {
  WorkerShare share{tile.pixels / f.rows, tile.outputs / f.columns};
  const std::int64_t max_across = !f.are_matrices() ? 1 : few_registers ? 2 : 4;
  const std::int64_t min_threads = std::max<std::int64_t>(tile.pixels, 128);
  while (share.down > 4 || share.across > max_across ||
         (share.workers * f.threads < min_threads && share.down * share.across > 1)) {
    (share.across > max_across || share.across >= share.down ? share.across : share.down) /= 2;
    share.workers *= 2;
  }
  return share;
}

/// Returns the power of two that a filter is divided by to fit fp16, as scaling.glsl describes.
float fp16_scale(std::span<const float> filter) {
  float largest = 0x1p-112F;  // This keeps the scale a normal number.
  for (const float weight : filter) {
    if (std::isfinite(weight)) largest = std::max(largest, std::abs(weight));
  }
  return std::ldexp(1.0F, std::ilogb(largest) - 14);
}

template <class T>
void put(std::vector<std::byte>& packed, std::int64_t index, T value) {
  std::memcpy(&packed[index * sizeof value], &value, sizeof value);
}

}  // namespace

ProductKernel::ProductKernel(const Gpu& gpu, const Convolution& what)
    : c_(what), fragments_(fragments_for(gpu, what)) {
  if (what.tile.outputs > 0 ? fit(gpu, what.tile)
                            : fit(gpu, default_tile(what.outputs)) || fit(gpu, {64, 32})) {
    return;
  }
  throw decodebench::plugin::Unsupported(
      "this block needs more shared memory or more threads than the GPU gives a work group");
}

std::int64_t ProductKernel::operand_bytes() const {
  return uses_matrices() ? static_cast<std::int64_t>(size_of(c_.dtype)) : 4;
}

bool ProductKernel::uses_halo() const {
  const auto is_dense = [](const FilterAxis& s) {
    return s.stride == 1 && s.dilation == 1 && s.taps <= 3;
  };
  return is_dense(c_.down) && is_dense(c_.across);
}

bool ProductKernel::fit(const Gpu& gpu, BlockShape tile) {
  const dcb_vulkan_gpu& limits = gpu.info;
  const WorkerShare share = worker_share(tile, fragments_, gpu.has_few_registers());
  const std::int64_t threads = share.workers * fragments_.threads;
  const std::int64_t rows = tile.pixels / tile_width;
  // These sizes count 16-byte pieces of shared memory, and must match product.glsl's layout.
  const std::int64_t patch =
      5 *
      (uses_halo() ? (rows + c_.down.taps - 1) * (tile_width + c_.across.taps - 1) : tile.pixels);
  const std::int64_t stage = 5 * tile.outputs + tile.outputs / 4;
  const std::int64_t results = tile.pixels / share.down * (tile.outputs / 4 + 1);
  // One more piece holds the magnitude of bf16 pixels. The validation layer counts it for fp16 too.
  const std::int64_t room = limits.shared_bytes / piece_bytes - (uses_matrices() ? 1 : 0);
  const std::int64_t stages = patch + 2 * stage <= room ? 2 : 1;
  const std::int64_t shared_pieces = std::max({patch + stages * stage, results, 5 * threads});
  if (shared_pieces > room || threads > limits.most_threads ||
      (uses_matrices() && share.workers > limits.most_subgroups)) {
    return false;
  }
  using Code = std::span<const std::uint32_t>;
  const Code code = c_.dtype == Dtype::int8
                        ? (uses_matrices() ? Code(product_int8_comp) : product_integers_comp)
                        : (uses_matrices() ? Code(product_fp16_comp) : product_floats_comp);
  c_.tile = tile;
  kernel_ = fragments_.kernel(
      code, share.workers,
      {u32(c_.dtype), u32(c_.result_dtype), c_.channels * operand_bytes() % piece_bytes == 0,
       c_.outputs % 8 == 0, u32(rows), u32(tile.outputs), u32(share.down), u32(share.across),
       u32(stages), u32(shared_pieces), uses_halo(), c_.folded, u32(c_.down.taps),
       u32(c_.across.taps)});
  return true;
}

Memory ProductKernel::pack(const Gpu& gpu, std::span<const float> weights, std::int64_t outputs,
                           std::int64_t channels) const {
  const std::int64_t chunk = chunk_bytes / operand_bytes();
  const std::int64_t steps = ceil_div(c_.channels, chunk) * taps();
  const std::int64_t filters = c_.parts() * c_.outputs;
  const std::int64_t first_scale = filters * steps * chunk_bytes / 4;
  const bool is_scaled = c_.dtype == Dtype::bf16 && uses_matrices();
  std::vector<std::byte> packed(sizeof(float) * (first_scale + (is_scaled ? filters : 0)));
  const auto pack_with = [&](const auto& convert) {
    const float* weight = weights.data();
    for (std::int64_t filter = 0; filter < c_.parts() * outputs; ++filter) {
      float inverse_scale = 1;
      if (is_scaled) {
        const float scale = fp16_scale({weight, weight + channels * taps()});
        put(packed, first_scale + filter / outputs * c_.outputs + filter % outputs, scale);
        inverse_scale = 1 / scale;
      }
      for (std::int64_t channel = 0; channel < channels; ++channel) {
        const std::int64_t step = filter / outputs * steps + channel / chunk * taps();
        const std::int64_t first = (step * c_.outputs + filter % outputs) * chunk + channel % chunk;
        for (std::int64_t tap = 0; tap < taps(); ++tap)
          put(packed, first + tap * c_.outputs * chunk, convert(*weight++ * inverse_scale));
      }
    }
  };
  if (operand_bytes() == 1) {
    pack_with([](float weight) { return static_cast<std::int8_t>(weight); });
  } else if (operand_bytes() == 2) {
    pack_with([](float weight) { return decodebench::tensorfile::to_fp16(weight); });
  } else if (c_.dtype == Dtype::int8) {
    pack_with([](float weight) { return static_cast<std::int32_t>(weight); });
  } else {
    pack_with(std::identity());
  }
  return gpu.stream.upload(packed);
}

std::int64_t ProductKernel::moment_parts(Extent out_extent) const {
  return ceil_div(out_extent.height, c_.tile.pixels / tile_width) *
         ceil_div(out_extent.width, tile_width) * c_.parts();
}

void ProductKernel::run(Gpu& gpu, const Operands& o) const {
  const Shape source{c_.groups * c_.channels, o.extent, o.images};
  const Shape result{c_.parts() * c_.outputs, o.out_extent, o.images};
  const std::int64_t tiles = o.images * moment_parts(o.out_extent);
  Work work{.bytes = static_cast<double>(
                source.size() * size_of(c_.dtype) +
                result.size() * size_of(c_.result_dtype) * (o.skip != nullptr ? 2 : 1) +
                (o.moments != nullptr ? tiles * c_.outputs * moments_bytes : 0))};
  const std::int64_t groups = tiles * ceil_div(c_.outputs, c_.tile.outputs);
  // The count includes products that only pad a tile or a chunk, since those take time too.
  (uses_matrices() ? work.matrix_flop : work.flop) =
      2 * static_cast<double>(groups * c_.tile.pixels * c_.tile.outputs) *
      static_cast<double>(round_up(c_.channels, chunk_bytes / operand_bytes()) * taps());
  gpu.launch(kernel_, groups,
             ProductArguments{o.source,
                              o.filters,
                              o.result,
                              o.bias,
                              o.skip,
                              o.norm.statistics,
                              o.moments,
                              u32(o.extent.height),
                              u32(o.extent.width),
                              u32(o.out_extent.height),
                              u32(o.out_extent.width),
                              u32(c_.channels),
                              u32(c_.outputs),
                              u32(c_.parts()),
                              u32(c_.down.stride),
                              u32(c_.across.stride),
                              u32(c_.down.dilation),
                              u32(c_.across.dilation),
                              u32(c_.down.padding),
                              u32(c_.across.padding),
                              u32(o.norm.stride / sizeof(float)),
                              u32(o.norm.activation),
                              u32(o.relu ? Activation::relu : Activation::none)},
             work);
}

}  // namespace kernels::vulkan
