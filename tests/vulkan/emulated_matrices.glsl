// Cooperative matrices of any shape, for subgroups of any size, in place of those in fragments.glsl.
// Lavapipe's own are only 8x8x8 in subgroups of 8. Each thread has up to two runs of 4 sums, and
// loads just the rows and columns that those need, so no thread needs another.
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

struct Fragment {
  uvec4 lines[4][4];  // [run or column][word]; a sum is in word 0
};
#define Left Fragment
#define Right Fragment
#define Sum Fragment

Fragment zero() {
  Fragment f;
  f.lines[0][0] = f.lines[1][0] = uvec4(0);
  return f;
}
#define ZERO zero()

uvec4 whole(uvec4 word) { return word; }
uvec4 whole(uvec2 word) { return uvec4(word, 0, 0); }

#define RUNS (M * N / 4 / WORKER_THREADS)
#define ROW_OF(run) ((gl_LocalInvocationIndex % WORKER_THREADS + run * WORKER_THREADS) / (N / 4))
#define QUAD (gl_LocalInvocationIndex % (N / 4))
#define DEPTH (K * WORDS / PIECE)

#define LOAD_ROWS(f, array, at, pitch) \
  EACH(r, RUNS) EACH(w, DEPTH) f.lines[r][w] = whole(array[(at) + ROW_OF(r) * (pitch) + w])
#define LOAD_COLUMNS(f, array, at, pitch) \
  EACH(c, 4) EACH(w, DEPTH) f.lines[c][w] = whole(array[(at) + (4 * QUAD + c) * (pitch) + w])
#define LOAD_SUM(f, array, at, pitch) \
  EACH(r, RUNS) f.lines[r][0] = array[(at) + ROW_OF(r) * (pitch) + QUAD]
#define STORE_ROWS(f, array, at, pitch)                                   \
  EACH(r, RUNS) EACH(w, WORDS) array[(at) + ROW_OF(r) * (pitch) + QUAD * WORDS + w] = \
      Word(w == 0 ? f.lines[r][0] : f.lines[r][0].zwzw)
#define MULTIPLY(sum, left, right)                                                          \
  EACH(r, RUNS) EACH(c, 4) EACH(w, DEPTH) sum.lines[r][0][c] =                              \
      added(sum.lines[r][0][c], left.lines[r][w], right.lines[c][w])
#define SCALE(sum, factors) \
  EACH(r, RUNS) sum.lines[r][0] = floatBitsToUint(uintBitsToFloat(sum.lines[r][0]) * uintBitsToFloat(factors.lines[r][0]))
#define SCALE_ALL(sum, factor) \
  EACH(r, RUNS) sum.lines[r][0] = floatBitsToUint(uintBitsToFloat(sum.lines[r][0]) * factor)
#define worker_number() (gl_LocalInvocationIndex / WORKER_THREADS)

#if INTEGERS
ivec4 bytes_of(uint word) { return ivec4(uvec4(word) << uvec4(24, 16, 8, 0)) >> 24; }
uint added(uint sum, uvec4 a, uvec4 b) {
  const ivec4 v = bytes_of(a.x) * bytes_of(b.x) + bytes_of(a.y) * bytes_of(b.y);
  return sum + uint(v.x + v.y + v.z + v.w);
}
#else
vec4 halves_of(uvec2 words) { return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }
uint added(uint sum, uvec4 a, uvec4 b) {
  return floatBitsToUint(uintBitsToFloat(sum) + dot(halves_of(a.xy), halves_of(b.xy)) +
                         dot(halves_of(a.zw), halves_of(b.zw)));
}
#endif
