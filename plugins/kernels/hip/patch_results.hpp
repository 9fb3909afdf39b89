// How the patch kernel's sums become results, and moments for the next norm.
#pragma once

#include "kernels/hip/patch_tiles.hpp"

namespace kernels::hip::patches {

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

/// One band of a lane's sums, on its way out. Each stage is a loop over them all, so that the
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
    if (p.moments != nullptr) band.gather(shared + std::ptrdiff_t{wave} * strip_outputs);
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

}  // namespace kernels::hip::patches
