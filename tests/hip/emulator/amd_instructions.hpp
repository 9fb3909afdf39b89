// AMD's matrix instructions on a CPU, under the names that its compiler gives them. Every lane of
// the wavefront must call them.
#pragma once

#include <cstdint>
#include <cstdlib>

#pragma GCC visibility push(default)

namespace hip_emulator {

enum class Family : std::uint8_t { rdna3, rdna4, cdna };
enum class Element : std::uint8_t { fp16, bf16, int8 };

/// An instruction that makes 16x16 sums.
struct Form {
  Family family;
  Element element;
  std::size_t depth = 16;
};

/// The depth of a lane's element number `i`, in row `lane % 16` of A or in that column of B.
std::size_t depth_of(Form form, std::size_t lane, std::size_t i);
/// The row of a lane's sum number `i`, in column `lane % 16`.
std::size_t row_of(Form form, std::size_t lane, std::size_t i);

void amd_product(Form form, const void* a, const void* b, void* sums);

template <Form Which, class Operand, class Sums>
Sums wmma(const Operand& a, const Operand& b, Sums sums) {
  amd_product(Which, &a, &b, &sums);
  return sums;
}

template <Form Which, class Operand, class Sums>
Sums wmma(bool a_signed, const Operand& a, bool b_signed, const Operand& b, Sums sums,
          bool clamps) {
  if (!a_signed || !b_signed || clamps) std::abort();
  return wmma<Which>(a, b, sums);
}

template <Form Which, class Operand, class Sums>
Sums mfma(const Operand& a, const Operand& b, Sums sums, int cbsz, int abid, int blgp) {
  if (cbsz != 0 || abid != 0 || blgp != 0) std::abort();  // these would move lanes about
  return wmma<Which>(a, b, sums);
}

}  // namespace hip_emulator

#pragma GCC visibility pop

#define EMULATED(instruction, family, element, depth)                        \
  hip_emulator::instruction<hip_emulator::Form{hip_emulator::Family::family, \
                                               hip_emulator::Element::element, depth}>

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32 EMULATED(wmma, rdna3, fp16, 16)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32 EMULATED(wmma, rdna3, bf16, 16)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32 EMULATED(wmma, rdna3, int8, 16)
#define __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12 EMULATED(wmma, rdna4, fp16, 16)
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12 EMULATED(wmma, rdna4, bf16, 16)
#define __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12 EMULATED(wmma, rdna4, int8, 16)
#define __builtin_amdgcn_mfma_f32_16x16x16f16 EMULATED(mfma, cdna, fp16, 16)
#define __builtin_amdgcn_mfma_f32_16x16x16bf16_1k EMULATED(mfma, cdna, bf16, 16)
#define __builtin_amdgcn_mfma_i32_16x16x16i8 EMULATED(mfma, cdna, int8, 16)
#define __builtin_amdgcn_mfma_i32_16x16x32_i8 EMULATED(mfma, cdna, int8, 32)
// NOLINTEND(bugprone-reserved-identifier)
