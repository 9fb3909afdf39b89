// Selects the instruction sets that the kernels are compiled for. Include it before Highway.
#pragma once

// x86 gets AVX2 and AVX-512. Older sets have no fused multiply-add, and newer ones add nothing that
// the kernels use.
#define DECODEBENCH_OTHER_X86_TARGETS \
  (((2LL << HWY_HIGHEST_TARGET_BIT_X86) - 1) & ~(HWY_AVX2 | HWY_AVX3))

// The kernels keep accumulators in arrays of vectors, which scalable vectors do not allow.
#define HWY_DISABLED_TARGETS \
  (DECODEBENCH_OTHER_X86_TARGETS | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
