// The instruction sets that the kernels are compiled for. It comes before Highway's headers.
#pragma once

// Sums in registers are arrays, which scalable vectors cannot be; older x86 has no multiply-add.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
