// Attention that never stores its score matrix. A work group takes 64 queries and up to 512 of the
// result's channels, and walks the keys 64 at a time. It keeps each query's highest score and total
// weight so far, and rescales its accumulators whenever the highest score rises.
//
// attention_pack.comp packs the operands. They pass through shared memory in stages, and each stage
// is loaded while the one before is multiplied: first the queries and keys, a chunk of channels at
// a time, and then the values, K keys at a time. Four threads share a query's softmax.
//
// With SCALED, each query, key and value has been divided by a scale of its own, to fit fp16. The
// first two scales multiply the score. The value's must multiply the weight, which is fp16 too. So
// its logarithm is added to the score, and the highest score is that of the largest contribution.
// The total weight leaves that scale out again.
#include "fragments.glsl"

layout(constant_id = 5) const uint TYPE = 0;
// A worker's share of the result is DOWN x ACROSS fragments.
layout(constant_id = 6) const uint DOWN = 4;
layout(constant_id = 7) const uint ACROSS = 4;

layout(push_constant) uniform Arguments {
  Words4 operands;
  uint64_t result;
  uint positions, channels;
};

const uint BLOCK = 64;
const uint SCORES_EACH = BLOCK / M * (BLOCK / N) / WORKERS;
const uint WORKERS_ACROSS = WORKERS / (BLOCK / M / DOWN);
const uint SLICE = WORKERS_ACROSS * ACROSS * N;
const uint CHUNK = 8 * PIECE;
const bool SCALED = MATRICES != 0 && TYPE == BF16;
// Weights in fp16 are large, so that the many small ones stay within its normal range.
const float HIGHEST_WEIGHT = MATRICES != 0 ? 16384 : 1;

// The layout of shared memory, in 16-byte pieces. Chunks, scores and values reuse one region in
// turn. Without MATRICES, the weights overwrite the scores, and the values follow the weights.
const uint CHUNK_PITCH = 9, VALUE_PITCH = K / PIECE;
const uint SCORE_PITCH = BLOCK / 4 + 1, WEIGHT_PITCH = BLOCK / PIECE + 1;
const uint KEYS = BLOCK * CHUNK_PITCH;
const uint SCALES = BLOCK * SCORE_PITCH;  // The four rows of 64 scales follow the scores.
const uint WEIGHTS = MATRICES != 0 ? 2 * KEYS : 0;
const uint VALUES = MATRICES != 0 ? 0 : BLOCK * WEIGHT_PITCH;
const uint FACTORS = MATRICES != 0 ? WEIGHTS + BLOCK * WEIGHT_PITCH : VALUES + 512;
const uint VALUE_LOADS = (SLICE * VALUE_PITCH + THREADS - 1) / THREADS;
shared uvec4 smem[FACTORS + BLOCK * 4];
shared float quarters[BLOCK * 4];

Sum sums[DOWN][ACROSS];
float highest = -3e38;
float total = 0;  // The sum of the weights in this thread's quarter of the keys.

uint first_query, first_channel;
uvec4 next[4];

uint row_pieces() { return ceil_div(channels, 64) * (64 / PIECE); }
uint padded_positions() { return ceil_div(positions, BLOCK) * BLOCK; }

void fetch_chunk(uint first_key, uint channel) {
  EACH(i, 4) {
    const uint first = i < 2 ? first_query : padded_positions() + first_key;
    const uint row = first + i % 2 * 32 + gl_LocalInvocationIndex / 8;
    next[i] = operands.at[row * row_pieces() + channel / PIECE + gl_LocalInvocationIndex % 8];
  }
}

void stage_chunk() {
  barrier();
  EACH(i, 4) {
    smem[(i * 32 + gl_LocalInvocationIndex / 8) * CHUNK_PITCH + gl_LocalInvocationIndex % 8] =
        next[i];
  }
  barrier();
}

// Channels past the end repeat the last one, and their results are never written.
void fetch_values(uint key) {
  EACH(i, VALUE_LOADS) {
    const uint piece = first_channel * VALUE_PITCH + i * THREADS + gl_LocalInvocationIndex;
    next[i] = operands.at[(2 * padded_positions() + key) * row_pieces() +
                          min(piece, K * row_pieces() - 1)];
  }
}

void stage_values() {
  barrier();
  EACH(i, VALUE_LOADS) smem[VALUES + i * THREADS + gl_LocalInvocationIndex] = next[i];
  barrier();
}

uint first_row() { return worker_number() / WORKERS_ACROSS * DOWN * M; }

// The rows of scales that attention_pack.comp writes.
const uint QUERY_SCALE = 0, KEY_SCALE = 1, LOG_VALUE_SCALE = 2, INVERSE_VALUE_SCALE = 3;

uvec4 fetch_scales(uint first_key) {
  const uint row = gl_LocalInvocationIndex / 16 % 4;
  const uint first = row * padded_positions() + (row == QUERY_SCALE ? first_query : first_key);
  return operands.at[3 * padded_positions() * row_pieces() + first / 4 +
                     gl_LocalInvocationIndex % 16];
}

// Returns the scales of four adjacent queries or keys of the block.
vec4 staged_scales(uint row, uint quad) { return uintBitsToFloat(smem[SCALES + 16 * row + quad]); }

void score(uint first_key) {
  uvec4 scales;
  if (SCALED) scales = fetch_scales(first_key);
  const uint first = worker_number() * SCORES_EACH;
  Sum scores[SCORES_EACH];
  EACH(i, SCORES_EACH) scores[i] = ZERO;
  [[dont_unroll]] for (uint channel = 0; channel < channels; channel += CHUNK) {
    stage_chunk();
    // Always fetch something: inside a branch, the loads would be waited for at once.
    fetch_chunk(first_key, channel + CHUNK < channels ? channel + CHUNK : channel);
    [[dont_unroll]] for (uint along = 0; along < 8; along += K / PIECE) {
      Right keys;
      EACH(i, SCORES_EACH) {
        const uint row = (first + i) % (BLOCK / M) * M, column = (first + i) / (BLOCK / M) * N;
        if (i % (BLOCK / M) == 0) {
          LOAD_COLUMNS(keys, smem, KEYS + column * CHUNK_PITCH + along, CHUNK_PITCH);
        }
        Left queries;
        LOAD_ROWS(queries, smem, row * CHUNK_PITCH + along, CHUNK_PITCH);
        MULTIPLY(scores[i], queries, keys);
      }
    }
  }
  fetch_values(first_key);
  barrier();
  if (SCALED && gl_LocalInvocationIndex < 64) smem[SCALES + gl_LocalInvocationIndex] = scales;
  EACH(i, SCORES_EACH) {
    const uint row = (first + i) % (BLOCK / M) * M, column = (first + i) / (BLOCK / M) * N;
    STORE_ROWS(scores[i], smem, row * SCORE_PITCH + column / 4, SCORE_PITCH);
  }
}

// Returns the values of all four threads that share this query.
vec4 exchange_in_quad(float value) {
  const uint first = gl_LocalInvocationIndex / 4 * 4;
  quarters[gl_LocalInvocationIndex] = value;
  barrier();
  return vec4(quarters[first], quarters[first + 1], quarters[first + 2], quarters[first + 3]);
}

float highest_of(vec4 v) { return max(max(v.x, v.y), max(v.z, v.w)); }

// Multiplies the query's accumulators by a factor, which all its threads pass. Contains a barrier.
void scale_sums(float factor) {
  smem[FACTORS + gl_LocalInvocationIndex] = uvec4(floatBitsToUint(factor));
  barrier();
  EACH(i, DOWN) {
    Sum factors;
    LOAD_SUM(factors, smem, FACTORS + (first_row() + i * M) * 4, 4);
    EACH(j, ACROSS) SCALE(sums[i][j], factors);
  }
}

void scores_to_weights(uint first_key) {
  const uint row = gl_LocalInvocationIndex / 4, quarter = gl_LocalInvocationIndex % 4;
  vec4 s[4];  // This thread's 16 scores, which become weights.
  const float query_scale =
      inversesqrt(float(channels)) * (SCALED ? staged_scales(QUERY_SCALE, row / 4)[row % 4] : 1);
  EACH(i, 4) {
    const uvec4 keys = first_key + 16 * quarter + 4 * i + uvec4(0, 1, 2, 3);
    const uint quad = 4 * quarter + i;
    const vec4 raw = uintBitsToFloat(smem[row * SCORE_PITCH + quad]);
    s[i] = SCALED ? raw * (query_scale * staged_scales(KEY_SCALE, quad)) +
                        staged_scales(LOG_VALUE_SCALE, quad)
                  : raw * query_scale;
    s[i] = mix(vec4(-3e38), s[i], lessThan(keys, uvec4(positions)));
  }
  const float before = highest;
  highest = max(highest,
                highest_of(exchange_in_quad(highest_of(max(max(s[0], s[1]), max(s[2], s[3]))))));
  const float factor = exp(max(before - highest, -200));
  vec4 added = vec4(0);
  EACH(i, 4) {
    s[i] = HIGHEST_WEIGHT * exp(mix(s[i] - highest, vec4(-200), lessThan(s[i], vec4(-1e38))));
    added += SCALED ? s[i] * staged_scales(INVERSE_VALUE_SCALE, 4 * quarter + i) : s[i];
  }
  total = total * factor + dot(added, vec4(1));
  const uint at = WEIGHTS + row * WEIGHT_PITCH + quarter * 16 / PIECE;
#if MATRICES
  EACH(i, 2) {
    const f16vec4 low = f16vec4(s[2 * i]), high = f16vec4(s[2 * i + 1]);
    smem[at + i] = uvec4(packFloat2x16(low.xy), packFloat2x16(low.zw), packFloat2x16(high.xy),
                         packFloat2x16(high.zw));
  }
#else
  EACH(i, 4) smem[at + i] = floatBitsToUint(s[i]);
#endif
  scale_sums(factor);
}

void accumulate_values(uint first_key) {
  const uint column = worker_number() % WORKERS_ACROSS * ACROSS * N;
  [[dont_unroll]] for (uint key = 0; key < BLOCK; key += K) {
    stage_values();
    if (key + K < BLOCK) {
      fetch_values(first_key + key + K);
    } else if (first_key + BLOCK < positions) {
      fetch_chunk(first_key + BLOCK, 0);
    }
    // More than four fragments of values at once would not fit the registers.
    EACH(four, (ACROSS + 3) / 4) {
      const uint count = min(ACROSS - 4 * four, 4);
      Right values[4];
      EACH(j, count) {
        LOAD_COLUMNS(values[j], smem, VALUES + (column + (4 * four + j) * N) * VALUE_PITCH,
                     VALUE_PITCH);
      }
      EACH(i, DOWN) {
        Left weights;
        LOAD_ROWS(weights, smem, WEIGHTS + (first_row() + i * M) * WEIGHT_PITCH + key / PIECE,
                  WEIGHT_PITCH);
        EACH(j, count) MULTIPLY(sums[i][4 * four + j], weights, values[j]);
      }
    }
  }
}

// Writes the results through shared memory, one fragment of each worker at a time.
void write_results() {
  const uint pieces = M * N / 4;
  [[dont_unroll]] for (uint pass = 0; pass < DOWN * ACROSS; ++pass) {
    barrier();
    EACH(i, DOWN) EACH(j, ACROSS) {
      if (i * ACROSS + j == pass) STORE_ROWS(sums[i][j], smem, worker_number() * pieces, N / 4);
    }
    barrier();
    for (uint piece = gl_LocalInvocationIndex; piece < WORKERS * pieces; piece += THREADS) {
      const uint worker = piece / pieces;
      const uint query = first_query + (worker / WORKERS_ACROSS * DOWN + pass / ACROSS) * M +
                         piece % pieces / (N / 4);
      const uint channel = first_channel + (worker % WORKERS_ACROSS * ACROSS + pass % ACROSS) * N +
                           piece % (N / 4) * 4;
      if (query < positions && channel < channels)
        store4(TYPE, result, (query * channels + channel) / 4, uintBitsToFloat(smem[piece]));
    }
  }
}

void main() {
  const uint slices = ceil_div(channels, SLICE);
  first_query = group_index() / slices * BLOCK;
  first_channel = group_index() % slices * SLICE;
  EACH(i, DOWN) EACH(j, ACROSS) sums[i][j] = ZERO;
  fetch_chunk(0, 0);
  [[dont_unroll]] for (uint first_key = 0; first_key < positions; first_key += BLOCK) {
    score(first_key);
    barrier();
    scores_to_weights(first_key);
    accumulate_values(first_key);
  }
  scale_sums(1 / dot(exchange_in_quad(total), vec4(1)));
  write_results();
}
