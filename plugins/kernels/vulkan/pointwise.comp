#version 460
// Computes to = activation(from * scale + shift + skip). A thread takes 8 adjacent values.
#include "tensors.glsl"

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint TYPE = 0;
layout(constant_id = 1) const bool CHANNELS_LAST = false;

layout(push_constant) uniform Arguments {
  uint64_t from, to, skip;
  uint64_t norm;  // For each image: a scale for each channel, then a shift for each.
  uint norm_stride, channels, area, vec8_count, activation;
};

void main() {
  const uint vec8_index = group_index() * 256 + gl_LocalInvocationIndex;
  if (vec8_index >= vec8_count) return;
  Vec8 v = load8(TYPE, from, vec8_index);
  const uint image_norm = vec8_index / (channels / 8 * area) * norm_stride;
  if (norm != 0 && CHANNELS_LAST) {
    const uint first = image_norm / 8 + vec8_index % (channels / 8);
    v = matrixCompMult(v, load8(FP32, norm, first)) + load8(FP32, norm, first + channels / 8);
  } else if (norm != 0) {
    uint channel = image_norm + 8 * vec8_index / area % channels;
    uint pixel = 8 * vec8_index % area;
    [[unroll]] for (uint i = 0; i < 8; ++i) {
      v[i / 4][i % 4] =
          v[i / 4][i % 4] * Floats(norm).at[channel] + Floats(norm).at[channels + channel];
      if (++pixel == area) pixel = 0, ++channel;
    }
  }
  if (skip != 0) v += load8(TYPE, skip, vec8_index);
  store8(TYPE, to, vec8_index, activated(activation, v));
}
