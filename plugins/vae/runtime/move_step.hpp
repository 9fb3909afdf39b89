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

/// A frame stack that is never built, for a convolution that reads its frames where they lie.
struct UnbuiltStack {
  struct Frame {
    std::size_t buffer = 0;
    std::size_t offset = 0;  ///< In bytes.
  };

  UnbuiltStack(Moves moves, const MoveLayout& layout, std::size_t from, const CopyStrided& copy);
  /// Writes the address of each of `frames` to `table`, and returns that.
  [[nodiscard]] const float* const* locate(Program::Addresses at, void* table) const;

  std::vector<Frame> frames;  ///< [result frame][tap]
  /// Carries the last frames over to the next step of the stream. It must follow the convolution.
  Program::Step update_state;
};

}  // namespace vae
