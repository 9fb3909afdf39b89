#version 460
// Each work group counts its own visits.
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
layout(push_constant) uniform Arguments { Words visits; };

void main() { atomicAdd(visits.at[gl_WorkGroupID.y * 32768 + gl_WorkGroupID.x], 1); }
