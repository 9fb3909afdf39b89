#version 460
// A thread gathers one value of dx, and computes the taps on the fly. cubic.hpp has the method.
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 256) in;
layout(constant_id = 0) const bool INTEGERS = false;

struct Axis {
  int source, resized;
  float scale;
};
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(push_constant) uniform Arguments {
  Floats dy, dx;
  uint count;
  Axis down, across;
};

// Returns the weight with which resized pixel i contributes to this source pixel.
float weight_of(int pixel, int i, Axis axis) {
  int whole;
  float fraction;
  if (INTEGERS) {
    const int unit = 2 * axis.resized, at = (2 * i + 1) * axis.source + axis.resized;
    whole = at / unit - 1;
    fraction = float(at % unit) / float(unit);
  } else {
    const float at = (float(i) + 0.5) * axis.scale - 0.5;
    whole = int(floor(at));
    fraction = at - float(whole);
  }
  const float alpha = -0.75;
  const vec4 x = abs(vec4(-1, 0, 1, 2) - fraction);
  const vec4 weights = mix(alpha * (((x - 5) * x + 8) * x - 4),
                           ((alpha + 2) * x - (alpha + 3)) * x * x + 1, bvec4(0, 1, 1, 0));
  const ivec4 pixels = clamp(whole + ivec4(-1, 0, 1, 2), 0, axis.source - 1);
  return dot(weights, vec4(equal(pixels, ivec4(pixel))));
}

// Returns the range [x, y) of resized pixels that may have a tap on this source pixel.
ivec2 candidates_of(int pixel, Axis axis) {
  return ivec2(max(pixel - 3, 0) * axis.resized / axis.source,
               min((pixel + 3) * axis.resized / axis.source + 1, axis.resized));
}

void main() {
  const uint index = (gl_WorkGroupID.y * 32768 + gl_WorkGroupID.x) * 256 + gl_LocalInvocationIndex;
  if (index >= count) return;
  const int x = int(index % across.source), y = int(index / across.source % down.source);
  const uint plane = index / across.source / down.source * down.resized * across.resized;
  const ivec2 rows = candidates_of(y, down), columns = candidates_of(x, across);
  float sum = 0;
  for (int i = rows.x; i < rows.y; ++i) {
    const float row = weight_of(y, i, down);
    for (int j = columns.x; row != 0 && j < columns.y; ++j)
      sum += row * weight_of(x, j, across) * dy.at[plane + i * across.resized + j];
  }
  dx.at[index] = sum;
}
