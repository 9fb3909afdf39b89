// Passes that crop or pad the tensors of a video decoder.
#pragma once

#include <optional>

#include "vae/graph/graph.hpp"

namespace vae {

struct Window {
  std::int64_t top = 0;
  std::int64_t left = 0;
  Extent extent;
};

/// Rewrites the graph to decode one window of the picture, given in latent cells. The graph still
/// takes the whole latent, and stays whole up to its last attention. After that, each level starts
/// by cropping whatever the window no longer depends on. Returns where the result lies in the
/// picture, in pixels. The result holds the window, which is exact, and a margin, which is not.
Window crop_to_window(Graph& graph, Extent latent, const Window& wanted);

/// Removes the layers up to the end of the last attention's block, which no window can crop, and
/// returns them as a graph of their own. What remains takes their result as its latent. Returns
/// nullopt, and changes nothing, if there is no such block at the latent's size.
std::optional<Graph> take_layers_through_attention(Graph& graph);

/// Adds a mirrored border before each convolution that pads by reflection, and crops the border of
/// its result, unless the back end's kernel pads by itself.
void insert_reflection_padding(Graph& graph);

}  // namespace vae
