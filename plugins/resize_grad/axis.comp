#version 460
// Computes the gradient along one axis, with cubic.hpp's Taps. Pixels are `step` values apart.
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 256) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Arguments {
  Floats from, to, weights;
  Words firsts, counts;
  uint count, source, resized, step, max_count;
};

void main() {
  const uint index = (gl_WorkGroupID.y * 32768 + gl_WorkGroupID.x) * 256 + gl_LocalInvocationIndex;
  if (index >= count) return;
  const uint pixel = index / step % source;
  const uint first = (index / step / source * resized + firsts.at[pixel]) * step + index % step;
  const uint taps = counts.at[pixel];
  float sum = 0;
  for (uint i = 0; i < taps; ++i)
    sum += weights.at[pixel * max_count + i] * from.at[first + i * step];
  to.at[index] = sum;
}
