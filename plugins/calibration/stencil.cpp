#include "calibration/stencil.hpp"

#include <algorithm>
#include <atomic>
#include <random>

namespace calibration {

void stencil(std::span<const float> x, std::span<float> y, Sweep sweep, double passes) {
  const std::size_t inner = x.size() - 2;
  y.front() = x.front();
  y.back() = x.back();
  for (auto remaining = static_cast<std::size_t>(passes * static_cast<double>(inner));
       remaining > 0;) {
    const std::size_t count = std::min(remaining, inner);
    const auto other_terms = [&](std::size_t i) { return 0.5F * x[i] + 0.25F * x[i + 1]; };
    if (sweep == Sweep::vector) {
      for (std::size_t i = 1; i <= count; ++i) y[i] = 0.25F * x[i - 1] + other_terms(i);
    } else {
      float last = x[0];
      for (std::size_t i = 1; i <= count; ++i) y[i] = last = 0.25F * last + other_terms(i);
    }
    remaining -= count;
    // Without this fence, a compiler could see that only one pass matters.
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
}

void fill_with_noise(std::span<float> values, std::uint64_t seed) {
  // A golden-ratio sequence is far quicker than a generator, and the kernel takes the same time.
  auto state = static_cast<std::uint32_t>(std::mt19937_64(seed)());
  for (float& value : values) {
    state += 0x9e3779b9U;
    value = static_cast<float>(static_cast<std::int32_t>(state >> 8U)) * 0x1p-24F;
  }
}

}  // namespace calibration
