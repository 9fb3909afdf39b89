#version 460
// Reduces moments to each channel's scale and shift. A work group takes one group of one image.
#include "tensors.glsl"

layout(local_size_x = 256) in;

layout(push_constant) uniform Arguments {
  uint64_t moments, to, weight, bias;
  uint channels, groups, parts, to_stride;
  float epsilon;
};

shared Moments all[256];

void main() {
  const uint thread = gl_LocalInvocationIndex;
  const uint image = group_index() / groups;
  const uint group_channels = channels / groups;
  const uint first = group_index() % groups * group_channels;
  Moments local = Moments(0, 0, 0);
  for (uint i = thread; i < parts * group_channels; i += 256) {
    const uint at = (image * parts + i / group_channels) * channels + first + i % group_channels;
    local = merge_moments(local, MomentsArray(moments).at[at]);
  }
  all[thread] = local;
  for (uint others = 128; others > 0; others /= 2) {
    barrier();
    if (thread < others) all[thread] = merge_moments(all[thread], all[thread + others]);
  }
  barrier();
  const float factor = inversesqrt(max(all[0].m2, 0) / all[0].count + epsilon);
  for (uint channel = first + thread; channel < first + group_channels; channel += 256) {
    const float scale = factor * Floats(weight).at[channel];
    Floats(to).at[image * to_stride + channel] = scale;
    Floats(to).at[image * to_stride + channels + channel] =
        Floats(bias).at[channel] - all[0].mean * scale;
  }
}
