// What every shader shares: loads and stores of any type through a buffer address, and the
// activations. A type is always a specialisation constant, so branches on it cost nothing. Only
// storage is 8 or 16 bits wide here, since older GPUs have no arithmetic of those widths.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

// These must match kernels::Dtype and kernels::Activation.
const uint FP32 = 0, FP16 = 1, BF16 = 2, INT8 = 3;
const uint NONE = 0, RELU = 1, SILU = 2, SOFT_CLAMP = 3, TO_SIGNED = 4, CLAMP = 5;

#define ARRAY(Name, Element, bytes) \
  layout(buffer_reference, buffer_reference_align = bytes) buffer Name { Element at[]; }
ARRAY(Bytes, uint8_t, 1);
ARRAY(Shorts, uint16_t, 2);
ARRAY(Words, uint, 4);
ARRAY(Words2, uvec2, 8);
ARRAY(Words4, uvec4, 16);
ARRAY(Halves, float16_t, 2);
ARRAY(Halves4, f16vec4, 8);
ARRAY(Floats, float, 4);
ARRAY(Floats4, vec4, 16);

// Welford's moments: a count, a mean, and the sum of squared deviations from the mean. Unlike plain
// sums, these lose no precision to a large mean.
struct Moments {
  float count;
  float mean;
  float m2;
};
ARRAY(MomentsArray, Moments, 4);

Moments merge_moments(Moments a, Moments b) {
  const float count = a.count + b.count;
  const float share = b.count / max(count, 1);
  const float delta = b.mean - a.mean;
  return Moments(count, a.mean + delta * share, a.m2 + b.m2 + delta * delta * a.count * share);
}

uint group_index() { return gl_WorkGroupID.y * 32768 + gl_WorkGroupID.x; }
uint ceil_div(uint count, uint unit) { return (count + unit - 1) / unit; }

uint to_bf16(float value) {
  const uint bits = floatBitsToUint(value);
  const bool is_nan = (bits & 0x7fffffffu) > 0x7f800000u;
  return (is_nan ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
}

uvec2 to_bf16(vec4 v) {
  return uvec2(to_bf16(v.x) | to_bf16(v.y) << 16, to_bf16(v.z) | to_bf16(v.w) << 16);
}

vec4 widened(uint type, uvec2 pairs) {
  if (type == FP16) return vec4(unpackHalf2x16(pairs.x), unpackHalf2x16(pairs.y));
  return uintBitsToFloat(uvec4(pairs.x << 16, pairs.x & 0xffff0000u, pairs.y << 16,
                               pairs.y & 0xffff0000u));
}

float load1(uint type, uint64_t data, uint index) {
  if (type == FP32) return Floats(data).at[index];
  return widened(type, uvec2(uint(Shorts(data).at[index]), 0)).x;
}

void store1(uint type, uint64_t data, uint index, float value) {
  if (type == FP32) Floats(data).at[index] = value;
  if (type == FP16) Halves(data).at[index] = float16_t(value);
  if (type == BF16) Shorts(data).at[index] = uint16_t(to_bf16(value));
}

void store4(uint type, uint64_t data, uint quad, vec4 v) {
  if (type == FP32) Floats4(data).at[quad] = v;
  if (type == FP16) Halves4(data).at[quad] = f16vec4(v);
  if (type == BF16) Words2(data).at[quad] = to_bf16(v);
}

// Eight values, such as the channels of one wide load.
#define Vec8 mat2x4

Vec8 load8(uint type, uint64_t data, uint index) {
  if (type == FP32) return Vec8(Floats4(data).at[2 * index], Floats4(data).at[2 * index + 1]);
  const uvec4 raw = Words4(data).at[index];
  return Vec8(widened(type, raw.xy), widened(type, raw.zw));
}

void store8(uint type, uint64_t data, uint index, Vec8 v) {
  store4(type, data, 2 * index, v[0]);
  store4(type, data, 2 * index + 1, v[1]);
}

// NaN stays NaN, so that an overflow is seen in the picture.
vec4 activated(uint activation, vec4 x) {
  const vec4 zero = vec4(0), one = vec4(1);
  switch (activation) {
    case RELU: return mix(x, zero, lessThan(x, zero));
    case SILU: return x / (1 + exp(min(-x, 80)));
    case SOFT_CLAMP: return 3 * tanh(mix(x / 3, 10 * sign(x), greaterThan(abs(x), vec4(30))));
    case TO_SIGNED: return 2 * x - 1;
    case CLAMP: return mix(x, sign(x), greaterThan(abs(x), one));
  }
  return x;
}

Vec8 activated(uint activation, Vec8 x) {
  return Vec8(activated(activation, x[0]), activated(activation, x[1]));
}
