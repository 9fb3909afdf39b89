// Rewrites of the layer list that keep its answer, whatever the device.
#pragma once

#include "vae/graph/graph.hpp"

namespace vae {

/// An upsample and the 3x3 convolution after it become four 2x2 convolutions of the small image:
/// 4/9 of the work, and the enlarged tensor is never stored.
void fold_upsampling(Graph& graph);

/// A norm applies the activation that follows it.
void fuse_norm_activations(Graph& graph);

/// A convolution adds the skip, and applies the ReLU, that follow it. Folded ones are left alone.
void fuse_conv_epilogues(Graph& graph);

/// For a video decoder and a latent of one frame: each 3-D convolution becomes a 2-D one, with a
/// third of the work. It comes before the other passes, and takes a graph with or without weights.
void flatten_time(Graph& graph);

/// Limits the picture to [-1, 1], unless the decoder already does. Unlike the others, it changes
/// the answer, and it comes before them.
void clamp_result(Graph& graph);

}  // namespace vae
