// One wavefront's product of 16x16 tiles, C += A B, accumulated in fp32, or in int32 for int8. It
// uses AMD's or NVIDIA's matrix instructions, or plain multiply-adds for fp32 and on other GPUs.
//
// Each implementation of Matrix<T> provides:
//   packed_index(n, k)    where B[k][n] lies among a packed tile's 256 elements
//   load_a, load_b        this lane's part of a row-major A tile, and of a packed B tile
//   multiply              the product, which every lane of the wavefront must call
//   row, column           where in C this lane's accumulator number i lies
#pragma once

#include <type_traits>

#include "kernels/hip/kernel.hpp"
#include "kernels/hip/matrix_cores.hpp"
#include "kernels/hip/numbers.hpp"
#include "kernels/hip/tensor_cores.hpp"

namespace gpu {

inline constexpr int tile_side = 16;
inline constexpr int tile_elements = tile_side * tile_side;
inline constexpr int lane_sums = tile_elements / wave_size;

template <class T>
using Accumulator = decltype(widen(T{}))[lane_sums];

/// AMD's compiler moves no instruction across this.
__device__ inline void schedule_barrier() {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_sched_barrier(0);
#endif
}

/// Forces AMD's compiler to have computed these accumulators by this point.
__device__ inline void force_evaluation([[maybe_unused]] Accumulator<float>& sums) {
#if defined(__HIP_DEVICE_COMPILE__) && defined(DECODEBENCH_MATRIX_CORES)
  auto registers = bits_as<cores::Floats>(sums);
  asm volatile("" : "+v"(registers));
#pragma unroll
  for (int i = 0; i < lane_sums; ++i) sums[i] = registers[i];
#elif defined(__HIP_DEVICE_COMPILE__)
#pragma unroll
  for (float& sum : sums) asm volatile("" : "+v"(sum));
#endif
}

/// The multiply-add fallback. A lane holds one column of B and of C, and the groups of 16 lanes
/// take rows in turn.
template <class T>
struct FmaMatrix {
  /// A stays in shared memory, where 16 lanes read each row at once.
  struct A {
    const T* first_row;
    int step;
  };
  struct B {
    Eight<T> halves[2];
  };

  __device__ static int packed_index(int n, int k) { return n * tile_side + k; }
  __device__ static A load_a(const T* tile, int stride, int lane) {
    return {tile + row(lane, 0) * stride, wave_size / tile_side * stride};
  }
  __device__ static B load_b(const T* tile, int lane) {
    return load_row(tile + packed_index(lane % tile_side, 0));
  }
  __device__ static void multiply(const A& a, const B& b, Accumulator<T>& c) {
#pragma unroll
    for (int i = 0; i < lane_sums; ++i) {
      const B row_of_a = load_row(a.first_row + i * a.step);
#pragma unroll
      for (int k = 0; k < tile_side; ++k) {
        c[i] +=
            widen_element(row_of_a.halves[k / 8], k % 8) * widen_element(b.halves[k / 8], k % 8);
      }
    }
  }
  __device__ static int row(int lane, int i) {
    return i * (wave_size / tile_side) + lane / tile_side;
  }
  __device__ static int column(int lane, int /*i*/) { return lane % tile_side; }

 private:
  __device__ static B load_row(const T* from) { return {{load_eight(from), load_eight(from + 8)}}; }
};

#if defined(DECODEBENCH_MATRIX_CORES)

template <class T>
struct NarrowMatrix {
  using A = cores::Fragment<T>;
  using B = A;

  __device__ static int packed_index(int n, int k) { return n * tile_side + k; }
  __device__ static A load_a(const T* tile, int stride, int lane) {
    const int offset = lane % tile_side * stride + cores::first_k(lane);
    return A::load(tile + offset);
  }
  __device__ static B load_b(const T* tile, int lane) { return load_a(tile, tile_side, lane); }
  __device__ static void multiply(const A& a, const B& b, Accumulator<T>& c) {
    const auto sums = cores::mma(a, b, bits_as<cores::Vector<decltype(widen(T{})), lane_sums>>(c));
#pragma unroll
    for (int i = 0; i < lane_sums; ++i) c[i] = sums[i];
  }
  __device__ static int row(int lane, int i) { return cores::row(lane / tile_side, i); }
  __device__ static int column(int lane, int /*i*/) { return lane % tile_side; }
};

#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800

/// Uses two m16n8k16 instructions side by side. Lane 4g + t holds elements 2t, 2t + 1, 2t + 8 and
/// 2t + 9 of rows g and g + 8 of A, and of column g of each half of B.
template <class T>
struct NarrowMatrix {
  using A = Registers;
  using B = Registers;

  __device__ static int packed_index(int n, int k) {
    return (n % 8 * 4 + k % 8 / 2) * 8 + n / 8 * 4 + k / 8 * 2 + k % 2;
  }
  __device__ static A load_a(const T* tile, int stride, int lane) {
    const auto pair = [&](int down, int across) {
      const T* from = tile + (lane / 4 + down) * stride + lane % 4 * 2 + across;
      return *reinterpret_cast<const std::uint32_t*>(from);
    };
    return {{pair(0, 0), pair(8, 0), pair(0, 8), pair(8, 8)}};
  }
  __device__ static B load_b(const T* tile, int lane) {
    return reinterpret_cast<const B*>(tile)[lane];
  }
  __device__ static void multiply(const A& a, const B& b, Accumulator<T>& c) {
    warp_mma<T>(a, b.at[0], b.at[1], c);
    warp_mma<T>(a, b.at[2], b.at[3], c + 4);
  }
  __device__ static int row(int lane, int i) { return lane / 4 + i % 4 / 2 * 8; }
  __device__ static int column(int lane, int i) { return i / 4 * 8 + lane % 4 * 2 + i % 2; }
};

/// For int8, lane 4g + t holds elements 4t to 4t + 3 of the same rows and columns.
template <>
struct NarrowMatrix<std::int8_t> {
  struct alignas(8) Quads {
    std::uint32_t at[2];
  };
  using A = Quads;
  using B = Quads;

  __device__ static int packed_index(int n, int k) {
    return (n % 8 * 4 + k / 4) * 8 + n / 8 * 4 + k % 4;
  }
  __device__ static A load_a(const std::int8_t* tile, int stride, int lane) {
    const auto quad = [&](int down) {
      const int offset = (lane / 4 + down) * stride + lane % 4 * 4;
      return *reinterpret_cast<const std::uint32_t*>(tile + offset);
    };
    return {{quad(0), quad(8)}};
  }
  __device__ static B load_b(const std::int8_t* tile, int lane) {
    return reinterpret_cast<const B*>(tile)[lane];
  }
  __device__ static void multiply(const A& a, const B& b, Accumulator<std::int8_t>& c) {
    warp_mma(a.at, b.at[0], c);
    warp_mma(a.at, b.at[1], c + 4);
  }
  __device__ static int row(int lane, int i) { return NarrowMatrix<Half>::row(lane, i); }
  __device__ static int column(int lane, int i) { return NarrowMatrix<Half>::column(lane, i); }
};

#else

template <class T>
using NarrowMatrix = FmaMatrix<T>;

#endif

template <class T>
using Matrix = std::conditional_t<std::is_same_v<T, float>, FmaMatrix<float>, NarrowMatrix<T>>;

}  // namespace gpu
