// The layers over time only move frames, so on every device they are a few strided copies.
#pragma once

#include <functional>

#include "kernels/moves.hpp"
#include "vae/graph/graph.hpp"
#include "vae/runtime/program.hpp"

namespace vae {

/// In a layout whose channels are either all innermost, or in whole blocks outside the pixels.
struct Frames {
  std::size_t buffer = 0;
  Shape shape;
  bool channels_last = false;
  std::size_t element_bytes = 0;
};

using CopyStrided = std::function<void(const Strided&, const void* from, void* to)>;

/// For Op::recall or Op::split_frames. The result, in buffer `to`, has the layout of `from`, and so
/// has the layer's part of the state: every program that shares a state must use the same.
Program::Step frame_step(const Layer& layer, const Frames& from, std::size_t to, Extent latent,
                         const CopyStrided& copy);

}  // namespace vae
