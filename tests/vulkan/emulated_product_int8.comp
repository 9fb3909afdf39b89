#version 460
#define MATRICES 1
#define INTEGERS 1
#include "emulated_matrices.glsl"
#include "../../plugins/kernels/vulkan/product.glsl"
