#version 460
// Lays one image's queries, keys and values out for attention.glsl: each as [16 positions]
// [16 channels] of squares of 16x16, padded with zeros. A square of queries or keys has a position
// in each row, and one of values a channel. A thread makes half a row.
#include "tensors.glsl"

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint TYPE = 0;
layout(constant_id = 1) const uint PACKED_TYPE = 0;

layout(push_constant) uniform Arguments {
  uint64_t from, to;
  uint positions, channels;
};

void main() {
  const uint octet = group_number() * 256 + gl_LocalInvocationIndex;
  const uint across = divided_up(channels, 16), down = 4 * divided_up(positions, 64);
  const uint square = octet / 32, row = octet / 2 % 16, column = octet % 2 * 8;
  const uint kind = square / across / down;
  if (kind > 2) return;
  const uint position = square / across % down * 16 + (kind == 2 ? column : row);
  const uint channel = square % across * 16 + (kind == 2 ? row : column);
  const uint element = (3 * position + kind) * channels + channel;
  Octet v = Octet(0);
  if (kind < 2 && position < positions && channel < channels) v = load8(TYPE, from, element / 8);
  [[unroll]] for (uint i = 0; i < 8; ++i) {
    if (kind == 2 && position + i < positions && channel < channels)
      v[i / 4][i % 4] = load1(TYPE, from, element + 3 * i * channels);
  }
  store8(PACKED_TYPE, to, octet, v);
}
