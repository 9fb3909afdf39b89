#version 460
#define MATRICES 0
#define INTEGERS 1
#include "product.glsl"
