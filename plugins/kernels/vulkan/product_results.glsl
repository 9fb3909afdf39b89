// The epilogue of product.glsl. The accumulators pass through shared memory, one row of fragments
// from each worker at a time, so that a thread can finish and write 8 adjacent outputs. A thread
// has the same outputs for all its pixels, and gathers their moments.

const uint VEC8S_ACROSS = TILE_OUTPUTS / 8;
const uint LANES = THREADS / VEC8S_ACROSS;
const uint STAGED_PIXELS = WORKERS / WORKERS_ACROSS * M;
const uint STAGED_PITCH = TILE_OUTPUTS / 4 + 1;

// Loads 8 values, of which only the first `count` need exist.
Vec8 load_outputs(uint type, uint64_t data, uint element, uint count) {
  if (data == 0) return Vec8(0);
  if (WHOLE_VEC8S) return load8(type, data, element / 8);
  Vec8 v;
  EACH(i, 8) v[i / 4][i % 4] = load1(type, data, element + min(i, count - 1));
  return v;
}

void store_outputs(uint element, uint count, Vec8 v) {
  if (WHOLE_VEC8S) store8(RESULT_TYPE, result, element / 8, v);
  EACH(i, 8) {
    if (!WHOLE_VEC8S && i < count) store1(RESULT_TYPE, result, element + i, v[i / 4][i % 4]);
  }
}

// Returns the factors that undo the scaling of the pixels, and of 8 filters from `first` on.
Vec8 output_scales(uint steps, uint first) {
  if (!SCALED || first >= outputs) return Vec8(vec4(1), vec4(1));
  const uint64_t scales = filters + 64 * uint64_t(parts * steps * outputs);
  return scale_of(magnitude) *
         load_outputs(FP32, scales, tile.part * outputs + first, outputs - first);
}

vec4 finish_sum(uvec4 sum, vec4 scales, vec4 added) {
  const vec4 v =
      INTEGERS != 0 ? vec4(ivec4(sum) + ivec4(added)) : uintBitsToFloat(sum) * scales + added;
  return activated(activation == RELU ? RELU : NONE, v);
}

void write_moments(float count, Vec8 mean, Vec8 m2) {
  const uint thread = gl_LocalInvocationIndex;
  barrier();
  EACH(i, 2) store_piece(5 * thread + i, floatBitsToUint(mean[i]));
  EACH(i, 2) store_piece(5 * thread + 2 + i, floatBitsToUint(m2[i]));
  store_piece(5 * thread + 4, uvec4(floatBitsToUint(count)));
  barrier();
  for (uint i = thread; i < TILE_OUTPUTS && tile.first_output + i < outputs; i += THREADS) {
    Moments whole = Moments(0, 0, 0);
    [[dont_unroll]] for (uint lane = 0; lane < LANES; ++lane) {
      const uint at = 5 * (lane * VEC8S_ACROSS + i / 8);
      whole = merge_moments(whole, Moments(uintBitsToFloat(load_piece(at + 4).x),
                                    uintBitsToFloat(load_piece(at + i / 4 % 2)[i % 4]),
                                    uintBitsToFloat(load_piece(at + 2 + i / 4 % 2)[i % 4])));
    }
    const uint row = (tile.image * tile.count + tile.number) * parts + tile.part;
    MomentsArray(moments).at[row * outputs + tile.first_output + i] = whole;
  }
}

void write_results(uint steps) {
  const uint vec8_index = gl_LocalInvocationIndex % VEC8S_ACROSS;
  const uint thread_output = tile.first_output + 8 * vec8_index;
  const uint first = (FOLDED ? 0 : tile.part * outputs) + thread_output;
  const uint all_outputs = FOLDED ? outputs : parts * outputs;
  const uint factor = FOLDED ? 2 : 1;
  const uvec2 phase = FOLDED ? uvec2(tile.part / 2, tile.part % 2) : uvec2(0);
  const Vec8 biases =
      thread_output < outputs ? load_outputs(FP32, bias, first, outputs - thread_output) : Vec8(0);
  const Vec8 scales = output_scales(steps, thread_output);
  const uint staged = worker_number() / WORKERS_ACROSS * M * STAGED_PITCH +
                      worker_number() % WORKERS_ACROSS * ACROSS * N / 4;
  float count = 0;
  Vec8 mean = Vec8(0), m2 = Vec8(0);
  [[dont_unroll]] for (uint pass = 0; pass < DOWN; ++pass) {
    barrier();
    EACH(i, DOWN) {
      if (i != pass) continue;
      EACH(j, ACROSS) {
        STORE_ROWS(sums[i][j], smem, (staged + j * N / 4) * WORDS, STAGED_PITCH * WORDS);
      }
    }
    barrier();
    [[dont_unroll]] for (uint row = gl_LocalInvocationIndex / VEC8S_ACROSS; row < STAGED_PIXELS;
                         row += LANES) {
      const uint pixel = (row / M * DOWN + pass) * M + row % M;
      const uint y = tile.top + pixel / 16, x = tile.left + pixel % 16;
      if (y >= out_height || x >= out_width || thread_output >= outputs) continue;
      const uint line = (tile.image * out_height + y) * factor + phase.x;
      const uint element = ((line * out_width + x) * factor + phase.y) * all_outputs + first;
      const Vec8 added = biases + load_outputs(RESULT_TYPE, skip, element, outputs - thread_output);
      const uint at = row * STAGED_PITCH + 2 * vec8_index;
      const Vec8 v = Vec8(finish_sum(load_piece(at), scales[0], added[0]),
                          finish_sum(load_piece(at + 1), scales[1], added[1]));
      store_outputs(element, outputs - thread_output, v);
      const Vec8 delta = v - mean;
      mean += delta * (1 / ++count);
      m2 += matrixCompMult(delta, v - mean);
    }
  }
  if (INTEGERS == 0 && moments != 0) write_moments(count, mean, m2);
}
