#version 460
// The convolution on int8 cooperative matrices.
#define MATRICES 1
#define INTEGERS 1
#include "product.glsl"
