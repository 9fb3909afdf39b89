#version 460
// Implements kernels::Blend. A thread handles one value.
#include "tensors.glsl"

layout(local_size_x = 256) in;

layout(push_constant) uniform Arguments {
  Floats from, to, rows, columns;
  uint count, height, width, from_area, from_width, to_area, to_width, interpolates;
};

void main() {
  const uint index = group_index() * 256 + gl_LocalInvocationIndex;
  if (index >= count) return;
  const uint x = index % width, y = index / width % height, channel = index / width / height;
  const uint target = channel * to_area + y * to_width + x;
  const float value = from.at[channel * from_area + y * from_width + x];
  const float current = to.at[target];
  to.at[target] =
      current + rows.at[y] * columns.at[x] * (interpolates != 0 ? value - current : value);
}
