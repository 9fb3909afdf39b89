#version 460
#define MATRICES 1
#define INTEGERS 1
#include "product.glsl"
