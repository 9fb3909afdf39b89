// The convolutions that decoders are made of: 1x1, 3x3 and folded, at stride 1, in 16 bits.
//
// A block takes a tile of 16x16 pixels by 32, 64 or 128 outputs, and walks the channels in chunks
// of 32. The tile's patch, halo included, is read once into shared memory and serves every tap.
// While the wavefronts multiply from one patch, the threads normalise and store the next. Filters
// go straight to registers. They are packed as [output / 32][channel / 16][tap across][tap down],
// in the order of the matrix instruction, so each wavefront reads one stream.
//
// A GPU that waits for one load waits for the others too. So each step begins by asking for all
// that the next one needs, and asks for nothing after that.
#include <algorithm>
#include <cmath>

#include "hip/strip.hpp"
#include "vae/hip/patch_product.hpp"
#include "vae/hip/typed.hpp"

namespace vae::hip {
namespace {

using namespace gpu;

constexpr int chunk_channels = 32;

/// A product as the kernel sees it. With a single tap, rows are 16 pixels long whatever the
/// picture.
struct Tiles {
  /// Of a place that is not negative.
  [[nodiscard]] __device__ bool holds(int y, int x) const {
    return x < width && y * width + x < area;
  }

  int width;
  int area;  // the last row may be short
  int across;
  int count;
  int strips;
  int output_blocks;
  int phases;
  int chunks;
  int zero = 0;  // which the compiler cannot know
};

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
          static_cast<int>(blocks_for(p.channels, chunk_channels))};
}

#ifdef DECODEBENCH_HAS_STRIPS

constexpr int chunk_planes = chunk_channels / 8;

/// Blocks that read the same pixels are neighbours in the grid, so that they meet in the cache.
struct Work {
  __device__ explicit Work(const Tiles& tiles) : image(static_cast<int>(blockIdx.y)) {
    const auto number = static_cast<int>(blockIdx.x);
    output_block = number % tiles.output_blocks;
    part = number / tiles.output_blocks;
    phase = part % tiles.phases;
    top = part / tiles.phases / tiles.across * tile_side;
    left = part / tiles.phases % tiles.across * tile_side;
  }

  int image;
  int output_block;
  int part;  // of the picture: a phase of a tile
  int phase;
  int top;
  int left;
};

/// One thread's share of each patch: the same 8 channels of a few pixels, which are its pieces.
template <class T, int Taps, bool Normalises>
class Stager {
  using Layout = PatchLayout<Taps>;
  static constexpr int patch_pixels = Layout::side * Layout::side;
  static constexpr int piece_pixels = block_threads / chunk_planes;

 public:
  using Piece = Run<T, 8>;
  static constexpr int pieces = (patch_pixels + piece_pixels - 1) / piece_pixels;

  __device__ Stager(const Product& p, const Tiles& tiles, const Work& work)
      : source_(static_cast<const T*>(p.source) +
                std::int64_t{work.image} * tiles.area * p.source_stride),
        norm_(Normalises ? p.norm + p.norm_stride * work.image : nullptr),
        stride_(static_cast<int>(p.source_stride)),
        channels_(static_cast<int>(p.channels)) {
#pragma unroll
    for (int piece = 0; piece < pieces; ++piece) {
      const int y = work.top + cell(piece) / Layout::side - Taps / 2 + work.phase / 2;
      const int x = work.left + cell(piece) % Layout::side - Taps / 2 + work.phase % 2;
      const bool inside = cell(piece) < patch_pixels && y >= 0 && x >= 0 && tiles.holds(y, x);
      pixels_[piece] = inside ? y * tiles.width + x : -1;
    }
  }

  [[nodiscard]] __device__ Piece fetch(int chunk, int piece) const {
    if (!is_real(chunk, piece)) return {};
    return load_streaming(source_ + channel(chunk) + std::int64_t{pixels_[piece]} * stride_);
  }

  __device__ void fetch_norm(int chunk) {
    if (!Normalises || channel(chunk) >= channels_) return;
    scale_ = load_eight(norm_ + channel(chunk));
    shift_ = load_eight(norm_ + channels_ + channel(chunk));
  }

  __device__ void store(int chunk, int piece, Piece values, Eight<T>* patch) const {
    if (piece + 1 == pieces && cell(piece) >= patch_pixels) return;
    // The padding is of the normalised picture, so it stays zero.
    if (Normalises && is_real(chunk, piece)) {
      float wide[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) wide[i] = quick_silu(values[i] * scale_.at[i] + shift_.at[i]);
      values = Piece::of(wide);
    }
    values.store(patch[thread_number() % chunk_planes * Layout::plane + cell(piece)].at);
  }

 private:
  __device__ static int cell(int piece) {
    return piece * piece_pixels + thread_number() / chunk_planes;
  }
  __device__ static int channel(int chunk) {
    return chunk * chunk_channels + thread_number() % chunk_planes * 8;
  }
  [[nodiscard]] __device__ bool is_real(int chunk, int piece) const {
    return pixels_[piece] >= 0 && channel(chunk) < channels_;
  }

  const T* source_;
  const float* norm_;
  int stride_;
  int channels_;
  int pixels_[pieces];  // in the source; -1 outside it
  Eight<float> scale_ = {};
  Eight<float> shift_ = {};
};

/// Where a tile's pixels lie in the result, in elements.
struct Target {
  __device__ Target(const Product& p, const Tiles& tiles, const Work& work)
      : across((p.folded ? 2 : 1) * static_cast<int>(p.outputs)),
        down(std::int64_t{p.folded ? 2 : 1} * tiles.width * across),
        corner((std::int64_t{work.image} * tiles.area * tiles.phases +
                std::int64_t{work.phase / 2} * 2 * tiles.width + work.phase % 2) *
                   p.outputs +
               work.top * down + std::int64_t{work.left} * across) {}

  [[nodiscard]] __device__ std::int64_t at(int y, int x) const {
    return corner + y * down + std::int64_t{x} * across;
  }

  int across;
  std::int64_t down;
  std::int64_t corner;
};

/// One band of a lane's sums, on its way out. Each stage is a pass over them all, so that the
/// product's flags are tested once and not for every value.
template <class Strip>
class Band {
 public:
  __device__ Band(Strip& strip, int band, const Tiles& tiles, const Work& work, Target target)
      : strip_(strip), band_(band), target_(target) {
    if (tiles.holds(work.top + tile_side - 1, work.left + tile_side - 1)) return;
    inside_ = 0;
#pragma unroll
    for (int pixel = 0; pixel < Strip::pixels; ++pixel) {
      if (tiles.holds(work.top + strip.row(pixel), work.left + strip.column(pixel)))
        inside_ |= 1U << static_cast<unsigned>(pixel);
    }
  }

  /// Calls visit(sum, pixel, i) for each.
  template <class Visit>
  __device__ void each(const Visit& visit) {
#pragma unroll
    for (int n = 0; n < Strip::pixels * Strip::run; ++n)
      visit(strip_.sum(band_, n / Strip::run, n % Strip::run), n / Strip::run, n % Strip::run);
  }

  template <class Value>
  __device__ void add(const Value* skip) {
    using Values = Run<Value, Strip::run>;
    constexpr int together =
        Strip::pixels * sizeof(Values) > 256 ? Strip::pixels / 2 : Strip::pixels;
    auto address = walk(skip);
#pragma unroll
    for (int first = 0; first < Strip::pixels; first += together) {
      Values loaded[together];
#pragma unroll
      for (int n = 0; n < together; ++n) {
        const Value* const from = address(first + n);
        loaded[n] = is_inside(first + n) ? Values::load(from) : Values{};
      }
      each([&](float& sum, int pixel, int i) {
        if (pixel >= first && pixel < first + together) sum += loaded[pixel - first][i];
      });
    }
  }

  template <class Value>
  __device__ void store(Value* result) {
    auto address = walk(result);
#pragma unroll
    for (int pixel = 0; pixel < Strip::pixels; ++pixel) {
      float values[Strip::run];
#pragma unroll
      for (int i = 0; i < Strip::run; ++i) values[i] = strip_.sum(band_, pixel, i);
      const auto narrowed = Run<Value, Strip::run>::of(values);
      Value* const to = address(pixel);
      if (is_inside(pixel)) narrowed.store(to);
    }
  }

  /// Every lane of the wavefront must call this. It fills `to` by the strip's outputs.
  __device__ void gather(Moments* to) {
    if (inside_ != all) each([&](float& sum, int pixel, int) { sum = is_inside(pixel) ? sum : 0; });
    Moments own[Strip::run] = {};
    each([&](float sum, int, int i) { own[i] = {own[i].sum + sum, own[i].squares + sum * sum}; });
#pragma unroll
    for (int i = 0; i < Strip::run; ++i) {
#pragma unroll
      for (int mask = 1; mask < Strip::sharing; mask *= 2) {
        own[i] = {own[i].sum + shuffle_xor(own[i].sum, mask),
                  own[i].squares + shuffle_xor(own[i].squares, mask)};
      }
      if (thread_number() % Strip::sharing == 0) to[strip_.output(band_) + i] = own[i];
    }
  }

 private:
  static constexpr unsigned all = ~0U;

  [[nodiscard]] __device__ bool is_inside(int pixel) const {
    return (inside_ >> static_cast<unsigned>(pixel) & 1U) != 0;
  }
  /// Gives each pixel's address, when it is asked for them all in turn.
  template <class Value>
  __device__ auto walk(Value* tensor) const {
    return [this, row = tensor + target_.at(strip_.row(0), strip_.column(0))](int pixel) mutable {
      if (pixel > 0 && Strip::right(pixel) == 0) row += target_.down;
      return row + Strip::right(pixel) * target_.across;
    };
  }

  Strip& strip_;
  int band_;
  Target target_;
  unsigned inside_ = all;  // a bit for each pixel
};

template <class T, int Strips, class Strip>
__device__ void store_tile(const Product& p, const Tiles& tiles, const Work& work, Strip& strip) {
  constexpr int block_outputs = Strips * strip_outputs;
  __shared__ Moments shared[block_threads];  // [part of the tile][output]
  const int wave = thread_number() / wave_size;
  const int first = work.output_block * block_outputs;
#pragma unroll
  for (int number = 0; number < Strip::bands; ++number) {
    Band band(strip, number, tiles, work, Target(p, tiles, work));
    const int output = first + wave % Strips * strip_outputs + strip.output(number);
    const auto finish = [&]<class Value>(Value* result) {
      using Biases = Run<float, Strip::run>;
      const Biases bias = p.bias != nullptr ? Biases::load(p.bias + output) : Biases{};
      band.each([&](float& sum, int, int i) { sum = sum * p.scale + bias[i]; });
      if (p.skip != nullptr) band.add(static_cast<const Value*>(p.skip) + output);
      if (p.relu) band.each([](float& sum, int, int) { sum = sum < 0 ? 0 : sum; });
      band.store(result + output);
    };
    if (output < p.outputs)
      p.fp32_result ? finish(static_cast<float*>(p.result)) : finish(static_cast<T*>(p.result));
    if (p.moments != nullptr) band.gather(shared + wave * strip_outputs);
  }
  if (p.moments == nullptr) return;
  barrier();
  if (thread_number() >= block_outputs || first + thread_number() >= p.outputs) return;
  Moments total{};
  for (int i = thread_number(); i < block_threads; i += block_outputs)
    total = {total.sum + shared[i].sum, total.squares + shared[i].squares};
  p.moments[(work.image * p.outputs + first + thread_number()) * tiles.count * tiles.phases +
            work.part] = total;
}

/// Each thread brings one pixel of the tile's skip into the cache.
template <class T, int Strips>
__device__ void prefetch_skip(const Product& p, const Tiles& tiles, const Work& work) {
  const int y = thread_number() / tile_side;
  const int x = thread_number() % tile_side;
  if (p.skip == nullptr || p.fp32_result || !tiles.holds(work.top + y, work.left + x)) return;
  const T* const pixel = static_cast<const T*>(p.skip) + Target(p, tiles, work).at(y, x);
#pragma unroll
  for (int strip = 0; strip < Strips; strip += 2) {
    const int output = (work.output_block * Strips + strip) * strip_outputs;
    if (output < p.outputs) prefetch(pixel + output);
  }
}

template <class T, int Taps, int Strips, bool Normalises>
__device__ void multiply_tile(const Product& p, const Tiles& tiles) {
  using Own = Strip<T, Taps, block_threads / wave_size / Strips>;
  using Staging = Stager<T, Taps, Normalises>;
  constexpr int plane = PatchLayout<Taps>::plane;
  // A step takes a column of taps over 16 channels. Of single taps it takes two, to last as long as
  // a load does.
  constexpr int columns = Taps == 1 ? 2 : 1;
  constexpr int steps = chunk_channels / tile_side * Taps / columns;
  constexpr int column_elements = Taps * tap_elements;
  // The last step has no piece to store, where it must fetch the next norm.
  constexpr auto step_of = [](int piece) {
    return piece * (Normalises ? steps - 1 : steps) / Staging::pieces;
  };
  __shared__ Eight<T> patches[2][chunk_planes * plane];

  const Work work(tiles);
  const int wave = thread_number() / wave_size;
  // A wavefront past the last output repeats the last strip's work, and stores nothing.
  const int own = work.output_block * Strips + wave % Strips;
  const int stream = work.phase * tiles.strips + (own < tiles.strips ? own : tiles.strips - 1);
  const T* packed = static_cast<const T*>(p.packed) +
                    std::int64_t{stream} * tiles.chunks * steps * columns * column_elements;
  Staging stager(p, tiles, work);
  Own strip(wave / Strips, thread_number() % wave_size);

  struct Fetched {
    typename Own::Filters filters[columns];
    typename Staging::Piece pieces[Staging::pieces];  // only the step's own are used
  } next{};
  const auto fetch = [&](int chunk, int step) {
#pragma unroll
    for (int i = 0; i < columns; ++i) next.filters[i] = strip.load(packed + i * column_elements);
#pragma unroll
    for (int piece = 0; piece < Staging::pieces; ++piece) {
      if (step_of(piece) == step) next.pieces[piece] = stager.fetch(chunk + 1, piece);
    }
  };

  typename Staging::Piece first[Staging::pieces];
#pragma unroll
  for (int piece = 0; piece < Staging::pieces; ++piece) first[piece] = stager.fetch(0, piece);
  stager.fetch_norm(0);
  fetch(0, 0);
#pragma unroll
  for (int piece = 0; piece < Staging::pieces; ++piece)
    stager.store(0, piece, first[piece], patches[0]);
  stager.fetch_norm(1);
  prefetch_skip<T, Strips>(p, tiles, work);

  for (int chunk = 0; chunk < tiles.chunks; ++chunk) {
    const bool more = chunk + 1 < tiles.chunks;
    // One barrier a chunk is enough: the patch that is stored next was last read before it.
    Own::publish();
    barrier();
#pragma unroll
    for (int step = 0; step < steps; ++step) {
      const Fetched now = next;
      strip.begin();
      const int zero = Own::once_loaded(now.filters[0], tiles.zero);
      packed += zero + (more || step + 1 < steps ? columns * column_elements : 0);
      fetch(zero + chunk + (step + 1) / steps, (step + 1) % steps);
      if (step + 1 == steps) stager.fetch_norm(zero + chunk + 2);
#pragma unroll
      for (int i = 0; i < columns; ++i) {
        const int column = step * columns + i;
        strip.add(now.filters[i], patches[chunk % 2] + column / Taps * 2 * plane + column % Taps);
      }
      strip.commit();
#pragma unroll
      for (int piece = 0; piece < Staging::pieces; ++piece) {
        if (more && step_of(piece) == step)
          stager.store(chunk + 1, piece, now.pieces[piece], patches[(chunk + 1) % 2]);
      }
      strip.wait();
    }
  }
  store_tile<T, Strips>(p, tiles, work, strip);
}

/// One thread for each weight, in the order [output][tap][channel].
template <class T>
__device__ void pack_weight(const Operand& from, int side, int outputs, int channels, T* to) {
  const std::int64_t index = global_number();
  const auto channel = static_cast<int>(index % channels);
  const auto tap = static_cast<int>(index / channels % from.taps);
  const auto output = static_cast<int>(index / channels / from.taps);
  if (output >= outputs) return;
  const std::int64_t slice =
      std::int64_t{output / strip_outputs} * (channels / tile_side) + channel / tile_side;
  const bool real = output < from.outputs && channel < from.channels;
  const std::int64_t source = output * from.output_stride + channel * from.channel_stride + tap;
  to[((slice * side + tap % side) * side + tap / side) * tap_elements +
     Strip<T, 1, 2>::packed_index(output % strip_outputs, channel % tile_side)] =
      narrow<T>(real ? read_any(from.data, from.dtype, source) : 0);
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
__global__ void __launch_bounds__(block_threads) patch_kernel(Product p, Tiles tiles) {
  multiply_tile<T, Taps, Strips, Normalises>(p, tiles);
}

template <class T>
__global__ void pack_kernel(Operand from, int side, int outputs, int channels, T* to) {
  pack_weight(from, side, outputs, channels, to);
}

/// The host cannot tell which target's code the driver has chosen, so it asks.
__global__ void probe_kernel(bool* answer) {
  if (thread_number() == 0) *answer = has_strips;
}

template <class T, int Strips>
void (*kernel_for(const Product& p))(Product, Tiles) {
  if (p.down.taps == 1) return patch_kernel<T, 1, Strips, false>;
  if (p.down.taps == 2) return patch_kernel<T, 2, Strips, false>;
  return p.norm != nullptr ? patch_kernel<T, 3, Strips, true> : patch_kernel<T, 3, Strips, false>;
}

template <class Work>
void with_narrow_type(Dtype dtype, const Work& work) {
  dtype == Dtype::fp16 ? work(Half{}) : work(Bf16{});
}

}  // namespace

Card probe_card(std::int32_t index, Stream stream) {
  hipDeviceProp_t properties{};
  check(hipGetDeviceProperties(&properties, index), "describe the GPU");
  Card card{.multiprocessors = properties.multiProcessorCount};
  const Memory answer = allocate(sizeof(bool));
  launch(probe_kernel, 1, stream, static_cast<bool*>(answer.get()));
  check_launches();
  download(&card.has_patches, answer.get(), sizeof(bool));
  return card;
}

bool suits_patches(const Product& p, const Card& card) {
  const auto is_plain = [&](const Slide& slide) {
    return slide.taps == p.down.taps && slide.padding == slide.taps / 2 && slide.stride == 1 &&
           slide.dilation == 1;
  };
  return card.has_patches && size_of(p.dtype) == 2 && p.groups == 1 &&
         p.outputs == padded(p.outputs) && (p.folded || p.down.taps == 1 || p.down.taps == 3) &&
         is_plain(p.down) && is_plain(p.across) && (p.places.area() == 0 || p.places == p.extent);
}

BlockShape choose_block(const Product& product, const Card& card) {
  const BlockShape asked = product.block;
  if (asked.outputs > 0 && !asked.is_patch()) return asked;
  if (!suits_patches(product, card)) return {};
  constexpr int widest = most_strips * strip_outputs;
  if (asked.outputs > 0) return {asked.pixels, std::min(asked.outputs, widest)};
  Product p = product;
  p.block = {256, widest};
  // A narrower block does less with each patch, but leaves fewer multiprocessors idle.
  const auto blocks = [&] { return moment_parts(p) * tiles_of(p).output_blocks * p.images; };
  while (p.block.outputs > strip_outputs &&
         (2 * p.outputs <= p.block.outputs || 2 * blocks() <= card.multiprocessors)) {
    p.block.outputs /= 2;
  }
  return p.block;
}

std::int64_t patch_packed_elements(const Operand& operand) {
  return round_up(operand.outputs, strip_outputs) * operand.taps *
         round_up(operand.channels, chunk_channels);
}

void pack_for_patches(const Operand& operand, Dtype dtype, void* to, Stream stream) {
  with_narrow_type(dtype, [&]<class T>(T /*type*/) {
    launch(pack_kernel<T>, blocks_for(patch_packed_elements(operand)), stream, operand,
           static_cast<int>(std::lround(std::sqrt(operand.taps))),
           static_cast<int>(round_up(operand.outputs, strip_outputs)),
           static_cast<int>(round_up(operand.channels, chunk_channels)), static_cast<T*>(to));
  });
}

std::int64_t moment_parts(const Product& product) {
  const Tiles tiles = tiles_of(product);
  return std::int64_t{tiles.count} * tiles.phases;
}

void multiply_patches(const Product& product, Stream stream) {
  const Tiles tiles = tiles_of(product);
  const dim3 grid(moment_parts(product) * tiles.output_blocks, product.images);
  with_narrow_type(product.dtype, [&]<class T>(T /*type*/) {
    auto* const kernel = product.block.outputs == 128  ? kernel_for<T, most_strips>(product)
                         : product.block.outputs == 64 ? kernel_for<T, 2>(product)
                                                       : kernel_for<T, 1>(product);
    launch(kernel, grid, stream, product, tiles);
  });
}

}  // namespace vae::hip
