// The patch kernel's epilogue, which turns accumulators into results and the next norm's moments.
#pragma once

#include "kernels/hip/patch_tiles.hpp"

namespace kernels::hip::patches {

/// The offsets of a tile's pixels in the result, in elements.
struct ResultLayout {
  __device__ ResultLayout(const Product& p, const Tiles& tiles, const BlockPosition& block)
      : across((p.folded ? 2 : 1) * static_cast<int>(p.outputs)),
        down(std::int64_t{p.folded ? 2 : 1} * tiles.width * across),
        corner((std::int64_t{block.image} * tiles.area * tiles.phases +
                std::int64_t{block.phase / 2} * 2 * tiles.width + block.phase % 2) *
                   p.outputs +
               block.top * down + std::int64_t{block.left} * across) {}

  [[nodiscard]] __device__ std::int64_t at(int y, int x) const {
    return corner + y * down + std::int64_t{x} * across;
  }

  int across;
  std::int64_t down;
  std::int64_t corner;
};

/// Post-processes and stores a lane's accumulators. Each stage loops over all of them, so that the
/// product's flags are tested once and not for every value.
template <class Strip>
class Epilogue {
  static constexpr int run = Strip::run;

 public:
  /// `first` is the strip's first output.
  __device__ Epilogue(Strip& strip, int first, const Product& p, const Tiles& tiles,
                      const BlockPosition& block)
      : strip_(strip), output_(first + strip.output()), outputs_(static_cast<int>(p.outputs)) {
    const ResultLayout target(p, tiles, block);
    std::int64_t row = target.at(strip.row(0), strip.column(0)) + output_;
#pragma unroll
    for (int pixel = 0; pixel < Strip::pixels; ++pixel) {
      if (pixel > 0 && Strip::column_offset(pixel) == 0) row += target.down;
      inside_[pixel] = output_ < outputs_ && tiles.contains(block.top + strip.row(pixel),
                                                            block.left + strip.column(pixel));
      offsets_[pixel] = inside_[pixel] ? row + Strip::column_offset(pixel) * target.across : 0;
    }
  }

  __device__ void scale_and_shift(float scale, const float* bias) {
#pragma unroll
    for (int band = 0; band < Strip::bands; ++band) {
      using Biases = Packet<float, run>;
      const bool shifts = bias != nullptr && has(band);
      const Biases biases = shifts ? Biases::load(&bias[output_ + band * run]) : Biases{};
#pragma unroll
      for (int n = 0; n < Strip::pixels * run; ++n) {
        float& sum = strip_.sum(band, n / run, n % run);
        sum = sum * scale + biases[n % run];
      }
    }
  }

  /// Adds the skip. Results that are never stored read a dummy address, so no load needs a branch.
  template <class Value>
  __device__ void add(const Value* skip) {
    using Values = Packet<Value, run>;
    constexpr int runs = Strip::pixels * Strip::bands;
    constexpr int batch = runs * sizeof(Values) > 256 ? runs / 2 : runs;
#pragma unroll
    for (int first = 0; first < runs; first += batch) {
      Values loaded[batch];
#pragma unroll
      for (int n = first; n < first + batch; ++n) {
        const int along = has(n % Strip::bands) ? n % Strip::bands * run : 0;
        loaded[n - first] = Values::load(skip + offsets_[n / Strip::bands] + along);
      }
#pragma unroll
      for (int n = first; n < first + batch; ++n) {
#pragma unroll
        for (int i = 0; i < run; ++i)
          strip_.sum(n % Strip::bands, n / Strip::bands, i) += loaded[n - first][i];
      }
    }
  }

  __device__ void apply_relu() {
#pragma unroll
    for (int n = 0; n < Strip::bands * Strip::pixels * run; ++n) {
      float& sum = strip_.sum(n / run % Strip::bands, n / run / Strip::bands, n % run);
      sum = sum < 0 ? 0 : sum;
    }
  }

  template <class Value>
  __device__ void store(Value* result) {
#pragma unroll
    for (int pixel = 0; pixel < Strip::pixels; ++pixel) {
      if (!inside_[pixel]) continue;
#pragma unroll
      for (int band = 0; band < Strip::bands; ++band) {
        float values[run];
#pragma unroll
        for (int i = 0; i < run; ++i) values[i] = strip_.sum(band, pixel, i);
        if (band == 0 || has(band))
          Packet<Value, run>::of(values).store(result + offsets_[pixel] + band * run);
      }
    }
  }

  /// Writes the moments of each of the strip's outputs to `to`. Every lane must call this.
  __device__ void gather_moments(Moments* to) {
    constexpr int count = 2 * Strip::bands * run;
    float local[count] = {};  // Sums and sums of squares alternate, as in Moments.
#pragma unroll
    for (int pixel = 0; pixel < Strip::pixels; ++pixel) {
      if (!inside_[pixel]) continue;
#pragma unroll
      for (int i = 0; i < count; i += 2) {
        const float sum = strip_.sum(i / 2 / run, pixel, i / 2 % run);
        local[i] += sum;
        local[i + 1] += sum * sum;
      }
    }
    // A butterfly reduction: at each stage two lanes swap halves, and each adds up one half.
    const int lane = thread_index() % Strip::lanes_per_output;
    constexpr int per_lane = count / Strip::lanes_per_output;
#pragma unroll
    for (int mask = Strip::lanes_per_output / 2; mask > 0; mask /= 2) {
      const bool upper = (lane & mask) != 0;
#pragma unroll
      for (int i = 0; i < per_lane * mask; ++i) {
        const float low = local[i];
        const float high = local[per_lane * mask + i];
        local[i] = (upper ? high : low) + shuffle_xor(upper ? low : high, mask);
      }
    }
#pragma unroll
    for (int i = 0; i < per_lane; ++i)
      reinterpret_cast<float*>(to + strip_.output())[lane * per_lane + i] = local[i];
  }

 private:
  [[nodiscard]] __device__ bool has(int band) const { return output_ + band * run < outputs_; }

  Strip& strip_;
  int output_;
  int outputs_;
  bool inside_[Strip::pixels];
  std::int64_t offsets_[Strip::pixels];  // Each pixel's offset, at the lane's first output.
};

/// Runs the epilogue. `shared` is scratch for each wavefront's moments, as
/// [part of the tile][output]. Without `MayWiden`, the code for fp32 results is left out.
template <class T, int Strips, bool MayWiden, class Strip>
__device__ void store_tile(const Product& p, const Tiles& tiles, const BlockPosition& block,
                           Strip& strip, Moments* shared) {
  constexpr int block_outputs = Strips * strip_outputs;
  const int wave = wave_index();
  const int first = block.output_block * block_outputs;
  const bool wide = MayWiden && p.fp32_result;
  Epilogue epilogue(strip, first + wave % Strips * strip_outputs, p, tiles, block);
  epilogue.scale_and_shift(p.scale, p.bias);
  if (p.skip != nullptr)
    wide ? epilogue.add(static_cast<const float*>(p.skip))
         : epilogue.add(static_cast<const T*>(p.skip));
  if (p.relu) epilogue.apply_relu();
  wide ? epilogue.store(static_cast<float*>(p.result)) : epilogue.store(static_cast<T*>(p.result));
  if (p.moments == nullptr) return;
  epilogue.gather_moments(shared + std::ptrdiff_t{wave} * strip_outputs);
  shared_barrier();
  if (thread_index() >= block_outputs || first + thread_index() >= p.outputs) return;
  Moments total{};
#pragma unroll
  for (int part = 0; part < block_waves / Strips; ++part) {
    const Moments local = shared[part * block_outputs + thread_index()];
    total = {total.sum + local.sum, total.squares + local.squares};
  }
  p.moments[(block.image * p.outputs + first + thread_index()) * tiles.count * tiles.phases +
            block.part] = total;
}

/// Each thread prefetches one pixel of the tile's skip.
template <class T, int Strips>
__device__ void prefetch_skip(const Product& p, const Tiles& tiles, const BlockPosition& block) {
  const int y = thread_index() / tile_side;
  const int x = thread_index() % tile_side;
  if (p.skip == nullptr || p.fp32_result || !tiles.contains(block.top + y, block.left + x)) return;
  const T* const pixel = static_cast<const T*>(p.skip) + ResultLayout(p, tiles, block).at(y, x);
#pragma unroll
  for (int strip = 0; strip < Strips; strip += 2) {
    const int output = (block.output_block * Strips + strip) * strip_outputs;
    if (output < p.outputs) prefetch(pixel + output);
  }
}

}  // namespace kernels::hip::patches
