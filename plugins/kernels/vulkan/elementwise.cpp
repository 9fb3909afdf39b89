// Launches the memory-bound shaders: convert, pointwise, copy and blend.
#include <bit>

#include "kernels/vulkan/layers.hpp"

namespace kernels::vulkan {
namespace {

#include "blend.comp.h"
#include "convert.comp.h"
#include "copy.comp.h"
#include "pointwise.comp.h"

}  // namespace

void convert(Gpu& gpu, const Tensor& from, const Tensor& to) {
  const Extent extent = to.shape.extent;
  const struct {
    const void *from, *to;
    std::uint32_t from_channels, to_channels, area, width, factor;
  } arguments{from.data,
              to.data,
              u32(from.shape.channels),
              u32(to.shape.channels),
              u32(extent.area()),
              u32(extent.width),
              u32(extent.width / from.shape.extent.width)};
  gpu.launch({convert_comp, {u32(from.dtype), from.channels_last, u32(to.dtype), to.channels_last}},
             to.shape.images * ceil_div(extent.area(), 32), arguments,
             memory_traffic(from.bytes() + to.bytes()));
  if (from.channels_last != to.channels_last)
    gpu.reordered_bytes += static_cast<double>(from.bytes() + to.bytes());
}

void pointwise(Gpu& gpu, const Tensor& from, const NormStatistics& norm, const void* skip,
               void* to) {
  const std::uint32_t vec8_count = u32(from.shape.size() / 8);
  const struct {
    const void *from, *to, *skip, *norm;
    std::uint32_t norm_stride, channels, area, vec8_count, activation;
  } arguments{from.data,
              to,
              skip,
              norm.statistics,
              u32(norm.stride / sizeof(float)),
              u32(from.shape.channels),
              u32(from.shape.extent.area()),
              vec8_count,
              u32(norm.activation)};
  gpu.launch({pointwise_comp, {u32(from.dtype), from.channels_last}},
             ceil_div(vec8_count, group_threads), arguments,
             memory_traffic((skip != nullptr ? 3 : 2) * from.bytes()));
}

void copy(Gpu& gpu, const StridedCopy& what, const void* from, void* to) {
  const std::size_t alignment_bits =
      what.bytes | what.rows.from_pitch | what.rows.to_pitch | what.planes.from_pitch |
      what.planes.to_pitch | std::bit_cast<std::size_t>(from) | std::bit_cast<std::size_t>(to);
  const std::size_t unit = alignment_bits % 16 == 0 ? 16 : alignment_bits % 4 == 0 ? 4 : 2;
  const std::size_t bytes = what.bytes * what.rows.count * what.planes.count;
  const struct {
    const void *from, *to;
    std::uint32_t count, run, rows, from_row, to_row, from_plane, to_plane;
  } arguments{from,
              to,
              u32(bytes / unit),
              u32(what.bytes / unit),
              u32(what.rows.count),
              u32(what.rows.from_pitch / unit),
              u32(what.rows.to_pitch / unit),
              u32(what.planes.from_pitch / unit),
              u32(what.planes.to_pitch / unit)};
  gpu.launch({copy_comp, {u32(unit)}}, ceil_div(arguments.count, group_threads), arguments,
             memory_traffic(2 * bytes));
}

void blend(Gpu& gpu, const Blend& what) {
  const struct {
    const void *from, *to, *rows, *columns;
    std::uint32_t count, height, width, from_area, from_width, to_area, to_width, interpolates;
  } arguments{what.from,
              what.to,
              what.rows,
              what.columns,
              u32(what.size.size()),
              u32(what.size.extent.height),
              u32(what.size.extent.width),
              u32(what.from_plane.area()),
              u32(what.from_plane.width),
              u32(what.to_plane.area()),
              u32(what.to_plane.width),
              what.interpolates};
  gpu.launch({blend_comp}, ceil_div(arguments.count, group_threads), arguments,
             memory_traffic(3 * sizeof(float) * what.size.size()));
}

}  // namespace kernels::vulkan
