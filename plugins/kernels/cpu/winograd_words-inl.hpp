// Operations on vectors of words, each of which holds two int16 values in the bits of a float.
// Highway includes this once for each instruction set.
#if defined(KERNELS_WINOGRAD_WORDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KERNELS_WINOGRAD_WORDS_INL
#undef KERNELS_WINOGRAD_WORDS_INL
#else
#define KERNELS_WINOGRAD_WORDS_INL
#endif

#include "kernels/cpu/vectors-inl.hpp"

// Whether the target is one of the two that may have VNNI.
#undef KERNELS_TARGET_IS_AVX
#define KERNELS_TARGET_IS_AVX (HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3)

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

using Integers = hn::RebindToSigned<Floats>;

/// Multiplies both vectors by `scale`, and rounds them into the halves of words. They must fit.
HWY_INLINE Vector round_to_words(Vector low, Vector high, Vector scale) {
  const Integers d;
  // Adding this rounds to an integer, which lands in the lowest bits.
  const Vector shifter = hn::Set(Floats(), 0x1.8p23F);
  const auto rounded_low = hn::BitCast(d, hn::MulAdd(low, scale, shifter));
  const auto rounded_high = hn::BitCast(d, hn::MulAdd(high, scale, shifter));
  return hn::BitCast(Floats(),
                     hn::OrAnd(hn::ShiftLeft<16>(rounded_high), rounded_low, hn::Set(d, 0xffff)));
}

/// Converts the int32 values that are in a vector's bits.
HWY_INLINE Vector from_int32(Vector bits) {
  return hn::ConvertTo(Floats(), hn::BitCast(Integers(), bits));
}

/// Returns the low halves of words, times 2^16.
HWY_INLINE Vector low_halves(Vector words) {
  return hn::ConvertTo(Floats(), hn::ShiftLeft<16>(hn::BitCast(Integers(), words)));
}

/// Returns the high halves of words, times 2^16.
HWY_INLINE Vector high_halves(Vector words) {
  return from_int32(hn::And(words, hn::BitCast(Floats(), hn::Set(Integers(), -0x10000))));
}

/// Multiplies the halves of words, and adds both products to the int32 values in the bits of `sum`.
/// `Vnni` may be true only if `has_vnni()`.
template <bool Vnni>
HWY_INLINE Vector add_word_products([[maybe_unused]] Vector a, [[maybe_unused]] Vector b,
                                    Vector sum) {
#if KERNELS_TARGET_IS_AVX
  // Highway has VNNI only from version 1.1, and only for processors with much else besides. Without
  // VNNI, GCC would reorder the additions of integers until the sums no longer fit the registers.
  if constexpr (!Vnni) {
    Vector pairs;
    asm("vpmaddwd %2, %3, %1\n\tvpaddd %1, %0, %0"
        : "+v"(sum.raw), "=&v"(pairs.raw)
        : "v"(a.raw), "v"(b.raw));
  } else if constexpr (HWY_TARGET == HWY_AVX2) {
    asm("%{vex%} vpdpwssd %1, %2, %0" : "+x"(sum.raw) : "x"(a.raw), "x"(b.raw));
  } else {
    asm("vpdpwssd %1, %2, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  }
#elif HWY_TARGET != HWY_SCALAR  // That target has no Winograd kernel, and no room for two halves.
  const Integers d;
  const hn::Repartition<std::int16_t, Floats> halves;
  auto second = hn::Zero(d);
  const auto first = hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, a),
                                                   hn::BitCast(halves, b), hn::Zero(d), second);
  sum = hn::BitCast(Floats(),
                    hn::Add(hn::BitCast(d, sum), hn::RearrangeToOddPlusEven(first, second)));
#endif
  return sum;
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
