#version 460
// The attention shader on fp16 cooperative matrices.
#define MATRICES 1
#define INTEGERS 0
#include "attention.glsl"
