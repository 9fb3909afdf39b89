// Fused attention, which never stores its scores.
//
// A block keeps a few queries' results in registers, for up to 512 channels, and walks the keys in
// steps. In each step, every wavefront scores one tile of keys against all the queries, which pass
// through shared memory. The scores are collected there too, and become weights relative to the
// largest score so far. Every wavefront then rescales its results to that maximum, and adds the
// weighted values. Keys and values are packed like the general kernel's filters, and are loaded
// straight into registers.
#include <cfloat>
#include <cmath>

#include "kernels/hip/fused_attention.hpp"
#include "kernels/hip/matrix.hpp"
#include "kernels/hip/typed.hpp"

namespace kernels::hip {
namespace {

using namespace gpu;

constexpr int slice_channels = 512;
constexpr int step_keys = block_waves * tile_side;
constexpr int chunk_channels = 64;  // The query channels in shared memory at once.

template <class T>
constexpr int block_queries = sizeof(T) == 4 ? 32 : 64;

/// Pads a row in shared memory, so that rows stay 16-byte aligned but start in different banks.
template <class T>
__device__ constexpr int padded_row(int elements) {
  return elements + 16 / static_cast<int>(sizeof(T));
}

__device__ int min_int(int value, int limit) { return value < limit ? value : limit; }

/// Stops AMD's compiler from reading far more operands ahead than it has registers for.
__device__ void limit_lookahead([[maybe_unused]] Accumulator<float>& sums) {
#ifdef __HIP_DEVICE_COMPILE__
  force_evaluation(sums);
  asm volatile("" ::: "memory");
  schedule_barrier();
#endif
}

template <class T>
struct AttentionArgs {
  const T* queries;  // The unpacked input, where each query is followed by its key and value.
  const T* keys;
  const T* values;
  T* result;
  int count;
  int width;
  int key_tiles;      // The tiles in a row of the packed keys.
  int channel_tiles;  // The tiles in a row of the packed values.
  float scale;        // Scales a score into an exponent of 2.
};

/// One thread's share of one query's running softmax.
template <class T>
class Softmax {
 public:
  static constexpr int threads_per_query = block_threads / block_queries<T>;
  static constexpr int runs = step_keys / threads_per_query / 8;

  __device__ static int query() { return thread_index() / threads_per_query; }

  /// Turns a step's scores into weights, in place, and returns the factor that rescales earlier
  /// results. Only the first `keys` scores count. The whole block must call this.
  __device__ float to_weights(void* shared, int keys, float scale) {
    const int row = query() * padded_row<float>(step_keys);
    const auto* const scores = static_cast<float*>(shared) + row;
    float local[runs][8];
    float max_score = max_score_;
#pragma unroll
    for (int run = 0; run < runs; ++run) {
      const Eight<float> loaded = load_eight(scores + first_key(run));
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        local[run][i] = run * threads_per_query * 8 + i < keys - first_key(0) ? loaded.at[i] * scale
                                                                              : -INFINITY;
        max_score = fmaxf(max_score, local[run][i]);
      }
    }
#pragma unroll
    for (int mask = 1; mask < threads_per_query; mask *= 2)
      max_score = fmaxf(max_score, shuffle_xor(max_score, mask));
    const float factor = fast_exp2(max_score_ - max_score);
    max_score_ = max_score;
    total_ *= factor;
    shared_barrier();
    T* const weights = static_cast<T*>(shared) + query() * padded_row<T>(step_keys);
#pragma unroll
    for (int run = 0; run < runs; ++run) {
#pragma unroll
      for (float& value : local[run]) {
        // Scale up, or a small weight would be subnormal in fp16, which CDNA2 flushes to zero.
        value = fast_exp2(value - max_score) * 16384;
        total_ += value;
      }
      Packet<T, 8>::of(local[run]).store(weights + first_key(run));
    }
    return factor;
  }

  /// Returns the sum of the query's weights so far. Every lane of the wavefront must call this.
  [[nodiscard]] __device__ float total() const {
    float total = total_;
#pragma unroll
    for (int mask = 1; mask < threads_per_query; mask *= 2) total += shuffle_xor(total, mask);
    return total;
  }

 private:
  __device__ static int first_key(int run) {
    return (run * threads_per_query + thread_index() % threads_per_query) * 8;
  }

  float max_score_ = -FLT_MAX;
  float total_ = 0;
};

/// One wavefront's part of a block's work.
template <class T>
class WaveAttention {
  using M = Matrix<T>;
  static constexpr bool uses_fma = std::is_same_v<M, FmaMatrix<T>>;
  static constexpr int queries = block_queries<T>;
  static constexpr int tiles_down = queries / tile_side;
  static constexpr int tiles_across = slice_channels / tile_side / block_waves;
  static constexpr int pieces = queries * chunk_channels / 8 / block_threads;
  static constexpr int chunk_elements = queries * padded_row<T>(chunk_channels);
  static constexpr int chunks_bytes = 2 * chunk_elements * static_cast<int>(sizeof(T));
  static constexpr int scores_bytes = queries * padded_row<float>(step_keys) * 4;

 public:
  /// The size of the shared memory, which holds in turn two chunks of queries, scores and weights.
  static constexpr int shared_bytes = chunks_bytes > scores_bytes ? chunks_bytes : scores_bytes;

  __device__ explicit WaveAttention(const AttentionArgs<T>& args) : args_(args) {}

  /// Computes the step's scores into `shared`. The whole block must call this.
  __device__ void score(int first_key, void* shared) const {
    const int depth_tiles = (args_.width + tile_side - 1) / tile_side;
    const T* const keys = args_.keys + std::int64_t{first_key / tile_side + wave_} * tile_elements;
    const auto load_keys = [&](int tile) {
      // Past the last channel the queries are zero, so any tile of keys will do.
      const std::int64_t row = min_int(tile, depth_tiles - 1);
      return M::load_b(keys + row * args_.key_tiles * tile_elements, lane_);
    };
    Accumulator<T> scores[tiles_down] = {};
    Packet<T, 8> loaded[pieces];
    fetch_queries(0, loaded);
    typename M::B next = load_keys(0);
    for (int first = 0; first < args_.width; first += chunk_channels) {
      // One barrier a chunk is enough: this buffer was last read before the previous barrier.
      T* const chunk = static_cast<T*>(shared) + first / chunk_channels % 2 * chunk_elements;
      store_queries(first, loaded, chunk);
      shared_barrier();
      fetch_queries(first + chunk_channels, loaded);
#pragma unroll
      for (int k = 0; k < chunk_channels / tile_side; ++k) {
        const typename M::B now = next;
        next = load_keys(first / tile_side + k + 1);
        schedule_barrier();
#pragma unroll
        for (int i = 0; i < tiles_down; ++i) {
          M::multiply(load_a(chunk, padded_row<T>(chunk_channels), i, k), now, scores[i]);
          if (uses_fma || i % 2 == 1) limit_lookahead(scores[i]);
        }
      }
    }
    shared_barrier();
    const int corner = row_ * padded_row<float>(step_keys) + wave_ * tile_side + column_;
    float* const local = static_cast<float*>(shared) + corner;
#pragma unroll
    for (int n = 0; n < tiles_down * lane_sums; ++n)
      local[down(n) * padded_row<float>(step_keys) + across(n)] =
          scores[n / lane_sums][n % lane_sums];
  }

  /// Multiplies each query's results by its factor.
  __device__ void scale(const float* factors) {
#pragma unroll
    for (int n = 0; n < tiles_down * lane_sums; ++n) {
      const float factor = (factors + row_)[down(n)];
#pragma unroll
      for (auto& column : results_) column[n / lane_sums][n % lane_sums] *= factor;
    }
  }

  __device__ void add_values(int first_key, const T* weights) {
    constexpr int batch = uses_fma ? 1 : 4;
    const int keys = min_int(args_.count - first_key, step_keys);
#pragma unroll 1
    for (int k = 0; k * tile_side < keys; ++k) {
      const std::int64_t row = std::int64_t{first_key / tile_side + k} * args_.channel_tiles;
#pragma unroll
      for (int first = 0; first < tiles_across; first += batch) {
        typename M::B b[batch];
#pragma unroll
        for (int j = 0; j < batch; ++j) {
          // A tile past the end repeats the last tile, and is not stored.
          const int tile = min_int(channel_tile(first + j), args_.channel_tiles - 1);
          b[j] = M::load_b(args_.values + (row + tile) * tile_elements, lane_);
        }
#pragma unroll
        for (int i = 0; i < tiles_down; ++i) {
          const auto a = load_a(weights, padded_row<T>(step_keys), i, k);
#pragma unroll
          for (int j = 0; j < batch; ++j) M::multiply(a, b[j], results_[first + j][i]);
          if (uses_fma) limit_lookahead(results_[first][i]);
        }
      }
    }
  }

  __device__ void store() const {
    const int query = first_query() + row_;
    T* const result = args_.result + std::int64_t{query} * args_.width;
#pragma unroll
    for (int n = 0; n < tiles_down * lane_sums; ++n) {
      if (down(n) >= args_.count - query) continue;
#pragma unroll
      for (int j = 0; j < tiles_across; ++j) {
        const int channel = channel_tile(j) * tile_side + column_ + across(n);
        if (channel >= args_.width) continue;
        result[down(n) * args_.width + channel] =
            narrow<T>(results_[j][n / lane_sums][n % lane_sums]);
      }
    }
  }

 private:
  __device__ static int first_query() { return static_cast<int>(blockIdx.x) * queries; }
  /// The row and column offsets of a lane's `n`th accumulator from its first, in a column of tiles.
  /// They are constants, so they take no registers.
  __device__ static int down(int n) { return n / lane_sums * tile_side + M::row(0, n % lane_sums); }
  __device__ static int across(int n) { return M::column(0, n % lane_sums); }
  [[nodiscard]] __device__ int channel_tile(int j) const {
    return (static_cast<int>(blockIdx.y) * tiles_across + j) * block_waves + wave_;
  }
  __device__ auto load_a(const T* rows, int stride, int i, int k) const {
    const int corner = (i * stride + k) * tile_side;
    return M::load_a(rows + corner, stride, lane_);
  }

  // For each chunk, a thread loads the same 8 channels of a few queries. Each load is a piece.
  __device__ static int piece_query(int piece) {
    return (piece * block_threads + thread_index()) / 8;
  }
  __device__ static int piece_channel() { return thread_index() % 8 * 8; }

  __device__ void fetch_queries(int first, Packet<T, 8> (&loaded)[pieces]) const {
    const int channel = min_int(first + piece_channel(), args_.width - 8);
#pragma unroll
    for (int piece = 0; piece < pieces; ++piece) {
      const std::int64_t row = min_int(first_query() + piece_query(piece), args_.count - 1);
      loaded[piece] = Packet<T, 8>::load(args_.queries + row * 3 * args_.width + channel);
    }
  }
  __device__ void store_queries(int first, Packet<T, 8> (&loaded)[pieces], T* chunk) const {
    const bool valid = first + piece_channel() < args_.width;
#pragma unroll
    for (int piece = 0; piece < pieces; ++piece) {
#pragma unroll
      for (std::uint32_t& word : loaded[piece].words) word = valid ? word : 0;
      loaded[piece].store(chunk + piece_query(piece) * padded_row<T>(chunk_channels) +
                          piece_channel());
    }
  }

  AttentionArgs<T> args_;
  int lane_ = thread_index() % wave_size;
  int row_ = M::row(lane_, 0);
  int column_ = M::column(lane_, 0);
  int wave_ = wave_index();
  Accumulator<T> results_[tiles_across][tiles_down] = {};
};

template <class T>
__global__ void DECODEBENCH_LARGE_KERNEL(2) attention_kernel(AttentionArgs<T> args) {
  __shared__ Eight<float> shared[WaveAttention<T>::shared_bytes / sizeof(Eight<float>)];
  __shared__ float factors[block_queries<T>];
  WaveAttention<T> wave(args);
  Softmax<T> softmax;
  const auto scale_results = [&](float factor) {
    if (thread_index() % Softmax<T>::threads_per_query == 0) factors[Softmax<T>::query()] = factor;
    shared_barrier();
    wave.scale(factors);
  };
  for (int first = 0; first < args.count; first += step_keys) {
    wave.score(first, shared);
    shared_barrier();
    scale_results(softmax.to_weights(shared, args.count - first, args.scale));
    wave.add_values(first, reinterpret_cast<const T*>(shared));
    shared_barrier();
  }
  scale_results(1 / softmax.total());
  wave.store();
}

}  // namespace

void attend_fused(const Tensor& from, const void* keys, const void* values, void* to,
                  Stream stream) {
  const auto count = static_cast<int>(from.shape.extent.area());
  const auto width = static_cast<int>(from.shape.channels / 3);
  const auto tiles = [](int outputs) {
    return static_cast<int>(round_up(outputs, fused_attention_block.outputs) / tile_side);
  };
  dispatch_type(from.dtype, [&]<class T>(T /*type*/) {
    launch(attention_kernel<T>,
           dim3(blocks_for(count, block_queries<T>), blocks_for(width, slice_channels)), stream,
           AttentionArgs<T>{static_cast<const T*>(from.data), static_cast<const T*>(keys),
                            static_cast<const T*>(values), static_cast<T*>(to), count, width,
                            tiles(count), tiles(width),
                            log2_e / std::sqrt(static_cast<float>(width))});
  });
}

}  // namespace kernels::hip
