#version 460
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
  const Seat seat = seat_in(source);
  const uint end = seat.pixel < area ? channels : 0;
  float sum = 0;
  for (uint first = 8 * seat.lane; first < end; first += 8 * LANES) {
    const Octet v = load_channels(source, seat.image, seat.pixel, first);
    sum += dot(v[0], v[0]) + dot(v[1], v[1]);
  }
  squares[seat.pixel % PIXELS][seat.lane] = sum;
  barrier();
  sum = float(channels) * epsilon;
  [[unroll]] for (uint lane = 0; lane < LANES; ++lane) sum += squares[seat.pixel % PIXELS][lane];
  const float factor = sqrt(float(channels)) / max(sqrt(sum), 1e-12);
  for (uint first = 8 * seat.lane; first < end; first += 8 * LANES) {
    Octet v = matrixCompMult(load_channels(source, seat.image, seat.pixel, first) * factor,
                             load8(FP32, weight, first / 8));
    if (bias != 0) v += load8(FP32, bias, first / 8);
    store_channels(View(to, TYPE, CHANNELS_LAST, channels, area), seat.image, seat.pixel, first,
                   activated(activation, v));
  }
}
