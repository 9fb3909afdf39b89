// Launches the attention shaders. attention.glsl describes the method.
#include <algorithm>

#include "kernels/vulkan/layers.hpp"

namespace kernels::vulkan {
namespace {

#include "attention_floats.comp.h"
#include "attention_fp16.comp.h"
#include "attention_pack.comp.h"

constexpr std::int64_t block = 64;
constexpr std::int64_t positions_per_packing_group = 16;

struct AttentionArguments {
  const void *from, *to;
  std::uint32_t positions, channels;
};

Fragments fragments_for(const Gpu& gpu, Dtype dtype) {
  const Fragments f = dtype != Dtype::fp32 ? gpu.fragments(gpu.info.fp16) : Fragments{};
  // Every worker needs at least one fragment of the scores.
  const std::int64_t workers = group_threads / f.threads;
  const bool usable = f.depth <= 16 && workers <= gpu.info.most_subgroups &&
                      workers * f.rows * f.columns <= block * block;
  return usable ? f : Fragments{};
}

/// The shape and type of the packed queries, keys and values.
Tensor packed_tensor(const Gpu& gpu, const Tensor& from) {
  return {nullptr,
          fragments_for(gpu, from.dtype).are_matrices() ? Dtype::fp16 : Dtype::fp32,
          {3 * round_up(from.shape.channels / 3, block),
           {1, round_up(from.shape.extent.area(), block)}}};
}

}  // namespace

std::size_t attention_scratch_bytes(const Gpu& gpu, const Tensor& from) {
  const Tensor packed = packed_tensor(gpu, from);
  const bool is_scaled = from.dtype == Dtype::bf16 && packed.dtype == Dtype::fp16;
  return packed.bytes() + (is_scaled ? 4 * sizeof(float) * packed.shape.extent.area() : 0);
}

void attention(Gpu& gpu, const Tensor& from, void* to, void* scratch) {
  const std::int64_t positions = from.shape.extent.area();
  const std::int64_t channels = from.shape.channels / 3;
  const Fragments f = fragments_for(gpu, from.dtype);
  const Tensor packed = packed_tensor(gpu, from);
  const std::size_t scratch_bytes = attention_scratch_bytes(gpu, from);
  gpu.launch({attention_pack_comp, {u32(from.dtype), u32(packed.dtype), u32(f.depth)}},
             3 * packed.shape.extent.area() / positions_per_packing_group,
             AttentionArguments{from.data, scratch, u32(positions), u32(channels)},
             memory_traffic(from.bytes() + scratch_bytes));

  // Workers are placed side by side along the channels, and along the queries once those run out.
  const std::int64_t workers = group_threads / f.threads;
  const std::int64_t max_slice = gpu.has_few_registers() ? 256 : 512;
  const std::int64_t columns = ceil_div(std::min(channels, max_slice), f.columns);
  std::int64_t down = block / f.rows;
  std::int64_t workers_across = workers;
  for (; down > 1 && (workers_across >= 2 * columns || down > 8); down /= 2) workers_across /= 2;
  const std::int64_t across = ceil_div(columns, workers_across);
  const std::int64_t slice = workers_across * across * f.columns;
  const std::int64_t groups = ceil_div(positions, block) * ceil_div(channels, slice);

  Work work = memory_traffic(scratch_bytes + from.bytes() / 3);
  (f.are_matrices() ? work.matrix_flop : work.flop) =
      2 * static_cast<double>(groups * block) *
      static_cast<double>(round_up(positions, block) * (channels + slice));
  const std::span<const std::uint32_t> plain = attention_floats_comp;
  gpu.launch(f.kernel(f.are_matrices() ? attention_fp16_comp : plain, workers,
                      {u32(from.dtype), u32(down), u32(across)}),
             groups, AttentionArguments{scratch, to, u32(positions), u32(channels)}, work);
}

}  // namespace kernels::vulkan
