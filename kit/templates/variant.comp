#version 460
// Each value becomes a weighted mean of itself and its two neighbours.
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 256) in;

// A tensor is an address, so there are no descriptor sets. plugin.cpp fills these in.
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(push_constant) uniform Arguments {
  Floats x, y;
  uint size;
};

void main() {
  // Work groups come in rows of 32768, so that a dispatch of any size fits any GPU.
  const uint i = (gl_WorkGroupID.y * 32768 + gl_WorkGroupID.x) * 256 + gl_LocalInvocationIndex;
  if (i >= size) return;
  y.at[i] = i == 0 || i + 1 == size ? x.at[i] : (x.at[i - 1] + 2 * x.at[i] + x.at[i + 1]) / 4;
}
