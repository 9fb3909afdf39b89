// A strip is one wavefront's share of a convolution's 16x16 tile: 32 outputs of some of its pixels,
// in 16 bits with fp32 accumulators. The filters are the matrix instruction's left operand and the
// pixels its right, so that a lane ends up with adjacent outputs and can store them together. Only
// GPUs with matrix instructions have strips.
//
// Each implementation of Strip provides:
//   packed_index(n, k)   the index of output n's weight for channel k, among a tap's 512 weights
//   load                 loads this lane's part of a column of taps
//   add                  accumulates that column's products. Calls go between `begin` and
//                        `commit`, and may run in the background until `wait`
//   sum(band, pixel, i)  this lane's results: `bands` neighbouring runs of `run` outputs for each
//                        of `pixels`
//   output, row, column  where those lie; `lanes_per_output` adjacent lanes share their outputs
//   column_offset        a pixel's distance from the lane's first pixel in the same row
//   zero_after_load      returns zero, but only once the filters have arrived, where that matters
#pragma once

#include "kernels/hip/matrix.hpp"

namespace gpu {

inline constexpr int strip_outputs = 32;
inline constexpr int tap_elements = strip_outputs * tile_side;

/// The most strips side by side in a block. WMMA's operands take twice the registers, which leaves
/// fewer for accumulators.
#if defined(__CUDACC__) || defined(__CUDA_ARCH__)
inline constexpr int max_strips = 4;
#else
inline constexpr int max_strips = 2;
#endif

/// The layout of a tile's source pixels and halo in shared memory: planes of 8 channels. A tap is
/// then only an offset, and adjacent pixels lie in different banks.
template <int Taps>
struct PatchLayout {
  static constexpr int side = tile_side + Taps - 1;
  /// The plane stride, in units of 8 channels. It is two more than a multiple of 8, so that stores
  /// to four planes have no bank conflicts.
  static constexpr int plane = (side * side + 5) / 8 * 8 + 2;
};

#if defined(DECODEBENCH_MATRIX_CORES)

#define DECODEBENCH_HAS_STRIPS

/// AMD's strip. `Parts` wavefronts share the tile's rows, and each row takes two matrix tiles.
template <class T, int Taps, int Parts>
class Strip {
  using Layout = PatchLayout<Taps>;
  using M = NarrowMatrix<T>;
  using Fragment = cores::Fragment<T>;
  /// A lane's two fragments of a tap are loaded in units of 8 elements. All lanes' first units are
  /// adjacent in memory, and so are their second units.
  static constexpr int units = 2 * cores::lane_k / 8;
  static constexpr int distinct_lanes = tile_elements / cores::lane_k;
  static constexpr int lane_outputs = 2 * lane_sums;

 public:
  static constexpr int run = 8;
  static constexpr int bands = lane_outputs / run;
  static constexpr int pixels = tile_side / Parts;
  static constexpr int lanes_per_output = tile_side;
  struct Filters {
    struct {
      Fragment of_tile[2];
    } at[Taps];
  };

  __device__ Strip(int part, int lane) : top_(part * pixels), lane_(lane) {}

  __device__ static int packed_index(int n, int k) {
    const int lane = k / cores::lane_k * tile_side + cores::row(n / lane_outputs, n % lane_sums);
    const int element = n / lane_sums % 2 * cores::lane_k + k % cores::lane_k;
    return (element / 8 * distinct_lanes + lane) * 8 + element % 8;
  }
  __device__ Filters load(const T* from) const {
    Packet<T, 8> loaded[Taps * units];
#pragma unroll
    for (int i = 0; i < Taps * units; ++i) {
      const int first = (i * distinct_lanes + lane_ % distinct_lanes) * 8;
      loaded[i] = Packet<T, 8>::load(from + first);
    }
    return bits_as<Filters>(loaded);
  }
  __device__ static int zero_after_load(const Filters& /*filters*/, int /*zero*/) { return 0; }
  __device__ static void fence_stores() {}

  /// Each row of the patch is read once, and serves every tap of the column.
  __device__ void add(const Filters& filters, const Eight<T>* patch) {
    patch += cores::first_k(lane_) / 8 * Layout::plane + top_ * Layout::side + lane_ % tile_side;
#pragma unroll
    for (int y = 0; y < pixels + Taps - 1; ++y, patch += Layout::side) {
      const Fragment fragment = load_fragment(patch);
#pragma unroll
      for (int tap = 0; tap < Taps; ++tap) {
        if (y < tap || y - tap >= pixels) continue;
        M::multiply(filters.at[tap].of_tile[0], fragment, sums_[0][y - tap]);
        M::multiply(filters.at[tap].of_tile[1], fragment, sums_[1][y - tap]);
      }
      // Without this, the compiler would read more rows ahead than fit in the registers.
      if (y % 2 == 1) schedule_barrier();
    }
  }
  __device__ void begin() {}
  /// Forces the step's products to happen now. Otherwise the compiler defers them all to the end of
  /// the loop, and spills their operands.
  __device__ void commit() {
#pragma unroll
    for (int tile = 0; tile < 2 * pixels; ++tile) force_evaluation(sums_[tile % 2][tile / 2]);
  }
  __device__ void wait() {}

  __device__ float& sum(int band, int pixel, int i) {
    return sums_[(band * run + i) / lane_sums][pixel][i % lane_sums];
  }
  [[nodiscard]] __device__ int output() const { return lane_ / tile_side * lane_outputs; }
  [[nodiscard]] __device__ int row(int pixel) const { return top_ + pixel; }
  [[nodiscard]] __device__ int column(int /*pixel*/) const { return lane_ % tile_side; }
  __device__ static int column_offset(int /*pixel*/) { return 0; }

 private:
  __device__ Fragment load_fragment(const Eight<T>* pixel) const {
#ifdef DECODEBENCH_RDNA3
    const Packet<T, 8> halves[2]{Packet<T, 8>::load(pixel[0].at),
                                 Packet<T, 8>::load(pixel[Layout::plane].at)};
    return bits_as<Fragment>(halves);
#else
    return Fragment::load(pixel->at + cores::first_k(lane_) % 8);
#endif
  }

  int top_;
  int lane_;
  Accumulator<T> sums_[2][pixels] = {};
};

#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

#define DECODEBENCH_HAS_STRIPS

/// NVIDIA's strip. Each of `Parts` warps has some rows of the tile's left or right half. On Hopper,
/// four warps that share a whole half multiply as a warpgroup, straight from shared memory.
template <class T, int Taps, int Parts>
class Strip {
  using Layout = PatchLayout<Taps>;
  static constexpr int rows = 2 * tile_side / Parts;
  static constexpr bool uses_warpgroup = has_warpgroups && Parts == 2;

 public:
  static constexpr int bands = 1;
  static constexpr int run = 4;
  static constexpr int pixels = 2 * rows;
  static constexpr int lanes_per_output = 4;
  struct Filters {
    Registers at[Taps][2];
  };

  __device__ Strip(int part, int lane) : top_(part / 2 * rows), left_(part % 2 * 8), lane_(lane) {}

  __device__ static int packed_index(int n, int k) {
    return n / 2 % 2 * tile_elements + (n / 4 * 4 + k % 8 / 2) * 8 + k / 8 * 4 + n % 2 * 2 + k % 2;
  }
  __device__ Filters load(const T* from) const {
    Filters filters;
#pragma unroll
    for (int i = 0; i < 2 * Taps; ++i)
      filters.at[i / 2][i % 2] = reinterpret_cast<const Registers*>(from)[i * wave_size + lane_];
    return filters;
  }
  /// Returns a zero that depends on the loaded filters. Adding it to an address stops ptxas from
  /// issuing a step's loads before it waits for the previous step's, and so waiting for both.
  __device__ static int zero_after_load(const Filters& filters, int zero) {
    return static_cast<int>(filters.at[0][0].at[0]) & zero;
  }
  /// Call this between a thread's stores to the patch and the barrier that follows them.
  __device__ static void fence_stores() {
    if constexpr (uses_warpgroup) fence_shared_for_warpgroups();
  }

  __device__ void add(const Filters& filters, const Eight<T>* patch) {
    patch += top_ * Layout::side + left_;
    if constexpr (uses_warpgroup) {
#pragma unroll
      for (int i = 0; i < 2 * Taps; ++i) {
        warpgroup_mma<T>(filters.at[i / 2][i % 2], patch + i / 2 * Layout::side, Layout::plane,
                         Layout::side, sums_[i % 2]);
      }
    } else {
      multiply_in_warp(filters, patch + lane_ % 8 + lane_ / 8 % 2 * Layout::plane);
    }
  }
  __device__ void begin() {
    if constexpr (uses_warpgroup) begin_warpgroup();
  }
  __device__ void commit() {
    if constexpr (uses_warpgroup) commit_warpgroup();
  }
  __device__ void wait() {
    if constexpr (uses_warpgroup) wait_for_warpgroup(sums_);
  }

  __device__ float& sum(int /*band*/, int pixel, int i) {
    return sums_[i / 2][pixel / 2 * 4 + i % 2 * 2 + pixel % 2];
  }
  [[nodiscard]] __device__ int output() const { return lane_ / 4 * 4; }
  [[nodiscard]] __device__ int row(int pixel) const { return top_ + pixel / 2; }
  [[nodiscard]] __device__ int column(int pixel) const {
    return left_ + lane_ % 4 * 2 + column_offset(pixel);
  }
  __device__ static int column_offset(int pixel) { return pixel % 2; }

 private:
  /// Rows of the patch are read once, two at a time, and serve every tap of the column.
  __device__ void multiply_in_warp(const Filters& filters, const Eight<T>* patch) {
    constexpr int last = rows + Taps - 2;
#pragma unroll
    for (int upper = 0; upper <= last; upper += 2) {
      const int lane_row = upper < last ? upper + lane_ / 16 : upper;
      const Registers two = load_matrices(patch + std::ptrdiff_t{lane_row} * Layout::side);
#pragma unroll
      for (int i = 0; i < 4 * Taps; ++i) {
        const int lower = i / (2 * Taps);
        const int tap = i / 2 % Taps;
        const int y = upper + lower - tap;
        if (y < 0 || y >= rows) continue;
        const int pair = 2 * lower;
        const int first = 4 * y;
        warp_mma<T>(filters.at[tap][i % 2], two.at[pair], two.at[pair + 1], &sums_[i % 2][first]);
      }
    }
  }

  int top_;
  int left_;
  int lane_;
  float sums_[2][4 * rows] = {};
};

#endif

}  // namespace gpu
