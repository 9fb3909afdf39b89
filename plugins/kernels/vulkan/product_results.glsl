// Part of product.glsl: the sums pass through shared memory, a row of fragments from each worker at
// a time, so that a thread can finish and write 8 neighbouring outputs. It keeps those outputs for
// all its pixels, and gathers their moments.

const uint OCTETS = TILE_OUTPUTS / 8;
const uint LANES = THREADS / OCTETS;
const uint STAGED_PIXELS = WORKERS / WORKERS_ACROSS * M;
const uint STAGED_PITCH = TILE_OUTPUTS / 4 + 1;

// `count` of them exist.
Octet load_outputs(uint type, uint64_t data, uint element, uint count) {
  if (data == 0) return Octet(0);
  if (WHOLE_OCTETS) return load8(type, data, element / 8);
  Octet v;
  EACH(i, 8) v[i / 4][i % 4] = load1(type, data, element + min(i, count - 1));
  return v;
}

void store_outputs(uint element, uint count, Octet v) {
  if (WHOLE_OCTETS) store8(RESULT_TYPE, result, element / 8, v);
  EACH(i, 8) {
    if (!WHOLE_OCTETS && i < count) store1(RESULT_TYPE, result, element + i, v[i / 4][i % 4]);
  }
}

vec4 finished(uvec4 sum, vec4 added) {
  const vec4 v = INTEGERS != 0 ? vec4(ivec4(sum) + ivec4(added)) : uintBitsToFloat(sum) + added;
  return activated(activation == RELU ? RELU : NONE, v);
}

void write_moments(float count, Octet mean, Octet spread) {
  const uint thread = gl_LocalInvocationIndex;
  barrier();
  EACH(i, 2) put(5 * thread + i, floatBitsToUint(mean[i]));
  EACH(i, 2) put(5 * thread + 2 + i, floatBitsToUint(spread[i]));
  put(5 * thread + 4, uvec4(floatBitsToUint(count)));
  barrier();
  for (uint i = thread; i < TILE_OUTPUTS && tile.first_output + i < outputs; i += THREADS) {
    Moments whole = Moments(0, 0, 0);
    [[dont_unroll]] for (uint lane = 0; lane < LANES; ++lane) {
      const uint at = 5 * (lane * OCTETS + i / 8);
      whole = joined(whole, Moments(uintBitsToFloat(get(at + 4).x),
                                    uintBitsToFloat(get(at + i / 4 % 2)[i % 4]),
                                    uintBitsToFloat(get(at + 2 + i / 4 % 2)[i % 4])));
    }
    const uint row = (tile.image * tile.count + tile.number) * parts + tile.part;
    MomentsArray(moments).at[row * outputs + tile.first_output + i] = whole;
  }
}

void write_results() {
  const uint octet = gl_LocalInvocationIndex % OCTETS;
  const uint own = tile.first_output + 8 * octet;
  const uint first = (FOLDED ? 0 : tile.part * outputs) + own;
  const uint all_outputs = FOLDED ? outputs : parts * outputs;
  const uint factor = FOLDED ? 2 : 1;
  const uvec2 phase = FOLDED ? uvec2(tile.part / 2, tile.part % 2) : uvec2(0);
  const Octet biases = own < outputs ? load_outputs(FP32, bias, first, outputs - own) : Octet(0);
  const uint staged = worker_number() / WORKERS_ACROSS * M * STAGED_PITCH +
                      worker_number() % WORKERS_ACROSS * ACROSS * N / 4;
  float count = 0;
  Octet mean = Octet(0), spread = Octet(0);
  [[dont_unroll]] for (uint pass = 0; pass < DOWN; ++pass) {
    barrier();
    EACH(i, DOWN) {
      if (i != pass) continue;
      EACH(j, ACROSS) {
        STORE_ROWS(sums[i][j], room, (staged + j * N / 4) * WORDS, STAGED_PITCH * WORDS);
      }
    }
    barrier();
    [[dont_unroll]] for (uint row = gl_LocalInvocationIndex / OCTETS; row < STAGED_PIXELS;
                         row += LANES) {
      const uint pixel = (row / M * DOWN + pass) * M + row % M;
      const uint y = tile.top + pixel / 16, x = tile.left + pixel % 16;
      if (y >= places_y || x >= places_x || own >= outputs) continue;
      const uint line = (tile.image * places_y + y) * factor + phase.x;
      const uint element = ((line * places_x + x) * factor + phase.y) * all_outputs + first;
      const Octet added = biases + load_outputs(RESULT_TYPE, skip, element, outputs - own);
      const uint at = row * STAGED_PITCH + 2 * octet;
      const Octet v = Octet(finished(get(at), added[0]), finished(get(at + 1), added[1]));
      store_outputs(element, outputs - own, v);
      const Octet gap = v - mean;
      mean += gap * (1 / ++count);
      spread += matrixCompMult(gap, v - mean);
    }
  }
  if (INTEGERS == 0 && moments != 0) write_moments(count, mean, spread);
}
