#version 460
// Converts between any types and layouts, with a nearest upsampling by `factor`.
#include "pixels.glsl"

layout(constant_id = 0) const uint FROM_TYPE = 0;
layout(constant_id = 1) const bool FROM_LAST = false;
layout(constant_id = 2) const uint TO_TYPE = 0;
layout(constant_id = 3) const bool TO_LAST = false;

layout(push_constant) uniform Arguments {
  uint64_t from, to;
  uint from_channels, to_channels;
  uint area, width;  // The result's area and width.
  uint factor;
};

void main() {
  const View source = View(from, FROM_TYPE, FROM_LAST, from_channels, area / (factor * factor));
  const View result = View(to, TO_TYPE, TO_LAST, to_channels, area);
  const ThreadPosition thread =
      thread_position(View(to, TO_TYPE, FROM_LAST && TO_LAST, to_channels, area));
  if (thread.pixel >= area) return;
  const uint pixel =
      thread.pixel / width / factor * (width / factor) + thread.pixel % width / factor;
  for (uint first = 8 * thread.lane; first < to_channels; first += 8 * LANES) {
    store_channels(result, thread.image, thread.pixel, first,
                   load_channels(source, thread.image, pixel, first));
  }
}
