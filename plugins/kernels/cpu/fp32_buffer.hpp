// Lets fp32 kernels work on 16-bit tensors, by converting a part at a time in a stack buffer.
#pragma once

#include <array>

#include "kernels/cpu/kernels.hpp"
#include "kernels/cpu/simd.hpp"

namespace kernels::cpu {

class Fp32Buffer {
 public:
  static constexpr std::size_t capacity = 16384;

  /// Returns `count` values as fp32. An fp32 tensor is read in place.
  const float* read(const View& view, std::size_t index, std::size_t count) {
    if (view.dtype == Dtype::fp32) return static_cast<const float*>(view.address(index));
    simd::widen(view.address(index), view.dtype, count, values_.data());
    return values_.data();
  }

  /// Calls fill(float*) and stores what it writes. It may overwrite what `read` returned.
  template <class Fill>
  void write(const View& view, std::size_t index, std::size_t count, const Fill& fill) {
    if (view.dtype == Dtype::fp32) return fill(static_cast<float*>(view.address(index)));
    fill(values_.data());
    simd::narrow(values_.data(), count, view.dtype, view.address(index));
  }

 private:
  alignas(64) std::array<float, capacity> values_;
};

/// to = activation(from), on one thread.
inline void activate_values(const float* from, float* to, std::size_t count,
                            Activation activation) {
  std::array<float, simd::max_lanes> ones{};
  ones.fill(1);
  const std::array<float, simd::max_lanes> zeros{};
  simd::scale_and_activate(from, to, count, simd::max_lanes, ones.data(), zeros.data(), activation);
}

}  // namespace kernels::cpu
