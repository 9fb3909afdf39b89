#version 460
// The convolution without cooperative matrices, for any floating-point type.
#define MATRICES 0
#define INTEGERS 0
#include "product.glsl"
