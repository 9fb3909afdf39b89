// Passes that rewrite the list of layers, for any device. All but clamp_result keep the answer.
#pragma once

#include "vae/graph/graph.hpp"

namespace vae {

/// Replaces an upsample and the 3x3 convolution after it by four 2x2 convolutions of the small
/// image. That is 4/9 of the work, and the enlarged tensor is never stored.
void fold_upsampling(Graph& graph);

/// Makes each norm apply the activation that follows it.
void fuse_norm_activations(Graph& graph);

/// Makes each convolution add the skip and apply the ReLU that follow it, unless it is folded.
void fuse_conv_epilogues(Graph& graph);

/// Turns each 3-D convolution into a 2-D one, with a third of the work, for a latent of one frame.
/// Layers that still see several frames, as TAEHV's last do, stay as they are. It must run before
/// the passes above. The graph need not have weights.
void flatten_time(Graph& graph);

/// Limits the picture to [-1, 1], unless the decoder already does. It must run before the others.
void clamp_result(Graph& graph);

}  // namespace vae
