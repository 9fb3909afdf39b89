// Rewrites of a video decoder that change the extent of its tensors.
#pragma once

#include "vae/graph/graph.hpp"

namespace vae {

struct Window {
  std::int64_t top = 0;
  std::int64_t left = 0;
  Extent extent;
};

/// The decoder for one window of the picture, which is given in latent cells. It still takes the
/// whole latent, and runs all up to its attention on that. From there on, it crops at the start of
/// each level whatever the window no longer depends on. Returns where its result lies in the
/// picture, in pixels. That holds the window, which is exact, and a margin, which is not.
Window crop_to_window(Graph& graph, Extent latent, const Window& wanted);

/// A convolution that reflects, and does not pad itself, gets a mirrored border before it, and has
/// the border of its result cropped.
void insert_reflection_padding(Graph& graph);

}  // namespace vae
