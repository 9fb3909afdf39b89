// Runs the reference's cheap layers on the host, as loops in double precision. A device supplies
// the convolution and the attention.
#pragma once

#include "vae/reference/reference.hpp"

namespace vae {

struct HeavyLayers {
  std::function<Image(const Layer& layer, const Image& input)> conv;
  std::function<Image(const Layer& layer, const Image& input)> attention;
};

/// The returned device takes layers as they were loaded, with no pass applied.
ReferenceDevice host_reference_device(const HeavyLayers& heavy);

void softmax(std::span<float> scores);

}  // namespace vae
