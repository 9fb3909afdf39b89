// The kernels' element types, with conversions and vector loads. The 16-bit types are plain bits,
// since ROCm's and CUDA's own types differ from version to version.
#pragma once

#include <cstdint>
#include <cstring>
#include <decodebench/hip.hpp>
#include <type_traits>

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace gpu {

struct Half {
  std::uint16_t bits;
};

struct Bf16 {
  std::uint16_t bits;
};

template <class To, class From>
__device__ To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __CUDACC__
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);  // HIP's memcpy copies bytes, and spills registers
#endif
  return to;
}

__device__ inline float widen(float value) { return value; }

__device__ inline std::int32_t widen(std::int8_t value) { return value; }

__device__ inline float widen(Bf16 value) {
  return bits_as<float>(std::uint32_t{value.bits} << 16U);
}

__device__ inline float widen(Half value) {
#ifdef __CUDACC__
  return __half2float(__ushort_as_half(value.bits));
#else
  return static_cast<float>(bits_as<_Float16>(value));
#endif
}

/// Converts from fp32, rounding to the nearest value with ties to even.
template <class T>
__device__ T narrow(float value) {
  return static_cast<T>(value);
}

template <>
__device__ inline Half narrow<Half>(float value) {
#ifdef __CUDACC__
  return {__half_as_ushort(__float2half_rn(value))};
#else
  return bits_as<Half>(static_cast<_Float16>(value));
#endif
}

/// Returns the bf16 bits in the upper half of the word.
__device__ inline std::uint32_t rounded_to_bf16(float value) {
  const auto bits = bits_as<std::uint32_t>(value);
  const std::uint32_t rounded = bits + 0x7fffU + (bits >> 16U & 1U);
  // Rounding could make a NaN infinite.
  return value != value ? 0x7fc00000U : rounded;  // NOLINT(misc-redundant-expression)
}

template <>
__device__ inline Bf16 narrow<Bf16>(float value) {
  return {static_cast<std::uint16_t>(rounded_to_bf16(value) >> 16U)};
}

/// Eight elements, moved with wide loads and stores.
template <class T>
struct alignas(16) Eight {
  T at[8];
};

/// Bytes are stored in words, or the compiler would give each a register of its own.
template <>
struct alignas(8) Eight<std::int8_t> {
  std::uint32_t words[2];
};

template <class T>
__device__ auto widen_element(const Eight<T>& values, int i) {
  return widen(values.at[i]);
}

__device__ inline std::int32_t widen_element(const Eight<std::int8_t>& values, int i) {
  return widen(static_cast<std::int8_t>(values.words[i / 4] >> (i % 4 * 8)));
}

template <class T>
__device__ Eight<T> load_eight(const T* from) {
  return *reinterpret_cast<const Eight<T>*>(from);
}

template <class T>
__device__ void store_eight(T* to, const Eight<T>& values) {
  *reinterpret_cast<Eight<T>*>(to) = values;
}

/// Packs two values into one word as 16-bit floats, with the first in the low half.
template <class T>
__device__ std::uint32_t narrow_pair(float first, float second) {
#ifdef __CUDACC__
  if constexpr (std::is_same_v<T, Half>) {
    return bits_as<std::uint32_t>(__floats2half2_rn(first, second));
  } else {
    return bits_as<std::uint32_t>(__floats2bfloat162_rn(first, second));
  }
#elif defined(__HIP_DEVICE_COMPILE__)
  // These forms let the compiler join the halves with one instruction.
  if constexpr (std::is_same_v<T, Half>) {
    using Pair = _Float16 __attribute__((ext_vector_type(2)));
    return bits_as<std::uint32_t>(
        Pair{static_cast<_Float16>(first), static_cast<_Float16>(second)});
  } else {
    return __builtin_amdgcn_perm(rounded_to_bf16(second), rounded_to_bf16(first), 0x07060302);
  }
#else
  return narrow<T>(first).bits | std::uint32_t{narrow<T>(second).bits} << 16U;
#endif
}

/// Adjacent floating-point elements, stored in words so that two 16-bit values share a register.
template <class T, int Count>
struct alignas(Count * sizeof(T) < 16 ? Count * sizeof(T) : 16) Packet {
  static constexpr int per_word = 4 / static_cast<int>(sizeof(T));

  __device__ static Packet load(const T* from) { return *reinterpret_cast<const Packet*>(from); }
  __device__ void store(T* to) const { *reinterpret_cast<Packet*>(to) = *this; }

  __device__ static Packet of(const float (&values)[Count]) {
    Packet run;
#pragma unroll
    for (int i = 0; i < Count; i += per_word) {
      if constexpr (per_word == 1) {
        run.words[i] = bits_as<std::uint32_t>(values[i]);
      } else {
        run.words[i / 2] = narrow_pair<T>(values[i], values[i + 1]);
      }
    }
    return run;
  }
  __device__ float operator[](int i) const {
    if constexpr (per_word == 1) {
      return bits_as<float>(words[i]);
    } else {
      return widen(T{static_cast<std::uint16_t>(words[i / 2] >> (i % 2 * 16))});
    }
  }

  std::uint32_t words[Count / per_word];
};

/// Loads data that the kernel never writes, with a hint that the adjacent data is needed soon.
template <class T>
__device__ Packet<T, 8> load_streaming(const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800 && defined(__CUDACC__)
  Packet<T, 8> run;
  asm volatile("ld.global.L1::no_allocate.L2::256B.v4.u32 {%0,%1,%2,%3}, [%4];"
               : "=r"(run.words[0]), "=r"(run.words[1]), "=r"(run.words[2]), "=r"(run.words[3])
               : "l"(from));
  return run;
#else
  return Packet<T, 8>::load(from);
#endif
}

/// Prefetches 128 bytes into the L2 cache. It does nothing except on NVIDIA's GPUs.
__device__ inline void prefetch([[maybe_unused]] const void* data) {
#ifdef __CUDACC__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(data));
#endif
}

inline constexpr float log2_e = 1.442695041F;

/// Computes 2^x with the GPU's own instruction, which is accurate to about two units in the last
/// place and flushes subnormals to zero.
__device__ inline float fast_exp2(float x) {
#if defined(__CUDACC__)
  float power = 0;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
#elif defined(__HIP_DEVICE_COMPILE__)
  return __builtin_amdgcn_exp2f(x);
#else
  return exp2f(x);
#endif
}

/// Computes SiLU with the GPU's approximate reciprocal, whose error is far below 16-bit rounding.
__device__ inline float fast_silu(float x) {
  const float divisor = 1 + fast_exp2(-log2_e * x);
#if defined(__CUDACC__)
  float share = 0;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(share) : "f"(divisor));
  return x * share;
#elif defined(__HIP_DEVICE_COMPILE__)
  return x * __builtin_amdgcn_rcpf(divisor);
#else
  return x / divisor;
#endif
}

}  // namespace gpu
