#version 460
// Packs one image for attention.glsl, padding positions and channels with zeros to multiples of 64.
// The queries come first and then the keys, both as [position][channel]. The values follow as
// [position / K][channel][K]. A thread writes four numbers.
#include "tensors.glsl"

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint TYPE = 0;
layout(constant_id = 1) const uint PACKED_TYPE = 0;
layout(constant_id = 2) const uint K = 16;

layout(push_constant) uniform Arguments {
  uint64_t from, to;
  uint positions, channels;
};

void main() {
  const uint quad = group_index() * 256 + gl_LocalInvocationIndex;
  const uint width = 64 * ceil_div(channels, 64), size = 64 * ceil_div(positions, 64) * width;
  const uint kind = 4 * quad / size, first = 4 * quad % size;
  vec4 v;
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    const uint position = kind < 2 ? first / width : first / K / width * K + first % K + i;
    const uint channel = kind < 2 ? first % width + i : first / K % width;
    const bool inside = position < positions && channel < channels;
    v[i] = inside ? load1(TYPE, from, (3 * position + kind) * channels + channel) : 0;
  }
  store4(PACKED_TYPE, to, quad, v);
}
