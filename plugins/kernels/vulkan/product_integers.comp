#version 460
// The int8 convolution without cooperative matrices.
#define MATRICES 0
#define INTEGERS 1
#include "product.glsl"
