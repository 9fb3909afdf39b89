// Operations beside the convolutions, threaded, on any of oneDNN's usual layouts.
#pragma once

#include <cstddef>

#include "kernels/dtype.hpp"
#include "kernels/moves.hpp"

namespace kernels::cpu {

/// Activations laid out as [image][channels / block][height][width][block]. A block of 1 is NCHW, 8
/// and 16 are oneDNN's blocked layouts, and all the channels is NHWC. The arithmetic is fp32.
struct View {
  void* data = nullptr;
  Shape shape;
  std::int64_t block = 1;  ///< at most `max_channel_block`
  Dtype dtype = Dtype::fp32;

  [[nodiscard]] std::int64_t slabs() const { return shape.channels / block; }
  [[nodiscard]] std::size_t index(std::int64_t channel, std::int64_t pixel) const {
    return (channel / block * shape.extent.area() + pixel) * block + channel % block;
  }
  /// Only in fp32.
  [[nodiscard]] float& at(std::int64_t channel, std::int64_t pixel) const {
    return static_cast<float*>(data)[index(channel, pixel)];
  }
  [[nodiscard]] void* address(std::size_t index) const {
    return advance_bytes(data, index * size_of(dtype));
  }
  [[nodiscard]] View image(std::int64_t number) const {
    return {address(number * shape.one_image().size()), shape.one_image(), block, dtype};
  }
  [[nodiscard]] View with_data(void* other) const { return {other, shape, block, dtype}; }
};

inline constexpr std::int64_t max_channel_block = 1024;

void copy(const StridedCopy& what, const void* from, void* to);
void blend(const Blend& what);
/// At least one of the types is fp32, or they are the same.
void convert(const void* from, Dtype from_dtype, std::size_t count, void* to, Dtype to_dtype);

/// In these, `to` has the layout and type of `from`, and may be it.
void activate(const View& from, void* to, Activation activation);
void add(const View& from, const void* other, void* to);
/// With the norm's activation.
void rms_norm(const Norm& norm, const View& from, void* to);

/// A group norm of one image takes two steps. The first gives each channel's scale, and then each
/// one's shift, at the start of `scratch`.
void group_statistics(const Norm& norm, const View& from, void* scratch);
/// The same, from each channel's sum and sum of squares.
void statistics_from_moments(const Norm& norm, const double* moments, std::int64_t pixels,
                             float* statistics);
/// The second applies those, and the norm's activation.
void apply_statistics(const Norm& norm, const View& from, const float* statistics, void* to,
                      void* scratch);
std::size_t group_norm_scratch_bytes(const View& from);

/// Copies pixel (y, x) to (2y + row, 2x + column) of `to`, which is twice as high and as wide.
void interleave(const View& from, void* to, std::int64_t row, std::int64_t column);

/// Of one fp32 image. Blockwise, with a running softmax: no score matrix is stored. `to` has a
/// third of the channels of `from`.
void attention(const View& from, const View& to, void* scratch);
std::size_t attention_scratch_bytes(Shape result);

}  // namespace kernels::cpu
