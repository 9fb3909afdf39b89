#version 460
// The attention shader without cooperative matrices, for any floating-point type.
#define MATRICES 0
#define INTEGERS 0
#include "attention.glsl"
