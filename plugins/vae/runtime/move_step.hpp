// Lowers an Op::move to a few strided copies, for any device.
#pragma once

#include <functional>

#include "kernels/moves.hpp"
#include "vae/graph/graph.hpp"
#include "vae/runtime/program.hpp"

namespace vae {

/// The layout of the input, the result and the stream's state, which programs that share a state
/// must agree on: [frame][channels / block][y][x][block].
struct MoveLayout {
  std::int64_t block = 0;  ///< 1 means NCHW, and 0 means NHWC.
  std::size_t element_bytes = 0;
  std::int64_t channel_unit = 1;  ///< Channels are padded to a multiple of this.
};

using CopyStrided = std::function<void(const StridedCopy&, const void* from, void* to)>;

/// Builds the step that copies from buffer `from` to buffer `to`. A buffer whose tensor has no
/// frames is not touched.
Program::Step move_step(const Moves& moves, const MoveLayout& layout, std::size_t from,
                        std::size_t to, const CopyStrided& copy);

}  // namespace vae
