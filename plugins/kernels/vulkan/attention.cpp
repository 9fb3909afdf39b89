#include <algorithm>

#include "kernels/vulkan/layers.hpp"

namespace kernels::vulkan {
namespace {

#include "attention_floats.comp.h"
#include "attention_fp16.comp.h"
#include "attention_pack.comp.h"

constexpr std::int64_t block = 64;

struct AttentionArguments {
  const void *from, *to;
  std::uint32_t positions, channels;
};

Fragments fragments_for(const Gpu& gpu, Dtype dtype) {
  const Fragments f = dtype == Dtype::fp16 ? gpu.fragments(gpu.facts.fp16) : Fragments{};
  // Every worker needs a fragment of the scores.
  const std::int64_t workers = group_threads / f.threads;
  const bool suits = f.depth <= 16 && workers <= gpu.facts.most_subgroups &&
                     workers * f.rows * f.columns <= block * block;
  return suits ? f : Fragments{};
}

/// The queries, keys and values, as they are packed.
Tensor packed_like(const Gpu& gpu, const Tensor& from) {
  return {nullptr,
          fragments_for(gpu, from.dtype).are_matrices() ? Dtype::fp16 : Dtype::fp32,
          {3 * round_up(from.shape.channels / 3, block),
           {1, round_up(from.shape.extent.area(), block)}}};
}

}  // namespace

std::size_t attention_scratch_bytes(const Gpu& gpu, const Tensor& from) {
  return packed_like(gpu, from).bytes();
}

void attention(Gpu& gpu, const Tensor& from, void* to, void* scratch) {
  const std::int64_t positions = from.shape.extent.area();
  const std::int64_t channels = from.shape.channels / 3;
  const Fragments f = fragments_for(gpu, from.dtype);
  const Tensor packed = packed_like(gpu, from);
  gpu.launch({attention_pack_comp, {word(from.dtype), word(packed.dtype), word(f.depth)}},
             divided_up(word(packed.shape.size() / 4), group_threads),
             AttentionArguments{from.data, scratch, word(positions), word(channels)},
             moving(from.bytes() + packed.bytes()));

  // Workers lie side by side along the channels, and above one another once those run out.
  const std::int64_t workers = group_threads / f.threads;
  const std::int64_t widest_slice = gpu.has_few_registers() ? 256 : 512;
  const std::int64_t columns = divided_up(std::min(channels, widest_slice), f.columns);
  std::int64_t down = block / f.rows;
  std::int64_t side_by_side = workers;
  for (; down > 1 && (side_by_side >= 2 * columns || down > 8); down /= 2) side_by_side /= 2;
  const std::int64_t across = divided_up(columns, side_by_side);
  const std::int64_t slice = side_by_side * across * f.columns;
  const std::int64_t groups = divided_up(positions, block) * divided_up(channels, slice);

  Work work = moving(packed.bytes() + from.bytes() / 3);
  (f.are_matrices() ? work.matrix_flop : work.flop) =
      2 * static_cast<double>(groups * block) *
      static_cast<double>(round_up(positions, block) * (channels + slice));
  const std::span<const std::uint32_t> plain = attention_floats_comp;
  gpu.launch(f.kernel(f.are_matrices() ? attention_fp16_comp : plain, workers,
                      {word(from.dtype), word(down), word(across)}),
             groups, AttentionArguments{scratch, to, word(positions), word(channels)}, work);
}

}  // namespace kernels::vulkan
