// The reference's layers on the host: loops in double precision, around a device's heavy parts.
#pragma once

#include "vae/reference/reference.hpp"

namespace vae {

struct HeavyLayers {
  std::function<Image(const Layer& layer, const Image& input)> conv;
  std::function<Image(const Layer& layer, const Image& input)> attention;
};

/// Its layers must be as loaded, with no pass applied.
ReferenceDevice host_reference_device(const HeavyLayers& heavy);

void softmax(std::span<float> scores);

}  // namespace vae
