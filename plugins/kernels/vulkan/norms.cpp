// Launches the shaders of the group norm and the RMS norm.
#include <algorithm>

#include "kernels/vulkan/layers.hpp"

namespace kernels::vulkan {
namespace {

#include "moments.comp.h"
#include "rms_norm.comp.h"
#include "statistics.comp.h"

}  // namespace

std::int64_t moment_parts(Extent extent) {
  return std::min<std::int64_t>(ceil_div(extent.area(), 2048), 256);
}

void gather_moments(Gpu& gpu, const Tensor& from, void* moments) {
  const auto [channels, extent, images] = from.shape;
  const std::int64_t side = from.channels_last ? 32 : 1;
  const struct {
    const void *from, *to;
    std::uint32_t channels, area, parts, channel_stride, pixel_stride;
  } arguments{from.data,
              moments,
              u32(channels),
              u32(extent.area()),
              u32(moment_parts(extent)),
              u32(from.channels_last ? 1 : extent.area()),
              u32(from.channels_last ? channels : 1)};
  gpu.launch({moments_comp, {u32(from.dtype), u32(side)}},
             images * arguments.parts * ceil_div(channels, side), arguments,
             memory_traffic(from.bytes()));
}

void group_statistics(Gpu& gpu, Shape shape, const void* moments, std::int64_t parts,
                      const Norm& norm, void* statistics, std::size_t stride) {
  const struct {
    const void *moments, *to, *weight, *bias;
    std::uint32_t channels, groups, parts, to_stride;
    float epsilon;
  } arguments{moments,
              statistics,
              norm.weight,
              norm.bias,
              u32(norm.channels),
              u32(norm.groups),
              u32(parts),
              u32(stride / sizeof(float)),
              norm.epsilon};
  gpu.launch({statistics_comp}, shape.images * norm.groups, arguments,
             memory_traffic(shape.images * parts * norm.channels * moments_bytes));
}

void rms_norm(Gpu& gpu, const Tensor& from, const Norm& norm, void* to) {
  const struct {
    const void *from, *to, *weight, *bias;
    std::uint32_t channels, area, activation;
    float epsilon;
  } arguments{from.data,
              to,
              norm.weight,
              norm.bias,
              u32(norm.channels),
              u32(from.shape.extent.area()),
              u32(norm.activation),
              norm.epsilon};
  gpu.launch({rms_norm_comp, {u32(from.dtype), from.channels_last}},
             from.shape.images * ceil_div(arguments.area, 32), arguments,
             memory_traffic(2 * from.bytes()));
}

}  // namespace kernels::vulkan
