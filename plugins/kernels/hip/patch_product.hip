// The patch kernel, for the decoders' convolutions: 1x1, 3x3 and folded, at stride 1, in 16 bits.
//
// A block computes a tile of 16x16 pixels by 32, 64 or 128 outputs, and walks the channels in
// chunks. The tile's patch (its source pixels and their halo) is read once into shared memory, and
// serves every tap. Patches are double-buffered: while the wavefronts multiply from one, the
// threads normalise and store the next. Filters are loaded straight into registers. They are packed
// as [output / 32][channel / 16][tap across][tap down], in the order of the matrix instruction, so
// each wavefront reads one contiguous stream.
//
// A GPU that waits for one load waits for all loads in flight. So each step starts by issuing all
// the loads that the next step needs, and issues none after that.
#include <algorithm>
#include <cmath>

#include "kernels/hip/patch_product.hpp"
#include "kernels/hip/patch_results.hpp"
#include "kernels/hip/typed.hpp"

namespace kernels::hip {
namespace {

using namespace patches;

Tiles tiles_of(const Product& p) {
  const std::int64_t area = p.extent.area();
  const Extent extent =
      p.down.taps == 1 ? Extent{blocks_for(area, tile_side), tile_side} : p.extent;
  const unsigned across = blocks_for(extent.width, tile_side);
  return {static_cast<int>(extent.width),
          static_cast<int>(area),
          static_cast<int>(across),
          static_cast<int>(across * blocks_for(extent.height, tile_side)),
          static_cast<int>(blocks_for(p.outputs, strip_outputs)),
          static_cast<int>(blocks_for(p.outputs, p.block.outputs)),
          p.folded ? 4 : 1,
          static_cast<int>(round_up(p.channels, max_chunk_channels))};
}

#ifdef DECODEBENCH_HAS_STRIPS

template <class T, int Taps, int Strips, bool Normalises>
__device__ void multiply_tile(const Product& p, const Tiles& tiles) {
  using WaveStrip = Strip<T, Taps, block_waves / Strips>;
  using Loader = PatchLoader<T, Taps, Normalises>;
  constexpr int plane = PatchLayout<Taps>::plane;
  // A step multiplies one column of taps over 16 channels. For a 1x1 filter it takes a whole chunk,
  // so that it lasts as long as a load.
  constexpr int columns = Taps == 1 ? chunk_channels / tile_side : 1;
  constexpr int steps = chunk_channels / tile_side * Taps / columns;
  constexpr int column_elements = Taps * tap_elements;
  // With a norm, the last step stores no piece, because it must load the next chunk's norm.
  constexpr auto step_of = [](int piece) {
    return piece * (Normalises ? steps - 1 : steps) / Loader::pieces;
  };
  __shared__ Eight<T> patches[2][chunk_planes * plane];

  const BlockPosition block(tiles);
  const int wave = wave_index();
  // A wavefront past the last output repeats the last strip's work, and stores nothing.
  const int strip_index = block.output_block * Strips + wave % Strips;
  const int stream =
      block.phase * tiles.strips + (strip_index < tiles.strips ? strip_index : tiles.strips - 1);
  const T* packed = static_cast<const T*>(p.packed) +
                    std::int64_t{stream} * tiles.chunks() * steps * columns * column_elements;
  Loader loader(p, tiles, block);
  WaveStrip strip(wave / Strips, thread_index() % wave_size);

  struct Fetched {
    typename WaveStrip::Filters filters[columns];
    // A step uses only the pieces that `step_of` gives it.
    typename Loader::Piece pieces[Loader::pieces];
  } next{};
  const auto fetch = [&](int chunk, int step) {
#pragma unroll
    for (int i = 0; i < columns; ++i) next.filters[i] = strip.load(packed + i * column_elements);
#pragma unroll
    for (int piece = 0; piece < Loader::pieces; ++piece) {
      if (step_of(piece) == step) next.pieces[piece] = loader.fetch(chunk + 1, piece);
    }
  };

  typename Loader::Piece first[Loader::pieces];
#pragma unroll
  for (int piece = 0; piece < Loader::pieces; ++piece) first[piece] = loader.fetch(0, piece);
  loader.fetch_norm(0);
  fetch(0, 0);
#pragma unroll
  for (int piece = 0; piece < Loader::pieces; ++piece)
    loader.store(0, piece, first[piece], patches[0]);
  loader.fetch_norm(1);
  prefetch_skip<T, Strips>(p, tiles, block);

  for (int chunk = 0; chunk < tiles.chunks(); ++chunk) {
    const bool more = chunk + 1 < tiles.chunks();
    // One barrier a chunk is enough: the buffer that is written next was last read before it.
    WaveStrip::fence_stores();
    shared_barrier();
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const Fetched now = next;
      strip.begin();
      const int zero = WaveStrip::zero_after_load(now.filters[0], tiles.zero);
      packed += zero + (more || step + 1 < steps ? columns * column_elements : 0);
      fetch(zero + chunk + (step + 1) / steps, (step + 1) % steps);
      if (step + 1 == steps) loader.fetch_norm(zero + chunk + 2);
#pragma unroll
      for (int i = 0; i < columns; ++i) {
        const int column = step * columns + i;
        strip.add(now.filters[i], patches[chunk % 2] + column / Taps * 2 * plane + column % Taps);
      }
      strip.commit();
#pragma unroll
      for (int piece = 0; piece < Loader::pieces; ++piece) {
        if (more && step_of(piece) == step)
          loader.store(chunk + 1, piece, now.pieces[piece], patches[(chunk + 1) % 2]);
      }
      strip.wait();
    }
  }
  // The patch buffer that the last chunk did not use is free to hold the moments.
  store_tile<T, Strips, !Normalises>(p, tiles, block, strip,
                                     reinterpret_cast<Moments*>(patches[tiles.chunks() % 2]));
}

/// Each thread packs one weight. Threads are numbered as [output][tap][channel].
template <class T>
__device__ void pack_weight(const Operand& from, int side, int outputs, int channels, T* to) {
  const std::int64_t index = global_thread_index();
  const auto channel = static_cast<int>(index % channels);
  const auto tap = static_cast<int>(index / channels % from.taps);
  const auto output = static_cast<int>(index / channels / from.taps);
  if (output >= outputs) return;
  const std::int64_t slice =
      std::int64_t{output / strip_outputs} * (channels / tile_side) + channel / tile_side;
  const bool valid = output < from.outputs && channel < from.channels;
  const std::int64_t source = output * from.output_stride + channel * from.channel_stride + tap;
  to[((slice * side + tap % side) * side + tap / side) * tap_elements +
     Strip<T, 1, 2>::packed_index(output % strip_outputs, channel % tile_side)] =
      narrow<T>(valid ? read_any(from.data, from.dtype, source) : 0);
}

constexpr bool has_strips = true;

#else

template <class T, int Taps, int Strips, bool Normalises>
__device__ void multiply_tile(const Product& /*p*/, const Tiles& /*tiles*/) {}

template <class T>
__device__ void pack_weight(const Operand& /*from*/, int /*side*/, int /*outputs*/,
                            int /*channels*/, T* /*to*/) {}

constexpr bool has_strips = false;

#endif

template <class T, int Taps, int Strips, bool Normalises>
__global__ void DECODEBENCH_LARGE_KERNEL(2) patch_kernel(Product p, Tiles tiles) {
  multiply_tile<T, Taps, Strips, Normalises>(p, tiles);
}

template <class T>
__global__ void pack_kernel(Operand from, int side, int outputs, int channels, T* to) {
  pack_weight(from, side, outputs, channels, to);
}

/// Reports the compiled features, since the host cannot tell which target's code the driver chose.
__global__ void probe_kernel(CardFeatures* answer, int multiprocessors) {
  if (thread_index() == 0) *answer = {has_strips, has_warpgroups, multiprocessors};
}

template <class T, int Strips>
void (*kernel_for(const Product& p))(Product, Tiles) {
  if (p.down.taps == 1) return patch_kernel<T, 1, Strips, false>;
  if (p.down.taps == 2) return patch_kernel<T, 2, Strips, false>;
  return p.norm != nullptr ? patch_kernel<T, 3, Strips, true> : patch_kernel<T, 3, Strips, false>;
}

template <class Work>
void dispatch_16_bit_type(Dtype dtype, const Work& work) {
  dtype == Dtype::fp16 ? work(Half{}) : work(Bf16{});
}

}  // namespace

CardFeatures probe_card(std::int32_t index, Stream stream) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, index), "describe the GPU");
  CardFeatures card;
  const Memory answer = allocate(sizeof card);
  launch(probe_kernel, 1, stream, static_cast<CardFeatures*>(answer.get()),
         properties.multiProcessorCount);
  download(&card, answer.get(), sizeof card);
  return card;
}

bool patch_kernel_supports(const Product& p, const CardFeatures& card) {
  const auto is_plain = [&](const FilterAxis& axis) {
    return axis.taps == p.down.taps && axis.padding == axis.taps / 2 && axis.stride == 1 &&
           axis.dilation == 1;
  };
  return card.has_patches && size_of(p.dtype) == 2 && p.groups == 1 &&
         p.outputs == padded_channels(p.outputs) &&
         (p.folded || p.down.taps == 1 || p.down.taps == 3) && is_plain(p.down) &&
         is_plain(p.across) && (p.out_extent.area() == 0 || p.out_extent == p.extent);
}

BlockShape choose_block(const Product& product, const CardFeatures& card) {
  const BlockShape requested = product.block;
  if (requested.outputs > 0 && !is_patch(requested)) return requested;
  if (!patch_kernel_supports(product, card)) return {};
  constexpr int widest = max_strips * strip_outputs;
  if (requested.outputs > 0) return {requested.pixels, std::min(requested.outputs, widest)};
  Product p = product;
  p.block = {256, widest};
  // A narrower block reuses each patch less, but leaves fewer multiprocessors idle.
  const auto blocks = [&] { return moment_parts(p) * tiles_of(p).output_blocks * p.images; };
  while (p.block.outputs > strip_outputs &&
         (2 * p.outputs <= p.block.outputs || 2 * blocks() <= card.multiprocessors)) {
    p.block.outputs /= 2;
  }
  return p.block;
}

std::int64_t patch_packed_elements(const Operand& operand) {
  return round_up(operand.outputs, strip_outputs) * operand.taps *
         round_up(operand.channels, max_chunk_channels);
}

void pack_for_patches(const Operand& operand, Dtype dtype, void* to, Stream stream) {
  dispatch_16_bit_type(dtype, [&]<class T>(T /*type*/) {
    launch(pack_kernel<T>, blocks_for(patch_packed_elements(operand)), stream, operand,
           static_cast<int>(std::lround(std::sqrt(operand.taps))),
           static_cast<int>(round_up(operand.outputs, strip_outputs)),
           static_cast<int>(round_up(operand.channels, max_chunk_channels)), static_cast<T*>(to));
  });
}

std::int64_t moment_parts(const Product& product) {
  const Tiles tiles = tiles_of(product);
  return std::int64_t{tiles.count} * tiles.phases;
}

void multiply_patches(const Product& product, Stream stream) {
  const Tiles tiles = tiles_of(product);
  const dim3 grid(moment_parts(product) * tiles.output_blocks, product.images);
  dispatch_16_bit_type(product.dtype, [&]<class T>(T /*type*/) {
    auto* const kernel = product.block.outputs == 128  ? kernel_for<T, max_strips>(product)
                         : product.block.outputs == 64 ? kernel_for<T, 2>(product)
                                                       : kernel_for<T, 1>(product);
    launch(kernel, grid, stream, product, tiles);
  });
}

}  // namespace kernels::hip
