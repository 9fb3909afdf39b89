// Patches SPIR-V to ask for strict floating point. By default, a Vulkan driver may round to fp16
// towards zero, and may assume that no value is infinite. Either would hide an overflow. A shader
// may forbid these only on devices that support doing so, so the request is added at load time.
#pragma once

#include <decodebench/vulkan.h>

#include <span>
#include <vector>

namespace kernels::vulkan {

inline std::vector<std::uint32_t> with_strict_floats(std::span<const std::uint32_t> original,
                                                     const dcb_vulkan_gpu& gpu) {
  // SPIR-V constants. An instruction's first word has its length above its 16-bit opcode.
  constexpr std::ptrdiff_t header = 5;
  constexpr std::uint32_t entry_point = 15;
  constexpr std::uint32_t execution_mode = 4U << 16U | 16U;
  constexpr std::uint32_t capability = 2U << 16U | 17U;
  std::vector<std::uint32_t> code(original.begin(), original.end());
  const auto request = [&](std::uint32_t needed_capability, std::uint32_t mode,
                           std::uint32_t bits) {
    auto at = code.begin() + header;
    while ((*at & 0xffffU) != entry_point) at += *at >> 16U;
    code.insert(at + (*at >> 16U), {execution_mode, at[2], mode, bits});
    code.insert(code.begin() + header, {capability, needed_capability});
  };
  if (gpu.rounds_to_nearest != 0) request(4467, 4462, 16);  // RoundingModeRTE
  for (const std::uint32_t bits : {16, 32}) {
    if (gpu.keeps_infinities != 0) request(4466, 4461, bits);  // SignedZeroInfNanPreserve
  }
  return code;
}

}  // namespace kernels::vulkan
