// The multi-threaded CPU kernels other than convolutions. They accept oneDNN's usual layouts.
#pragma once

#include <cstddef>

#include "kernels/dtype.hpp"
#include "kernels/moves.hpp"

namespace kernels::cpu {

/// Activations laid out as [image][channels / block][height][width][block]. A block of 1 is NCHW, 8
/// and 16 are oneDNN's blocked layouts, and a block of all channels is NHWC. A slab is one block of
/// channels of one image. Kernels compute in fp32, whatever the stored type.
struct View {
  void* data = nullptr;
  Shape shape;
  std::int64_t block = 1;  ///< At most `max_channel_block`.
  Dtype dtype = Dtype::fp32;

  [[nodiscard]] std::int64_t slabs() const { return shape.channels / block; }
  [[nodiscard]] std::size_t index(std::int64_t channel, std::int64_t pixel) const {
    return (channel / block * shape.extent.area() + pixel) * block + channel % block;
  }
  /// The view must be fp32.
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
/// Converts between fp32 and a 16-bit type, or copies if the two types are the same.
void convert(const void* from, Dtype from_dtype, std::size_t count, void* to, Dtype to_dtype);

/// In the next three, `to` has the layout and type of `from`, and may be the same buffer.
void activate(const View& from, void* to, Activation activation);
void add(const View& from, const void* other, void* to);
/// Applies the RMS norm and then its activation.
void rms_norm(const Norm& norm, const View& from, void* to);

/// The first step of one image's group norm. Writes its statistics at the start of `scratch`: a
/// scale for each channel, followed by a shift for each channel.
void group_statistics(const Norm& norm, const View& from, void* scratch);
/// Computes the same statistics from each channel's sum and sum of squares.
void statistics_from_moments(const Norm& norm, const double* moments, std::int64_t pixels,
                             float* statistics);
/// The second step of a group norm: applies the statistics, and then the norm's activation.
void apply_statistics(const Norm& norm, const View& from, const float* statistics, void* to,
                      void* scratch);
std::size_t group_norm_scratch_bytes(const View& from);

/// Copies pixel (y, x) to (2y + row, 2x + column) of `to`, which is twice as high and as wide.
void interleave(const View& from, void* to, std::int64_t row, std::int64_t column);

/// Computes attention over one fp32 image, without storing the score matrix. The channels of `from`
/// are the queries, keys and values, so `to` has a third as many.
void attention(const View& from, const View& to, void* scratch);
std::size_t attention_scratch_bytes(Shape result);

}  // namespace kernels::cpu
