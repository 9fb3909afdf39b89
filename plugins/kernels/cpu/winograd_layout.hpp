// The arithmetic of Winograd's products, and the layout that it gives the filters.
#pragma once

#include <cstdint>

#include "kernels/cpu/winograd_grid.hpp"

namespace kernels::cpu::simd {

/// The two kinds of int16 give the same result. winograd_int16.hpp describes them.
enum class Products : std::uint8_t { fp32, int16, int16_vnni };

/// The most input channels that share a step in int16. More would make the steps coarser.
inline constexpr std::int64_t max_int16_chunk = 128;

/// The layout of the filters for one chunk of inputs and one panel of outputs. Sizes and offsets
/// are in floats. A word is one input in fp32, and two in int16.
///
/// The taps are [word][vector][tap][lane]. In int16, they are followed by the value of each
/// output's unit, and then by the scales that round the transformed taps, as [position][output].
///
/// One position's transformed filters are [word][output]. In int16, they are followed by the step
/// of each output.
struct FilterLayout {
  [[nodiscard]] bool is_int16() const { return products != Products::fp32; }
  /// The words in a chunk.
  [[nodiscard]] std::int64_t depth() const { return is_int16() ? chunk / 2 : chunk; }
  [[nodiscard]] std::int64_t units() const { return 9 * depth() * width; }
  [[nodiscard]] std::int64_t scales(Grid grid, std::int64_t row) const {
    return units() + (1 + row * grid.products()) * width;
  }
  [[nodiscard]] std::int64_t taps_size(Grid grid) const {
    return is_int16() ? scales(grid, grid.products()) : units();
  }
  [[nodiscard]] std::int64_t transformed_size() const {
    return (depth() + (is_int16() ? 1 : 0)) * width;
  }

  Products products = Products::fp32;
  std::int64_t chunk = 0;  ///< The input channels in a chunk.
  std::int64_t width = 0;  ///< The output channels in a panel.
};

}  // namespace kernels::cpu::simd
