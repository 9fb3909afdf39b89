#include <algorithm>

#include "kernels/vulkan/layers.hpp"

namespace kernels::vulkan {
namespace {

#include "moments.comp.h"
#include "rms_norm.comp.h"
#include "statistics.comp.h"

}  // namespace

std::int64_t moment_parts(Extent extent) {
  return std::min<std::int64_t>(divided_up(extent.area(), 2048), 256);
}

void gather_moments(Gpu& gpu, const Tensor& from, void* moments) {
  const auto [channels, extent, images] = from.shape;
  const std::int64_t side = from.channels_last ? 32 : 1;
  const struct {
    const void *from, *to;
    std::uint32_t channels, area, parts, channel_stride, pixel_stride;
  } arguments{from.data,
              moments,
              word(channels),
              word(extent.area()),
              word(moment_parts(extent)),
              word(from.channels_last ? 1 : extent.area()),
              word(from.channels_last ? channels : 1)};
  gpu.launch({moments_comp, {word(from.dtype), word(side)}},
             images * arguments.parts * divided_up(channels, side), arguments,
             moving(from.bytes()));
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
              word(norm.channels),
              word(norm.groups),
              word(parts),
              word(stride / sizeof(float)),
              norm.epsilon};
  gpu.launch({statistics_comp}, shape.images * norm.groups, arguments,
             moving(shape.images * parts * norm.channels * moments_bytes));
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
              word(norm.channels),
              word(from.shape.extent.area()),
              word(norm.activation),
              norm.epsilon};
  gpu.launch({rms_norm_comp, {word(from.dtype), from.channels_last}},
             from.shape.images * divided_up(arguments.area, 32), arguments,
             moving(2 * from.bytes()));
}

}  // namespace kernels::vulkan
