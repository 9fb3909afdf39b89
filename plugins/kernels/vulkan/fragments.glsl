// The small matrices (fragments) that products are built from:
// Sum (M x N) += Left (M x K) * Right (K x N). Memory holds Left by rows and Right by columns, so
// both are contiguous along K.
//
// A worker is the set of threads that holds a fragment. With MATRICES it is a subgroup, and M, N
// and K are those of the device's cooperative matrices. Otherwise it is one thread, with 4x4
// fragments of 32-bit values. INTEGERS selects int8 summed in int32, instead of floats summed in
// fp32.
#if MATRICES
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#if INTEGERS
#extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
#else
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif
#endif
#include "tensors.glsl"
#include "scaling.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 256;
layout(constant_id = 1) const uint WORKER_THREADS = 1;
layout(constant_id = 2) const uint M = 16;
layout(constant_id = 3) const uint N = 16;
layout(constant_id = 4) const uint K = 16;
const uint WORKERS = THREADS / WORKER_THREADS;

#define EACH(i, count) [[unroll]] for (uint i = 0; i < count; ++i)

// Offsets and pitches count Words. A piece is 16 bytes: PIECE operand elements, or WORDS Words.
#if MATRICES && INTEGERS
#define Word uvec2  // 8 elements, since K may be as small as 8.
const uint PIECE = 16, WORDS = 2;
#define OperandType int8_t
#define SumType int
#elif MATRICES
#define Word uvec4
const uint PIECE = 8, WORDS = 1;
#define OperandType float16_t
#define SumType float
#else
#define Word uvec4
const uint PIECE = 4, WORDS = 1;
#endif

#ifdef MULTIPLY

// The tests define their own matrices, to cover the shapes that lavapipe lacks.

#elif MATRICES

#define Left coopmat<OperandType, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define Right coopmat<OperandType, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define Sum coopmat<SumType, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define ZERO Sum(SumType(0))
#define LOAD_ROWS(f, array, at, pitch) \
  coopMatLoad(f, array, at, pitch, gl_CooperativeMatrixLayoutRowMajor)
#define LOAD_COLUMNS(f, array, at, pitch) \
  coopMatLoad(f, array, at, pitch, gl_CooperativeMatrixLayoutColumnMajor)
#define STORE_ROWS(f, array, at, pitch) \
  coopMatStore(f, array, at, pitch, gl_CooperativeMatrixLayoutRowMajor)
#define LOAD_SUM LOAD_ROWS
#define MULTIPLY(sum, left, right) sum = coopMatMulAdd(left, right, sum)
#define SCALE(sum, factors) sum = sum * factors
#define SCALE_ALL SCALE  // By one float.
uint worker_number() { return gl_SubgroupID; }

#else

#if INTEGERS
#define Line ivec4
#define LINE_OF(word) ivec4(word)
#define WORD_OF(line) uvec4(line)
#else
#define Line vec4
#define LINE_OF(word) uintBitsToFloat(word)
#define WORD_OF(line) floatBitsToUint(line)
#endif
struct Sum {
  Line lines[4];
};
#define Left Sum
#define Right Sum
#define ZERO Sum(Line[4](Line(0), Line(0), Line(0), Line(0)))
#define LOAD_ROWS(f, array, at, pitch) EACH(r, 4) f.lines[r] = LINE_OF(array[(at) + r * (pitch)])
#define LOAD_COLUMNS LOAD_ROWS
#define LOAD_SUM LOAD_ROWS
#define STORE_ROWS(f, array, at, pitch) EACH(r, 4) array[(at) + r * (pitch)] = WORD_OF(f.lines[r])
#define MULTIPLY(sum, left, right) sum = multiplied(sum, left, right)
#define SCALE(sum, factors) EACH(r, 4) sum.lines[r] *= factors.lines[r]
uint worker_number() { return gl_LocalInvocationIndex; }

Sum multiplied(Sum sum, Left left, Right right) {
  EACH(k, 4) {
    const Line across =
        Line(right.lines[0][k], right.lines[1][k], right.lines[2][k], right.lines[3][k]);
    EACH(r, 4) sum.lines[r] += left.lines[r][k] * across;
  }
  return sum;
}

#endif
