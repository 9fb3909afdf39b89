#version 460
#define MATRICES 0
#define INTEGERS 0
#include "product.glsl"
