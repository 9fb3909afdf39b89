// A convolution on NHWC as an implicit GEMM. A work group computes a tile of TILE_ROWS x 16 pixels
// by TILE_OUTPUTS outputs, and each worker computes DOWN x ACROSS fragments of it.
//
// The channels are taken in chunks of 64 bytes. For each chunk, the tile's patch (its source pixels
// and their halo) goes to shared memory once, and serves every tap. A step is one tap of one chunk,
// and its filters are loaded while the previous step multiplies. Without USES_HALO, as for a filter
// with a stride or a dilation, the patch has no halo and is gathered again for each tap.
//
// Filters are packed as [part][step][output][64 bytes]. A part is a group, or a folded phase.
//
// With SCALED, bf16 is multiplied as fp16 by way of scaling.glsl. Each filter has a scale, and they
// follow the filters as [part][output]. The pixels' scale is the work group's own. It comes from
// the patches so far, while they are in registers, and the sums are rescaled whenever it rises.
#include "fragments.glsl"

layout(constant_id = 5) const uint TYPE = 0;
layout(constant_id = 6) const uint RESULT_TYPE = 0;
layout(constant_id = 7) const bool WHOLE_PIECES = true;  // The channels are a multiple of PIECE.
layout(constant_id = 8) const bool WHOLE_VEC8S = true;  // The outputs are a multiple of 8.
layout(constant_id = 9) const uint TILE_ROWS = 8;
layout(constant_id = 10) const uint TILE_OUTPUTS = 128;
layout(constant_id = 11) const uint DOWN = 4;
layout(constant_id = 12) const uint ACROSS = 4;
layout(constant_id = 13) const uint STAGES = 2;  // The filter buffers in shared memory.
layout(constant_id = 14) const uint SHARED_PIECES = 2048;
layout(constant_id = 15) const bool USES_HALO = true;
layout(constant_id = 16) const bool FOLDED = false;
layout(constant_id = 17) const uint TAPS_Y = 3;
layout(constant_id = 18) const uint TAPS_X = 3;

layout(push_constant) uniform Arguments {
  uint64_t source, filters, result;
  uint64_t bias, skip, norm, moments;  // Each of these may be 0.
  uint height, width, out_height, out_width;
  uint channels, outputs, parts;  // `channels` and `outputs` are those of one part.
  uint stride_y, stride_x, dilation_y, dilation_x, padding_y, padding_x;
  uint norm_stride, norm_activation, activation;
};

const uint PATCH_TAPS = USES_HALO ? TAPS_Y * TAPS_X : 1;
const uint PATCH_WIDTH = USES_HALO ? 15 + TAPS_X : 16;
const uint PATCH_PIXELS = (USES_HALO ? TILE_ROWS + TAPS_Y - 1 : TILE_ROWS) * PATCH_WIDTH;
const uint PATCH_LOADS = (4 * PATCH_PIXELS + THREADS - 1) / THREADS;
const uint FILTER_LOADS = (4 * TILE_OUTPUTS + THREADS - 1) / THREADS;
const uint WORKERS_ACROSS = TILE_OUTPUTS / (N * ACROSS);
const uint CHUNK = 4 * PIECE;
const uint ELEMENT_BYTES = TYPE == FP32 ? 4 : TYPE == INT8 ? 1 : 2;
const bool SCALED = MATRICES != 0 && TYPE == BF16;

// A chunk's 4 pieces are padded to 5, so that adjacent rows start in different banks.
const uint PITCH = 5;
const uint STAGE_PIECES = TILE_OUTPUTS * PITCH + TILE_OUTPUTS / 4;
shared Word smem[SHARED_PIECES * WORDS];

void store_piece(uint piece, uvec4 value) {
#if MATRICES && INTEGERS
  smem[2 * piece] = value.xy;
  smem[2 * piece + 1] = value.zw;
#else
  smem[piece] = value;
#endif
}

uvec4 load_piece(uint piece) {
#if MATRICES && INTEGERS
  return uvec4(smem[2 * piece], smem[2 * piece + 1]);
#else
  return smem[piece];
#endif
}

// Without MATRICES a thread reads four rows, so every fourth row gets one more piece of padding.
uint filter_offset(uint stage, uint row) {
  return PATCH_PIXELS * PITCH + stage * STAGE_PIECES + row * PITCH + (MATRICES == 0 ? row / 4 : 0);
}

struct Tile {
  uint image, number, count;  // The tile is `number` of the `count` tiles in its image.
  uint top, left, part, first_output;
} tile;

Sum sums[DOWN][ACROSS];
uint magnitude = LEAST_MAGNITUDE;  // Gives the scale of the staged patch and of the sums.

#include "product_operands.glsl"
#include "product_results.glsl"

void multiply(uint tap, uint stage) {
  const uint first_pixel = worker_number() / WORKERS_ACROSS * DOWN * M;
  const uint first_output = worker_number() % WORKERS_ACROSS * ACROSS * N;
  const uint corner = tap / TAPS_X * PATCH_WIDTH + tap % TAPS_X;
  // With a small K, unrolling the whole chunk would make the code too long.
  const uint unrolled = K < 16 ? 1 : CHUNK / K;
  [[dont_unroll]] for (uint first = 0; first < CHUNK / K; first += unrolled) EACH(slab, unrolled) {
    const uint along = (first + slab) * K * WORDS / PIECE;
    Right right[ACROSS];
    EACH(j, ACROSS) {
      LOAD_COLUMNS(right[j], smem, filter_offset(stage, first_output + j * N) * WORDS + along,
                   PITCH * WORDS);
    }
    EACH(i, DOWN) {
      const uint pixel = first_pixel + i * M;
      Left left;
      LOAD_ROWS(left, smem,
                (corner + pixel / 16 * PATCH_WIDTH + pixel % 16) * PITCH * WORDS + along,
                PITCH * WORDS);
      EACH(j, ACROSS) MULTIPLY(sums[i][j], left, right[j]);
    }
  }
}

// Work groups that read the same pixels are adjacent, so that they share them in the cache.
void find_tile() {
  const uint blocks = ceil_div(outputs, TILE_OUTPUTS);
  const uint tiles_across = ceil_div(out_width, 16);
  const uint tile_index = group_index() / blocks / parts;
  tile.count = ceil_div(out_height, TILE_ROWS) * tiles_across;
  tile.image = tile_index / tile.count;
  tile.number = tile_index % tile.count;
  tile.top = tile.number / tiles_across * TILE_ROWS;
  tile.left = tile.number % tiles_across * 16;
  tile.part = group_index() / blocks % parts;
  tile.first_output = group_index() % blocks * TILE_OUTPUTS;
}

void main() {
  find_tile();
  EACH(i, DOWN) EACH(j, ACROSS) sums[i][j] = ZERO;
  const uint patches = ceil_div(channels, CHUNK) * (TAPS_Y * TAPS_X / PATCH_TAPS);
  const uint steps = patches * PATCH_TAPS;
  fetch_filters(0, steps);
  fetch_patch(0);
  begin_scaling();
  [[dont_unroll]] for (uint step = 0; step < steps; ++step) {
    const uint tap = step % PATCH_TAPS;
    if (tap == 0) stage_patch(step / PATCH_TAPS);
    // With two stages, the previous step's barrier has already freed the filters' buffer.
    if (tap != 0 && STAGES == 1) barrier();
    stage_filters(step % STAGES);
    barrier();
    fetch_filters(min(step + 1, steps - 1), steps);
    if (tap == PATCH_TAPS - 1 && step + 1 < steps) fetch_patch(step / PATCH_TAPS + 1);
    multiply(tap, step % STAGES);
  }
  write_results(steps);
}
