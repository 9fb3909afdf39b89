#version 460
// The reference's convolution, on CHW, with padding that keeps the size. A thread computes 8 output
// channels of one pixel.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 256) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
layout(push_constant) uniform Arguments {
  Floats source, weight, result;
  int height, width, inputs, outputs, side;
};

void main() {
  const int group = int(gl_WorkGroupID.y * 32768 + gl_WorkGroupID.x);
  const int octets = (outputs + 7) / 8, pixels = height * width;
  const int first = group % octets * 8;
  const int pixel = group / octets * 256 + int(gl_LocalInvocationIndex);
  if (pixel >= pixels) return;
  float sums[8] = float[8](0, 0, 0, 0, 0, 0, 0, 0);
  for (int tap = 0; tap < side * side; ++tap) {
    const int y = pixel / width + tap / side - side / 2, x = pixel % width + tap % side - side / 2;
    if (y < 0 || y >= height || x < 0 || x >= width) continue;
    // This is a do-while loop because lavapipe runs the body of a loop that tests first once too
    // often, and so would load past the end of the weights.
    int c = 0;
    do {
      const float value = source.at[c * pixels + y * width + x];
      [[unroll]] for (int i = 0; i < 8; ++i) {
        sums[i] += value * weight.at[(min(first + i, outputs - 1) * inputs + c) * side * side + tap];
      }
    } while (++c < inputs);
  }
  [[unroll]] for (int i = 0; i < 8; ++i) {
    if (first + i < outputs) result.at[(first + i) * pixels + pixel] = sums[i];
  }
}
