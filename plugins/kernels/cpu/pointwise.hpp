// 1x1 convolutions of fp32 NHWC tensors, with products in int16. Pixels and filters are rounded as
// winograd_int16.hpp describes, and are multiplied by Winograd's micro-kernel.
#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/memory.hpp"
#include "kernels/cpu/winograd_layout.hpp"

namespace kernels::cpu {

class Int16Pointwise {
 public:
  struct Operands {
    const float* source = nullptr;
    std::int64_t pixels = 0;
    const float* skip = nullptr;  ///< Added to the result, and may be the same buffer.
    float* result = nullptr;      ///< May be the source, if that has at least as many channels.
  };
  struct Filters {
    simd::FilterLayout layout;
    std::int64_t inputs = 0;
    std::int64_t outputs = 0;
    Memory words;  ///< [panel][chunk], each like one position's transformed filters.
    std::vector<float> bias;
  };

  static bool supports(std::int64_t inputs, std::int64_t outputs);

  /// `weight` is [out][in], and `bias` may be empty. `products` is one of the kinds of int16.
  Int16Pointwise(std::span<const float> weight, std::span<const float> bias, std::int64_t inputs,
                 simd::Products products);

  [[nodiscard]] std::size_t scratch_bytes() const;
  void run(const Operands& operands, void* scratch) const;

 private:
  Filters filters_;
};

}  // namespace kernels::cpu
