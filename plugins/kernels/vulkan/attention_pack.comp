#version 460
// Packs one image for attention.glsl, padding positions and channels with zeros to multiples of 64.
// The queries come first and then the keys, both as [position][channel]. The values follow as
// [position / K][channel][K]. A work group packs 16 positions of one of the three.
//
// With SCALED, each query, key and value is a block of scaling.glsl. Four floats for each position
// then follow, as [4][position]: the query's scale, the key's, the natural logarithm of the
// value's, and the reciprocal of the value's.
#include "tensors.glsl"
#include "scaling.glsl"

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint TYPE = 0;
layout(constant_id = 1) const uint PACKED_TYPE = 0;
layout(constant_id = 2) const uint K = 16;
const bool SCALED = TYPE == BF16 && PACKED_TYPE == FP16;
const uint POSITIONS = 16, LANES = 16, VALUES = 2;

layout(push_constant) uniform Arguments {
  uint64_t from, to;
  uint positions, channels;
};

shared uint magnitudes[POSITIONS][LANES];
shared float inverse_scales[POSITIONS];

void find_scales(uint kind, uint first_position, uint padded_positions, Floats scales) {
  const uint row = gl_LocalInvocationIndex / LANES, lane = gl_LocalInvocationIndex % LANES;
  const uint position = first_position + row;
  uint magnitude = LEAST_MAGNITUDE;
  for (uint i = lane; position < positions && i < channels / 8; i += LANES) {
    const Vec8 v = load8(TYPE, from, (3 * position + kind) * (channels / 8) + i);
    magnitude = max(magnitude, magnitude_of(v));
  }
  magnitudes[row][lane] = magnitude;
  barrier();
  if (lane == 0) {
    [[unroll]] for (uint i = 1; i < LANES; ++i) magnitude = max(magnitude, magnitudes[row][i]);
    inverse_scales[row] = inverse_scale_of(magnitude);
    const uint at = kind * padded_positions + position;
    scales.at[at] = kind == VALUES ? log(2.0) * scale_exponent(magnitude) : scale_of(magnitude);
    if (kind == VALUES) scales.at[at + padded_positions] = inverse_scale_of(magnitude);
  }
  barrier();
}

void main() {
  const uint width = 64 * ceil_div(channels, 64), padded_positions = 64 * ceil_div(positions, 64);
  const uint kind = group_index() * POSITIONS / padded_positions;
  const uint first_position = group_index() * POSITIONS % padded_positions;
  if (SCALED) {
    find_scales(kind, first_position, padded_positions,
                Floats(to + 2 * uint64_t(3 * padded_positions * width)));
  }
  for (uint first = 4 * gl_LocalInvocationIndex; first < POSITIONS * width; first += 4 * 256) {
    vec4 v;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      const uint row = kind != VALUES ? first / width : first / K / width * K + first % K + i;
      const uint channel = kind != VALUES ? first % width + i : first / K % width;
      const uint position = first_position + row;
      const bool inside = position < positions && channel < channels;
      v[i] = inside ? load1(TYPE, from, (3 * position + kind) * channels + channel) : 0;
      if (SCALED) v[i] *= inverse_scales[row];
    }
    store4(PACKED_TYPE, to, (group_index() * POSITIONS * width + first) / 4, v);
  }
}
