#version 460
// Computes each channel's moments in each part of an image, as [image][part][channel]. A work group
// takes one part of SIDE channels: 32 adjacent ones in NHWC, and a single plane in NCHW.
#include "tensors.glsl"

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint TYPE = 0;
layout(constant_id = 1) const uint SIDE = 1;

layout(push_constant) uniform Arguments {
  uint64_t from, to;
  uint channels, area, parts, channel_stride, pixel_stride;
};

shared Moments all[256];

void main() {
  const uint thread = gl_LocalInvocationIndex;
  const uint sides = ceil_div(channels, SIDE);
  const uint channel = group_index() % sides * SIDE + thread % SIDE;
  const uint part = group_index() / sides % parts;
  const uint image = group_index() / sides / parts;
  const uint span = ceil_div(area, parts);
  const uint end = channel < channels ? min((part + 1) * span, area) : 0;
  const uint plane = image * channels * area + channel * channel_stride;

  // Sum the differences from the first value, four loads at a time.
  const uint step = 256 / SIDE;
  uint pixel = part * span + thread / SIDE;
  const float pivot = pixel < end ? load1(TYPE, from, plane + pixel * pixel_stride) : 0;
  float count = 0, sum = 0, squares = 0;
  for (; pixel < end; pixel += 4 * step) {
    const uvec4 pixels = pixel + step * uvec4(0, 1, 2, 3);
    const uvec4 at = plane + min(pixels, end - 1) * pixel_stride;
    const vec4 present = vec4(lessThan(pixels, uvec4(end)));
    const vec4 delta = present * (vec4(load1(TYPE, from, at.x), load1(TYPE, from, at.y),
                                     load1(TYPE, from, at.z), load1(TYPE, from, at.w)) - pivot);
    count += dot(present, present);
    sum += dot(delta, present);
    squares += dot(delta, delta);
  }
  const float mean = sum / max(count, 1);
  all[thread] = Moments(count, pivot + mean, squares - sum * mean);
  for (uint others = 128; others >= SIDE; others /= 2) {
    barrier();
    if (thread < others) all[thread] = merge_moments(all[thread], all[thread + others]);
  }
  if (thread < SIDE && channel < channels)
    MomentsArray(to).at[(image * parts + part) * channels + channel] = all[thread];
}
