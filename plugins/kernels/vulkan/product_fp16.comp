#version 460
// The convolution on fp16 cooperative matrices.
#define MATRICES 1
#define INTEGERS 0
#include "product.glsl"
