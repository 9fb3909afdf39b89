// The general kernel: any convolution, in any type, as an implicit GEMM. It computes
// result[pixel][output] as the sum of source * filter over the depth, which is all (tap, channel).
//
// A block computes 64 or 128 pixels by 32, 64 or 128 outputs, and walks the depth 32 at a time. Its
// threads gather source values into one of two shared buffers while the wavefronts multiply from
// the other. Each wavefront has 32 outputs, and reads their filters straight from global memory,
// where they are packed as [depth / 16][output / 16] tiles in the matrix instruction's own order.
#include "kernels/hip/matrix.hpp"
#include "kernels/hip/patch_product.hpp"
#include "kernels/hip/typed.hpp"

namespace kernels::hip {
namespace {

using namespace gpu;

constexpr int step_depth = 32;
constexpr int wave_outputs = 32;

int block_outputs_for(std::int64_t outputs, BlockShape block) {
  if (block.outputs > 0) return block.outputs;
  if (outputs <= 32) return 32;
  return outputs <= 64 ? 64 : 128;
}

template <class Work>
void dispatch_operand_type(Dtype dtype, const Work& work) {
  dtype == Dtype::int8 ? work(std::int8_t{}) : dispatch_type(dtype, work);
}

/// The size of packed fragments, padded so that the kernel's loop needs no bounds checks.
struct PackedSize {
  int outputs;
  int depth;
};

PackedSize packed_size(std::int64_t outputs, std::int64_t channels, std::int64_t taps,
                       BlockShape block) {
  return {static_cast<int>(round_up(outputs, block_outputs_for(outputs, block))),
          static_cast<int>(round_up(taps * padded_channels(channels), step_depth))};
}

template <class T>
__global__ void pack_kernel(Operand from, Packing packing, PackedSize size, int channels, T* to) {
  const std::int64_t index = global_thread_index();
  if (index >= std::int64_t{size.outputs} * size.depth) return;
  const auto output = static_cast<int>(index / size.depth);
  const auto k = static_cast<int>(index % size.depth);
  const int tap = k / channels;
  const int channel = k % channels;
  const bool valid = output < from.outputs && channel < from.channels && tap < from.taps;
  const std::int64_t source = output * from.output_stride + channel * from.channel_stride + tap;
  std::int64_t target = index;
  if (packing == Packing::oihw)
    target = (std::int64_t{output} * channels + channel) * from.taps + tap;
  if (packing == Packing::fragments) {
    const std::int64_t tile =
        std::int64_t{k / tile_side} * (size.outputs / tile_side) + output / tile_side;
    target = tile * tile_elements + Matrix<T>::packed_index(output % tile_side, k % tile_side);
  }
  to[target] = narrow<T>(valid ? read_any(from.data, from.dtype, source) : 0);
}

/// The image, and the group or folded phase, that a block works on.
struct BlockPart {
  __device__ explicit BlockPart(const Product& p) {
    const int parts = p.folded ? 4 : static_cast<int>(p.groups);
    number = static_cast<int>(blockIdx.z) % parts;
    image = static_cast<int>(blockIdx.z) / parts;
    phase = p.folded ? number : 0;
    group = p.folded ? 0 : number;
  }

  int number;
  int image;
  int phase;
  int group;
};

/// Gathers one thread's share of the implicit im2col matrix: 8 columns of a few rows in each step.
template <class T, int BlockPixels>
class Im2colLoader {
 public:
  /// This padding keeps rows 16-byte aligned, but makes them start in different banks.
  static constexpr int stride = step_depth + 16 / static_cast<int>(sizeof(T));

  __device__ Im2colLoader(const Product& p, const BlockPart& part)
      : source_(static_cast<const T*>(p.source) +
                part.image * p.extent.height * p.extent.width * p.source_stride +
                part.group * p.channels),
        source_stride_(p.source_stride),
        height_(static_cast<int>(p.extent.height)),
        width_(static_cast<int>(p.extent.width)),
        channels_(static_cast<int>(p.channels)),
        step_down_(p.down.dilation),
        step_across_(p.across.dilation),
        span_down_(p.down.taps * p.down.dilation),
        span_across_(p.across.taps * p.across.dilation),
        channel_(thread_index() % 4 * 8) {
    const auto out_width = static_cast<int>(p.out_extent.width);
#pragma unroll
    for (int i = 0; i < gathers; ++i) {
      const int pixel = static_cast<int>(blockIdx.x) * BlockPixels + row(i);
      // Pixels past the last lie below the image or on its edge. Their results are never stored.
      top_[i] = pixel / out_width * p.down.stride - p.down.padding + part.phase / 2;
      left_[i] = pixel % out_width * p.across.stride - p.across.padding + part.phase % 2;
    }
  }

  /// Reads the next step's values into registers.
  __device__ void fetch() {
    while (channel_ >= channels_) {
      channel_ -= channels_;
      across_ += step_across_;
      if (across_ == span_across_) across_ = 0, down_ += step_down_;
    }
#pragma unroll
    for (int i = 0; i < gathers; ++i) {
      const int y = top_[i] + down_;
      const int x = left_[i] + across_;
      loaded_[i] = {};
      if (down_ < span_down_ && y >= 0 && y < height_ && x >= 0 && x < width_) {
        loaded_[i] = load_eight(source_ + (y * width_ + x) * source_stride_ + channel_);
      }
    }
    channel_ += step_depth;
  }

  __device__ void store(T* shared) const {
#pragma unroll
    for (int i = 0; i < gathers; ++i) {
      store_eight(shared + row(i) * stride + thread_index() % 4 * 8, loaded_[i]);
    }
  }

 private:
  // The loads of 8 values that each thread makes in a step.
  static constexpr int gathers = BlockPixels * step_depth / 8 / block_threads;

  __device__ static int row(int i) { return i * (block_threads / 4) + thread_index() / 4; }

  const T* source_;
  std::int64_t source_stride_;
  int height_;
  int width_;
  int channels_;
  int step_down_;
  int step_across_;
  int span_down_;
  int span_across_;
  int channel_;
  int down_ = 0;
  int across_ = 0;
  int top_[gathers];
  int left_[gathers];
  Eight<T> loaded_[gathers];
};

template <class T>
__device__ void store_result(const Product& p, const BlockPart& part, int pixel, int output,
                             float sum) {
  const auto width = static_cast<int>(p.out_extent.width);
  if (pixel >= p.out_extent.height * width || output >= p.outputs) return;
  const std::int64_t before = part.image * p.out_extent.height * width;
  std::int64_t offset = before + pixel;
  if (p.folded) {
    offset = 4 * before + (std::int64_t{2} * (pixel / width) + part.phase / 2) * 2 * width +
             std::int64_t{2} * (pixel % width) + part.phase % 2;
  }
  const std::int64_t channel = part.group * p.outputs + output;
  offset = offset * p.groups * p.outputs + channel;
  float value = sum * p.scale;
  if (p.bias != nullptr) value += p.bias[channel];
  if (p.skip != nullptr) {
    value += p.fp32_result ? static_cast<const float*>(p.skip)[offset]
                           : static_cast<float>(widen(static_cast<const T*>(p.skip)[offset]));
  }
  if (p.relu && value < 0) value = 0;
  if (p.fp32_result) {
    static_cast<float*>(p.result)[offset] = value;
  } else {
    static_cast<T*>(p.result)[offset] = narrow<T>(value);
  }
}

template <class T, int BlockPixels, int BlockOutputs>
__global__ void DECODEBENCH_LARGE_KERNEL(sizeof(T) == 4 ? 1 : 2)
    product_kernel(Product p, PackedSize size) {
  using M = Matrix<T>;
  constexpr int stride = Im2colLoader<T, BlockPixels>::stride;
  constexpr int waves_across = BlockOutputs / wave_outputs;
  constexpr int tiles_down = BlockPixels / (block_waves / waves_across) / tile_side;
  constexpr int tiles_across = wave_outputs / tile_side;
  __shared__ Eight<T> storage[2][BlockPixels * stride / 8];

  const BlockPart part(p);
  const int lane = thread_index() % wave_size;
  const int wave = wave_index();
  const int first_row = wave / waves_across * tiles_down * tile_side;
  const int first_output =
      static_cast<int>(blockIdx.y) * BlockOutputs + wave % waves_across * wave_outputs;
  const T* filters = static_cast<const T*>(p.packed) +
                     std::int64_t{part.number} * size.outputs * size.depth +
                     first_output * tile_side;

  Accumulator<T> sums[tiles_down][tiles_across] = {};
  Im2colLoader<T, BlockPixels> loader(p, part);
  loader.fetch();
  const int steps = size.depth / step_depth;
  for (int step = 0; step < steps; ++step) {
    // One barrier a step is enough: this buffer was last read before the previous barrier.
    T* const shared = reinterpret_cast<T*>(storage[step % 2]);
    loader.store(shared);
    shared_barrier();
    if (step + 1 < steps) loader.fetch();
#pragma unroll
    for (int k = 0; k < step_depth; k += tile_side) {
      typename M::B b[tiles_across];
#pragma unroll
      for (int j = 0; j < tiles_across; ++j) b[j] = M::load_b(filters + j * tile_elements, lane);
      filters += size.outputs * tile_side;
#pragma unroll
      for (int i = 0; i < tiles_down; ++i) {
        const auto a = M::load_a(shared + (first_row + i * tile_side) * stride + k, stride, lane);
#pragma unroll
        for (int j = 0; j < tiles_across; ++j) M::multiply(a, b[j], sums[i][j]);
      }
    }
  }

  const int first_pixel = static_cast<int>(blockIdx.x) * BlockPixels + first_row;
#pragma unroll
  for (int i = 0; i < tiles_down; ++i) {
#pragma unroll
    for (int j = 0; j < tiles_across; ++j) {
#pragma unroll
      for (int v = 0; v < lane_sums; ++v) {
        store_result<T>(p, part, first_pixel + i * tile_side + M::row(lane, v),
                        first_output + j * tile_side + M::column(lane, v),
                        static_cast<float>(sums[i][j][v]));
      }
    }
  }
}

bool is_for_patches(const Operand& operand, Packing packing) {
  return packing == Packing::fragments && is_patch(operand.block);
}

PackedSize size_for(const Operand& operand, Packing packing) {
  if (packing == Packing::fragments) {
    return packed_size(padded_channels(operand.outputs), operand.channels, operand.taps,
                       operand.block);
  }
  return {static_cast<int>(padded_channels(operand.outputs)),
          static_cast<int>(operand.taps * padded_channels(operand.channels))};
}

}  // namespace

std::int64_t packed_elements(const Operand& operand, Packing packing) {
  if (is_for_patches(operand, packing)) return patch_packed_elements(operand);
  const PackedSize size = size_for(operand, packing);
  return std::int64_t{size.outputs} * size.depth;
}

void pack(const Operand& operand, Packing packing, Dtype dtype, void* to, Stream stream) {
  if (is_for_patches(operand, packing)) return pack_for_patches(operand, dtype, to, stream);
  dispatch_operand_type(dtype, [&]<class T>(T /*type*/) {
    launch(pack_kernel<T>, blocks_for(packed_elements(operand, packing)), stream, operand, packing,
           size_for(operand, packing), static_cast<int>(padded_channels(operand.channels)),
           static_cast<T*>(to));
  });
}

void multiply(const Product& product, Stream stream) {
  if (is_patch(product.block)) return multiply_patches(product, stream);
  Product p = product;
  if (p.out_extent.area() == 0) p.out_extent = p.extent;
  const PackedSize size =
      packed_size(p.outputs, p.channels, std::int64_t{p.down.taps} * p.across.taps, p.block);
  const int outputs = block_outputs_for(p.outputs, p.block);
  const dim3 grid(blocks_for(p.out_extent.area(), p.block.pixels), size.outputs / outputs,
                  p.images * (p.folded ? 4 : p.groups));
  dispatch_operand_type(p.dtype, [&]<class T>(T /*type*/) {
    auto* const kernel = p.block.pixels == 64 ? product_kernel<T, 64, 128>
                         : outputs == 128     ? product_kernel<T, 128, 128>
                         : outputs == 64      ? product_kernel<T, 128, 64>
                                              : product_kernel<T, 128, 32>;
    launch(kernel, grid, stream, p, size);
  });
}

}  // namespace kernels::hip
