#version 460
// RMS norm over each pixel's channels, followed by an activation. Eight threads share a pixel.
#include "pixels.glsl"

layout(constant_id = 0) const uint TYPE = 0;
layout(constant_id = 1) const bool CHANNELS_LAST = false;

layout(push_constant) uniform Arguments {
  uint64_t from, to, weight, bias;
  uint channels, area, activation;
  float epsilon;
};

shared float squares[PIXELS][LANES];

void main() {
  const View source = View(from, TYPE, CHANNELS_LAST, channels, area);
  const ThreadPosition thread = thread_position(source);
  const uint end = thread.pixel < area ? channels : 0;
  float sum = 0;
  for (uint first = 8 * thread.lane; first < end; first += 8 * LANES) {
    const Vec8 v = load_channels(source, thread.image, thread.pixel, first);
    sum += dot(v[0], v[0]) + dot(v[1], v[1]);
  }
  squares[thread.pixel % PIXELS][thread.lane] = sum;
  barrier();
  sum = float(channels) * epsilon;
  [[unroll]] for (uint lane = 0; lane < LANES; ++lane) sum += squares[thread.pixel % PIXELS][lane];
  const float factor = sqrt(float(channels)) / max(sqrt(sum), 1e-12);
  for (uint first = 8 * thread.lane; first < end; first += 8 * LANES) {
    Vec8 v = matrixCompMult(load_channels(source, thread.image, thread.pixel, first) * factor,
                             load8(FP32, weight, first / 8));
    if (bias != 0) v += load8(FP32, bias, first / 8);
    store_channels(View(to, TYPE, CHANNELS_LAST, channels, area), thread.image, thread.pixel, first,
                   activated(activation, v));
  }
}
