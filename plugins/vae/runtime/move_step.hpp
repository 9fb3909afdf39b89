// On every device, an Op::move is a few strided copies.
#pragma once

#include <functional>

#include "kernels/moves.hpp"
#include "vae/graph/graph.hpp"
#include "vae/runtime/program.hpp"

namespace vae {

/// How the input, the result and the carried state all lie: as [frame][channels / block][y][x]
/// [block]. Every program that shares a state must use the same.
struct MoveLayout {
  std::int64_t block = 0;  ///< 1 is NCHW, and 0 is NHWC
  std::size_t element_bytes = 0;
  std::int64_t channel_unit = 1;  ///< that the channels are padded to
};

using CopyStrided = std::function<void(const StridedCopy&, const void* from, void* to)>;

/// A buffer whose tensor has no frames is not used.
Program::Step move_step(const Moves& moves, const MoveLayout& layout, std::size_t from,
                        std::size_t to, const CopyStrided& copy);

}  // namespace vae
