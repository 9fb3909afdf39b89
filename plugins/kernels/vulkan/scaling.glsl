// Lets bf16 values be multiplied as fp16, which has 3 more bits of precision but a far smaller
// range. A block of values is divided by a power of two that brings the largest into [2^14, 2^15),
// and the fp32 sums are multiplied by it again. Values down to 2^-28 of the largest stay exact.
//
// A block's magnitude is a number that grows with its largest finite value, so the magnitudes of
// parts combine by max(). Infinities and NaN do not count, and pass through the scaling unchanged.

// The magnitude of a block of zeros. Its scale, 2^-80, leaves room to sum many of its reciprocals.
const uint LEAST_MAGNITUDE = 62;

// Ranks floats, given as bits, by their absolute values. The top byte is the exponent field plus 1,
// which wraps around for infinities and NaN, and so ranks those below zero.
uvec4 rank_of(uvec4 bits) { return (bits << 1) + (1u << 24); }
vec4 value_of(uvec4 rank) { return uintBitsToFloat((rank - (1u << 24)) >> 1); }

uint magnitude_of(Vec8 v) {
  const uvec4 ranks = max(rank_of(floatBitsToUint(v[0])), rank_of(floatBitsToUint(v[1])));
  return max(max(ranks.x, ranks.y), max(ranks.z, ranks.w)) >> 24;
}

float power_of_two(int exponent) { return intBitsToFloat((max(exponent, -126) + 127) << 23); }
int scale_exponent(uint magnitude) { return int(magnitude) - 1 - 127 - 14; }

float scale_of(uint magnitude) { return power_of_two(scale_exponent(magnitude)); }
float inverse_scale_of(uint magnitude) { return power_of_two(-scale_exponent(magnitude)); }
