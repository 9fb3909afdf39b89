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
              word(from.shape.channels),
              word(to.shape.channels),
              word(extent.area()),
              word(extent.width),
              word(extent.width / from.shape.extent.width)};
  gpu.launch(
      {convert_comp, {word(from.dtype), from.channels_last, word(to.dtype), to.channels_last}},
      to.shape.images * divided_up(extent.area(), 32), arguments,
      moving(from.bytes() + to.bytes()));
  if (from.channels_last != to.channels_last)
    gpu.reordered_bytes += static_cast<double>(from.bytes() + to.bytes());
}

void pointwise(Gpu& gpu, const Tensor& from, const NormStatistics& how, const void* skip,
               void* to) {
  const std::uint32_t octets = word(from.shape.size() / 8);
  const struct {
    const void *from, *to, *skip, *norm;
    std::uint32_t norm_stride, channels, area, octets, activation;
  } arguments{from.data,
              to,
              skip,
              how.statistics,
              word(how.stride / sizeof(float)),
              word(from.shape.channels),
              word(from.shape.extent.area()),
              octets,
              word(how.activation)};
  gpu.launch({pointwise_comp, {word(from.dtype), from.channels_last}},
             divided_up(octets, group_threads), arguments,
             moving((skip != nullptr ? 3 : 2) * from.bytes()));
}

void copy(Gpu& gpu, const StridedCopy& what, const void* from, void* to) {
  const std::size_t all = what.bytes | what.rows.from_pitch | what.rows.to_pitch |
                          what.planes.from_pitch | what.planes.to_pitch |
                          std::bit_cast<std::size_t>(from) | std::bit_cast<std::size_t>(to);
  const std::size_t unit = all % 16 == 0 ? 16 : all % 4 == 0 ? 4 : 2;
  const std::size_t bytes = what.bytes * what.rows.count * what.planes.count;
  const struct {
    const void *from, *to;
    std::uint32_t count, run, rows, from_row, to_row, from_plane, to_plane;
  } arguments{from,
              to,
              word(bytes / unit),
              word(what.bytes / unit),
              word(what.rows.count),
              word(what.rows.from_pitch / unit),
              word(what.rows.to_pitch / unit),
              word(what.planes.from_pitch / unit),
              word(what.planes.to_pitch / unit)};
  gpu.launch({copy_comp, {word(unit)}}, divided_up(arguments.count, group_threads), arguments,
             moving(2 * bytes));
}

void blend(Gpu& gpu, const Blend& what) {
  const struct {
    const void *from, *to, *rows, *columns;
    std::uint32_t count, height, width, from_area, from_width, to_area, to_width, mixes;
  } arguments{what.from,
              what.to,
              what.rows,
              what.columns,
              word(what.size.size()),
              word(what.size.extent.height),
              word(what.size.extent.width),
              word(what.from_plane.area()),
              word(what.from_plane.width),
              word(what.to_plane.area()),
              word(what.to_plane.width),
              what.mixes};
  gpu.launch({blend_comp}, divided_up(arguments.count, group_threads), arguments,
             moving(3 * sizeof(float) * what.size.size()));
}

}  // namespace kernels::vulkan
