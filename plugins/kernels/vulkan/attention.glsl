// Attention that never stores its score matrix. A work group takes 64 queries and up to 512 of the
// result's channels, and meets the keys 64 at a time. It keeps each query's highest score and total
// weight so far, and scales its sums down whenever the highest rises.
//
// Four threads share a query's softmax. The operands are those of attention_pack.comp.
#include "fragments.glsl"

layout(constant_id = 5) const uint TYPE = 0;
layout(constant_id = 6) const uint DOWN = 4;  // a worker's fragments of the result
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
const uint QUERIES = 0, KEYS = 1, VALUES = 2;

// Without matrices, the weights take the scores' place.
const uint SCORE_PITCH = BLOCK / 4 + 1, WEIGHT_PITCH = BLOCK / PIECE + 1;
const uint WEIGHTS = MATRICES != 0 ? BLOCK * SCORE_PITCH : 0;
const uint FACTORS = WEIGHTS + BLOCK * WEIGHT_PITCH;
shared uvec4 room[FACTORS + BLOCK * 4];
shared float quarters[BLOCK * 4];

Sum sums[DOWN][ACROSS];
float highest = -3e38;
float total = 0;  // of this thread's quarter

uint place_of(uint kind, uint position, uint channel) {
  const uint square = (kind * 4 * divided_up(positions, BLOCK) + position / 16) *
                          divided_up(channels, 16) + channel / 16;
  const uint within =
      kind == VALUES ? channel % 16 * 16 + position % 16 : position % 16 * 16 + channel % 16;
  return square * (256 / PIECE) + within / PIECE;
}

uint first_row() { return worker_number() / WORKERS_ACROSS * DOWN * M; }

void score(uint first_query, uint first_key) {
  const uint first = worker_number() * SCORES_EACH;
  Sum scores[SCORES_EACH];
  EACH(i, SCORES_EACH) scores[i] = ZERO;
  for (uint square = 0; square < channels; square += 16) {
    EACH(slab, 16 / K) {
      const uint channel = square + slab * K;
      Right keys;
      EACH(i, SCORES_EACH) {
        const uint row = (first + i) % (BLOCK / M) * M, column = (first + i) / (BLOCK / M) * N;
        if (i % (BLOCK / M) == 0) {
          LOAD_COLUMNS(keys, operands.at, place_of(KEYS, first_key + column, channel), 16 / PIECE);
        }
        Left queries;
        LOAD_ROWS(queries, operands.at, place_of(QUERIES, first_query + row, channel), 16 / PIECE);
        MULTIPLY(scores[i], queries, keys);
      }
    }
  }
  if (MATRICES == 0) barrier();
  EACH(i, SCORES_EACH) {
    const uint row = (first + i) % (BLOCK / M) * M, column = (first + i) / (BLOCK / M) * N;
    STORE_ROWS(scores[i], room, row * SCORE_PITCH + column / 4, SCORE_PITCH);
  }
}

// From each of the query's four threads.
vec4 exchanged(float own) {
  const uint first = gl_LocalInvocationIndex / 4 * 4;
  quarters[gl_LocalInvocationIndex] = own;
  barrier();
  return vec4(quarters[first], quarters[first + 1], quarters[first + 2], quarters[first + 3]);
}

float highest_of(vec4 v) { return max(max(v.x, v.y), max(v.z, v.w)); }

// Multiplies the query's sums by a factor, which each of its threads gives. It has a barrier.
void scale_sums(float factor) {
  room[FACTORS + gl_LocalInvocationIndex] = uvec4(floatBitsToUint(factor));
  barrier();
  EACH(i, DOWN) {
    Sum factors;
    LOAD_ROWS(factors, room, FACTORS + (first_row() + i * M) * 4, 4);
    EACH(j, ACROSS) SCALE(sums[i][j], factors);
  }
}

void weigh(uint first_key) {
  const uint row = gl_LocalInvocationIndex / 4, quarter = gl_LocalInvocationIndex % 4;
  vec4 own[4];
  EACH(i, 4) {
    const uvec4 keys = first_key + 16 * quarter + 4 * i + uvec4(0, 1, 2, 3);
    const vec4 raw = uintBitsToFloat(room[row * SCORE_PITCH + 4 * quarter + i]);
    own[i] = mix(vec4(-3e38), raw * inversesqrt(float(channels)), lessThan(keys, uvec4(positions)));
  }
  const float before = highest;
  highest = max(highest,
                highest_of(exchanged(highest_of(max(max(own[0], own[1]), max(own[2], own[3]))))));
  const float factor = exp(max(before - highest, -200));
  EACH(i, 4) own[i] = exp(mix(own[i] - highest, vec4(-200), lessThan(own[i], vec4(-1e38))));
  total = total * factor + dot(own[0] + own[1] + own[2] + own[3], vec4(1));
  const uint at = WEIGHTS + row * WEIGHT_PITCH + quarter * 16 / PIECE;
#if MATRICES
  EACH(i, 2) {
    const f16vec4 low = f16vec4(own[2 * i]), high = f16vec4(own[2 * i + 1]);
    room[at + i] = uvec4(packFloat2x16(low.xy), packFloat2x16(low.zw), packFloat2x16(high.xy),
                         packFloat2x16(high.zw));
  }
#else
  EACH(i, 4) room[at + i] = floatBitsToUint(own[i]);
#endif
  scale_sums(factor);
}

// Channels past the last square repeat its end, and are never written.
void mix_values(uint first_key, uint first_channel) {
  const uint last = 16 * divided_up(channels, 16) - N;
  const uint own = first_channel + worker_number() % WORKERS_ACROSS * ACROSS * N;
  [[dont_unroll]] for (uint key = 0; key < BLOCK; key += K) {
    Right values[ACROSS];
    EACH(j, ACROSS) {
      LOAD_COLUMNS(values[j], operands.at, place_of(VALUES, first_key + key, min(own + j * N, last)),
                   16 / PIECE);
    }
    EACH(i, DOWN) {
      Left weights;
      LOAD_ROWS(weights, room, WEIGHTS + (first_row() + i * M) * WEIGHT_PITCH + key / PIECE,
                WEIGHT_PITCH);
      EACH(j, ACROSS) MULTIPLY(sums[i][j], weights, values[j]);
    }
  }
}

// One fragment of each worker at a time, through shared memory.
void write_results(uint first_query, uint first_channel) {
  const uint pieces = M * N / 4;
  [[dont_unroll]] for (uint pass = 0; pass < DOWN * ACROSS; ++pass) {
    barrier();
    EACH(i, DOWN) EACH(j, ACROSS) {
      if (i * ACROSS + j == pass) STORE_ROWS(sums[i][j], room, worker_number() * pieces, N / 4);
    }
    barrier();
    for (uint piece = gl_LocalInvocationIndex; piece < WORKERS * pieces; piece += THREADS) {
      const uint worker = piece / pieces;
      const uint query = first_query + (worker / WORKERS_ACROSS * DOWN + pass / ACROSS) * M +
                         piece % pieces / (N / 4);
      const uint channel = first_channel + (worker % WORKERS_ACROSS * ACROSS + pass % ACROSS) * N +
                           piece % (N / 4) * 4;
      if (query < positions && channel < channels)
        store4(TYPE, result, (query * channels + channel) / 4, uintBitsToFloat(room[piece]));
    }
  }
}

void main() {
  const uint slices = divided_up(channels, SLICE);
  const uint first_query = group_number() / slices * BLOCK;
  const uint first_channel = group_number() % slices * SLICE;
  EACH(i, DOWN) EACH(j, ACROSS) sums[i][j] = ZERO;
  [[dont_unroll]] for (uint first_key = 0; first_key < positions; first_key += BLOCK) {
    score(first_query, first_key);
    barrier();
    weigh(first_key);
    mix_values(first_key, first_channel);
  }
  scale_sums(1 / dot(exchanged(total), vec4(1)));
  write_results(first_query, first_channel);
}
