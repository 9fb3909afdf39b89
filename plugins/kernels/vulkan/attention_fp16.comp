#version 460
#define MATRICES 1
#define INTEGERS 0
#include "attention.glsl"
