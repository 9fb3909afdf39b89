// The layouts are those of AMD's matrix instruction calculator, at its commit 2ef9189. They share
// nothing with plugins/kernels/hip, which they test.
#include "tests/hip/emulator/amd_instructions.hpp"

#include <array>
#include <cstring>

#include "tensorfile/float16.hpp"
#include "tests/hip/emulator/fibres.hpp"

namespace hip_emulator {
namespace {

struct Lane {
  Form form;
  const void* a;
  const void* b;
  void* sums;
};

float element_of(Form form, const void* registers, std::size_t i) {
  if (form.element == Element::int8) return static_cast<const std::int8_t*>(registers)[i];
  std::uint16_t bits = 0;
  std::memcpy(&bits, static_cast<const std::byte*>(registers) + 2 * i, 2);
  return form.element == Element::bf16 ? decodebench::tensorfile::from_bf16(bits)
                                       : decodebench::tensorfile::from_fp16(bits);
}

/// One instruction's sums of bytes are small enough to be exact as floats.
void multiply(std::span<void* const> lanes) {
  const auto lane_at = [&](std::size_t lane) { return *static_cast<const Lane*>(lanes[lane]); };
  const Form form = lane_at(0).form;
  if (lanes.size() != (form.family == Family::cdna ? 64 : 32))
    fault("this matrix instruction is for wavefronts of another size");
  const std::size_t distinct = form.family == Family::rdna3 ? 16 : lanes.size();
  const std::size_t held = form.depth * 16 / distinct;
  const std::size_t bytes = held * (form.element == Element::int8 ? 1 : 2);
  for (std::size_t lane = distinct; lane < lanes.size(); ++lane) {
    if (std::memcmp(lane_at(lane).a, lane_at(lane - 16).a, bytes) != 0 ||
        std::memcmp(lane_at(lane).b, lane_at(lane - 16).b, bytes) != 0) {
      fault("WMMA's operands differ between the two halves of the wavefront");
    }
  }
  using Line = std::array<float, 16>;
  std::array<Line, 32> a;  // these two by depth
  std::array<Line, 32> b;
  for (std::size_t lane = 0; lane < distinct; ++lane) {
    for (std::size_t i = 0; i < held; ++i) {
      a[depth_of(form, lane, i)][lane % 16] = element_of(form, lane_at(lane).a, i);
      b[depth_of(form, lane, i)][lane % 16] = element_of(form, lane_at(lane).b, i);
    }
  }
  std::array<Line, 16> c{};
  for (std::size_t row = 0; row < 16; ++row) {
    for (std::size_t k = 0; k < form.depth; ++k) {
      for (std::size_t column = 0; column < 16; ++column)
        c[row][column] += a[k][row] * b[k][column];
    }
  }
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    for (std::size_t i = 0; i < 256 / lanes.size(); ++i) {
      const float sum = c[row_of(form, lane, i)][lane % 16];
      if (form.element == Element::int8) {
        static_cast<std::int32_t*>(lane_at(lane).sums)[i] += static_cast<std::int32_t>(sum);
      } else {
        static_cast<float*>(lane_at(lane).sums)[i] += sum;
      }
    }
  }
}

}  // namespace

std::size_t depth_of(Form form, std::size_t lane, std::size_t i) {
  if (form.family == Family::rdna3) return i;
  if (form.family == Family::cdna) return lane / 16 * (form.depth / 4) + i;
  return form.element == Element::int8 ? lane / 16 * 8 + i : i / 4 * 8 + lane / 16 * 4 + i % 4;
}

std::size_t row_of(Form form, std::size_t lane, std::size_t i) {
  if (form.family == Family::rdna3) return 2 * i + lane / 16;
  return lane / 16 * (form.family == Family::cdna ? 4 : 8) + i;
}

void amd_product(Form form, const void* a, const void* b, void* sums) {
  Lane own{form, a, b, sums};
  with_whole_wave(&own, multiply);
}

}  // namespace hip_emulator
