#version 460
#define MATRICES 1
#define INTEGERS 0
#include "emulated_matrices.glsl"
#include "../../plugins/kernels/vulkan/attention.glsl"
