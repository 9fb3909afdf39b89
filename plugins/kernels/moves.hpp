// The two ways in which every device moves data about.
#pragma once

#include "kernels/tensor.hpp"

namespace kernels {

/// A copy of planes x rows runs of `bytes`. Pitches are in bytes.
struct StridedCopy {
  struct Axis {
    std::size_t count = 1;
    std::size_t from_pitch = 0;
    std::size_t to_pitch = 0;
  };

  std::size_t bytes = 0;
  Axis rows = {};
  Axis planes = {};
};

/// Adds a rectangle of every channel of one fp32 NCHW image to another. Pixel (y, x) has the weight
/// w = rows[y] * columns[x], and to += w from; or, if it `interpolates`, to += w (from - to).
struct Blend {
  const float* from = nullptr;
  Extent from_plane;
  float* to = nullptr;
  Extent to_plane;
  Shape size;
  const float* rows = nullptr;
  const float* columns = nullptr;
  bool interpolates = false;
};

}  // namespace kernels
