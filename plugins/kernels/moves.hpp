// The strided copy and the blend, which every device implements.
#pragma once

#include "kernels/tensor.hpp"

namespace kernels {

/// A copy of planes x rows contiguous runs, each `bytes` long. Pitches are in bytes.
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

/// Blends a rectangle of one fp32 NCHW image into another, in every channel. Pixel (y, x) has the
/// weight w = rows[y] * columns[x]. It computes to += w * from, or with `interpolates`,
/// to += w * (from - to).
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
