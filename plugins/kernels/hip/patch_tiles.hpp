// How the patch kernel divides a product into tiles, and loads a tile's source into shared memory.
#pragma once

#include "kernels/hip/kernels.hpp"
#include "kernels/hip/strip.hpp"

namespace kernels::hip::patches {

using namespace gpu;

/// Filters are packed for a multiple of this many channels.
inline constexpr int max_chunk_channels = 32;
/// CDNA has half of RDNA's shared memory, and two blocks must fit in it.
inline constexpr int chunk_channels = wave_size == 64 ? 16 : max_chunk_channels;
inline constexpr int chunk_planes = chunk_channels / 8;

/// A product's division into tiles. For a 1x1 filter, the image is reshaped into rows of 16 pixels.
struct Tiles {
  /// Whether the pixel is inside the image. The coordinates must not be negative.
  [[nodiscard]] __device__ bool contains(int y, int x) const {
    return x < width && y * width + x < area;
  }

  [[nodiscard]] __device__ int chunks() const { return channels / chunk_channels; }

  int width;
  int area;  // The pixels in the image, whose last row may be short.
  int across;
  int count;
  int strips;
  int output_blocks;
  int phases;
  int channels;  // Rounded up to `max_chunk_channels`.
  int zero = 0;  // A zero that the compiler cannot fold. See `Strip::zero_after_load`.
};

/// The tile and outputs that a block computes. Blocks that read the same pixels are adjacent in the
/// grid, so that they share those pixels in the cache.
struct BlockPosition {
  __device__ explicit BlockPosition(const Tiles& tiles) : image(static_cast<int>(blockIdx.y)) {
    const auto number = static_cast<int>(blockIdx.x);
    output_block = number % tiles.output_blocks;
    part = number / tiles.output_blocks;
    phase = part % tiles.phases;
    top = part / tiles.phases / tiles.across * tile_side;
    left = part / tiles.phases % tiles.across * tile_side;
  }

  int image;
  int output_block;
  int part;  // Numbers the image's tiles, with each phase of a tile counted separately.
  int phase;
  int top;
  int left;
};

/// Loads one thread's share of each patch, in pieces. A piece is 8 channels of one pixel.
template <class T, int Taps, bool Normalises>
class PatchLoader {
  using Layout = PatchLayout<Taps>;
  static constexpr int patch_pixels = Layout::side * Layout::side;
  static constexpr int piece_pixels = block_threads / chunk_planes;

 public:
  using Piece = Packet<T, 8>;
  static constexpr int pieces = (patch_pixels + piece_pixels - 1) / piece_pixels;

  __device__ PatchLoader(const Product& p, const Tiles& tiles, const BlockPosition& block)
      : source_(static_cast<const T*>(p.source) +
                std::int64_t{block.image} * tiles.area * p.source_stride),
        norm_(Normalises ? p.norm + p.norm_stride * block.image : nullptr),
        stride_(static_cast<int>(p.source_stride)),
        channels_(static_cast<int>(p.channels)) {
#pragma unroll
    for (int piece = 0; piece < pieces; ++piece) {
      const int y = block.top + cell(piece) / Layout::side - Taps / 2 + block.phase / 2;
      const int x = block.left + cell(piece) % Layout::side - Taps / 2 + block.phase % 2;
      const bool inside = cell(piece) < patch_pixels && y >= 0 && x >= 0 && tiles.contains(y, x);
      pixels_[piece] = inside ? y * tiles.width + x : -1;
    }
  }

  /// Loads a piece, or a dummy if it is out of range. With a branch, the compiler could not count
  /// the loads in flight, and would wait for newer loads than it needs.
  [[nodiscard]] __device__ Piece fetch(int chunk, int piece) const {
    const int pixel = pixels_[piece] < 0 ? 0 : pixels_[piece];
    return load_streaming(source_ + nearest_channel(chunk) + std::int64_t{pixel} * stride_);
  }

  __device__ void fetch_norm(int chunk) {
    if (!Normalises) return;
    scale_ = load_eight(norm_ + nearest_channel(chunk));
    shift_ = load_eight(norm_ + channels_ + nearest_channel(chunk));
  }

  __device__ void store(int chunk, int piece, Piece values, Eight<T>* patch) const {
    if (piece + 1 == pieces && cell(piece) >= patch_pixels) return;
    if (Normalises) {
      float wide[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) wide[i] = fast_silu(values[i] * scale_.at[i] + shift_.at[i]);
      values = Piece::of(wide);
    }
    // Zero padding applies after the norm.
    const bool valid = pixels_[piece] >= 0 && channel(chunk) < channels_;
#pragma unroll
    for (std::uint32_t& word : values.words) word = valid ? word : 0;
    values.store(patch[thread_index() % chunk_planes * Layout::plane + cell(piece)].at);
  }

 private:
  __device__ static int cell(int piece) {
    return piece * piece_pixels + thread_index() / chunk_planes;
  }
  __device__ static int channel(int chunk) {
    return chunk * chunk_channels + thread_index() % chunk_planes * 8;
  }
  [[nodiscard]] __device__ int nearest_channel(int chunk) const {
    return channel(chunk) < channels_ ? channel(chunk) : 0;
  }

  const T* source_;
  const float* norm_;
  int stride_;
  int channels_;
  int pixels_[pieces];  // Each piece's pixel in the source, or -1 outside the image.
  Eight<float> scale_ = {};
  Eight<float> shift_ = {};
};

}  // namespace kernels::hip::patches
