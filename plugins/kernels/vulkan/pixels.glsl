// Loads and stores eight channels of a pixel, in NHWC or NCHW. A work group has 32 pixels with 8
// threads each, ordered so that adjacent threads touch adjacent memory.
#include "tensors.glsl"

layout(local_size_x = 256) in;
const uint PIXELS = 32, LANES = 8;

struct View {
  uint64_t data;
  uint type;
  bool channels_last;  // If true, `channels` is a multiple of 8.
  uint channels;
  uint area;
};

struct ThreadPosition {
  uint image;
  uint pixel;
  uint lane;
};

ThreadPosition thread_position(View view) {
  const uint thread = gl_LocalInvocationIndex;
  const uint groups = ceil_div(view.area, PIXELS);
  const uint first = group_index() % groups * PIXELS;
  return view.channels_last
             ? ThreadPosition(group_index() / groups, first + thread / LANES, thread % LANES)
             : ThreadPosition(group_index() / groups, first + thread % PIXELS, thread / PIXELS);
}

// Channels past the view's last are read as 0.
Vec8 load_channels(View view, uint image, uint pixel, uint first) {
  Vec8 v = Vec8(0);
  if (view.channels_last && first < view.channels) {
    v = load8(view.type, view.data, ((image * view.area + pixel) * view.channels + first) / 8);
  }
  [[unroll]] for (uint i = 0; i < 8; ++i) {
    if (view.channels_last || first + i >= view.channels) continue;
    v[i / 4][i % 4] =
        load1(view.type, view.data, (image * view.channels + first + i) * view.area + pixel);
  }
  return v;
}

void store_channels(View view, uint image, uint pixel, uint first, Vec8 v) {
  if (view.channels_last) {
    store8(view.type, view.data, ((image * view.area + pixel) * view.channels + first) / 8, v);
  }
  [[unroll]] for (uint i = 0; i < 8; ++i) {
    if (view.channels_last || first + i >= view.channels) continue;
    store1(view.type, view.data, (image * view.channels + first + i) * view.area + pixel,
           v[i / 4][i % 4]);
  }
}
