// The block of three convolutions that the tiny decoders, TAESD and TAEHV, are made of.
#pragma once

#include "vae/families/builder.hpp"
#include "vae/families/seeded.hpp"

namespace vae {

/// With no norms, the default gain lets the signal die away, so any input would pass a check.
inline constexpr float tiny_seed_gain = 1.8F;

inline ValueId relu(GraphBuilder& builder, ValueId x) {
  return builder.activate(x, Activation::relu);
}

/// In a video decoder, the first convolution also reads the block's previous input.
inline ValueId tiny_block(GraphBuilder& builder, ValueId x, const std::string& name) {
  ValueId hidden = builder.is_video() ? builder.conv_with_previous(x, name + ".conv.0")
                                      : builder.conv(x, name + ".conv.0");
  hidden = relu(builder, builder.conv(relu(builder, hidden), name + ".conv.2"));
  return relu(builder, builder.add(builder.conv(hidden, name + ".conv.4"), x));
}

/// `frames` is the number of frames that the first convolution reads.
inline void seed_tiny_block(WeightGenerator& generator, const std::string& name, std::int64_t width,
                            std::int64_t frames) {
  generator.conv(name + ".conv.0", frames * width, width, 3);
  generator.conv(name + ".conv.2", width, width, 3);
  generator.conv(name + ".conv.4", width, width, 3);
}

}  // namespace vae
