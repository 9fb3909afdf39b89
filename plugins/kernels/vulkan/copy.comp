#version 460
// Implements kernels::StridedCopy. Sizes and pitches count UNIT-byte units, one for each thread.
#include "tensors.glsl"

layout(local_size_x = 256) in;
layout(constant_id = 0) const uint UNIT = 2;

layout(push_constant) uniform Arguments {
  uint64_t from, to;
  uint count, run, rows, from_row, to_row, from_plane, to_plane;
};

void main() {
  const uint index = group_index() * 256 + gl_LocalInvocationIndex;
  if (index >= count) return;
  const uint row = index / run % rows, plane = index / run / rows;
  const uint source = plane * from_plane + row * from_row + index % run;
  const uint target = plane * to_plane + row * to_row + index % run;
  if (UNIT == 16) Words4(to).at[target] = Words4(from).at[source];
  if (UNIT == 4) Words(to).at[target] = Words(from).at[source];
  if (UNIT == 2) Shorts(to).at[target] = Shorts(from).at[source];
}
