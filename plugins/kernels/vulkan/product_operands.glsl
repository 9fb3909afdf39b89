// The loads of product.glsl. Each operand is fetched into registers, and is staged in shared memory
// a step later, once it has arrived.

uvec4 next_filters[FILTER_LOADS];
uvec4 next_patch[PATCH_LOADS];  // Still in the source's type.
uint inside_mask;  // Bit i says that next_patch[i] lies inside the source.

// Outputs past the end repeat the last one, and their results are never written.
void fetch_filters(uint step, uint steps) {
  const uint first = (tile.part * steps + step) * outputs;
  EACH(i, FILTER_LOADS) {
    const uint piece = i * THREADS + gl_LocalInvocationIndex;
    const uint row = min(tile.first_output + piece / 4, outputs - 1);
    next_filters[i] = Words4(filters).at[(first + row) * 4 + piece % 4];
  }
}

void stage_filters(uint stage) {
  EACH(i, FILTER_LOADS) {
    const uint piece = i * THREADS + gl_LocalInvocationIndex;
    if (THREADS <= 4 * TILE_OUTPUTS || piece < 4 * TILE_OUTPUTS)
      store_piece(filter_offset(stage, piece / 4) + piece % 4, next_filters[i]);
  }
}

// The first channel that this thread loads for patch `number`. It is the same for all its pixels.
uint first_channel(uint number) {
  return number / (TAPS_Y * TAPS_X / PATCH_TAPS) * CHUNK + gl_LocalInvocationIndex % 4 * PIECE;
}

uvec4 fetch_piece(uint element, uint count) {
  const uint bytes = PIECE * ELEMENT_BYTES;
  if (WHOLE_PIECES && bytes == 16) return Words4(source).at[element / PIECE];
  if (WHOLE_PIECES && bytes == 8) return uvec4(Words2(source).at[element / PIECE], 0, 0);
  if (WHOLE_PIECES) return uvec4(Words(source).at[element / PIECE], 0, 0, 0);
  uvec4 raw = uvec4(0);
  EACH(i, PIECE) {
    const uint at = element + (i < count ? i : 0);
    uint bits;
    if (ELEMENT_BYTES == 4) bits = Words(source).at[at];
    if (ELEMENT_BYTES == 2) bits = uint(Shorts(source).at[at]);
    if (ELEMENT_BYTES == 1) bits = uint(Bytes(source).at[at]);
    raw[i * ELEMENT_BYTES / 4 % 4] |= (i < count ? bits : 0) << (i * ELEMENT_BYTES % 4 * 8);
  }
  return raw;
}

void fetch_patch(uint number) {
  const uint channel = first_channel(number);
  const uint tap = number % (TAPS_Y * TAPS_X / PATCH_TAPS);
  const uvec2 stride = USES_HALO ? uvec2(1) : uvec2(stride_y, stride_x);
  // Negative coordinates wrap around to large ones, so they also count as outside the source.
  const uvec2 corner = uvec2(tile.top, tile.left) * stride - uvec2(padding_y, padding_x) +
                       uvec2(tap / TAPS_X * dilation_y, tap % TAPS_X * dilation_x) +
                       (FOLDED ? uvec2(tile.part / 2, tile.part % 2) : uvec2(0));
  const uint all_channels = FOLDED ? channels : parts * channels;
  const uint first = (FOLDED ? 0 : tile.part * channels) + channel;
  inside_mask = 0;
  EACH(i, PATCH_LOADS) {
    const uint pixel = (i * THREADS + gl_LocalInvocationIndex) / 4;
    const uvec2 at = corner + uvec2(pixel / PATCH_WIDTH, pixel % PATCH_WIDTH) * stride;
    const bool inside = at.x < height && at.y < width && channel < channels;
    const uint element = ((tile.image * height + at.x) * width + at.y) * all_channels + first;
    next_patch[i] = fetch_piece(inside ? element : 0, inside ? channels - channel : 0);
    inside_mask |= uint(inside) << i;
  }
}

#if INTEGERS

uvec4 to_operands(uvec4 raw, Vec8 scale, Vec8 shift) {
  return MATRICES == 0 ? uvec4(ivec4(raw.xxxx << uvec4(24, 16, 8, 0)) >> 24) : raw;
}

#elif MATRICES

uvec4 to_operands(uvec4 raw, Vec8 scale, Vec8 shift) {
  if (norm == 0 && !SCALED) return raw;
  Vec8 v = Vec8(widened(TYPE, raw.xy), widened(TYPE, raw.zw));
  if (norm != 0)
    v = activated(norm_activation == SILU ? SILU : NONE, matrixCompMult(v, scale) + shift);
  if (SCALED) v *= inverse_scale_of(magnitude);
  return uvec4(packFloat2x16(f16vec2(v[0].xy)), packFloat2x16(f16vec2(v[0].zw)),
               packFloat2x16(f16vec2(v[1].xy)), packFloat2x16(f16vec2(v[1].zw)));
}

#else

uvec4 to_operands(uvec4 raw, Vec8 scale, Vec8 shift) {
  vec4 v = TYPE == FP32 ? uintBitsToFloat(raw) : widened(TYPE, raw.xy);
  if (norm != 0) v = activated(norm_activation == SILU ? SILU : NONE, v * scale[0] + shift[0]);
  return floatBitsToUint(v);
}

#endif

#if MATRICES && !INTEGERS

shared uint group_magnitude;

void begin_scaling() {
  if (!SCALED) return;
  if (gl_LocalInvocationIndex == 0) group_magnitude = magnitude;
  barrier();
}

// Adds this thread's part of the fetched patch to `group_magnitude`. A norm's results are bounded
// from each channel's largest value, since computing them here would take too many registers. SiLU
// is left out, since it never makes a value larger.
void measure_patch(Vec8 scale, Vec8 shift) {
  if (!SCALED) return;
  uvec4 even = rank_of(uvec4(0)), odd = even;
  EACH(i, PATCH_LOADS) {
    const uvec4 pairs = (inside_mask >> i & 1u) != 0 ? next_patch[i] : uvec4(0);
    even = max(even, rank_of(pairs << 16));
    odd = max(odd, rank_of(pairs));
  }
  Vec8 bounds = Vec8(value_of(uvec4(even.x, odd.x, even.y, odd.y)),
                     value_of(uvec4(even.z, odd.z, even.w, odd.w)));
  if (norm != 0) EACH(i, 2) bounds[i] = bounds[i] * abs(scale[i]) + abs(shift[i]);
  const uint own = magnitude_of(bounds);
  if (own > magnitude) atomicMax(group_magnitude, own, gl_ScopeWorkgroup, 0, gl_SemanticsRelaxed);
}

// Takes up the scale that the group has measured. A barrier must lie between the two.
void adopt_scale() {
  if (!SCALED || group_magnitude == magnitude) return;
  const float factor = power_of_two(int(magnitude) - int(group_magnitude));
  EACH(i, DOWN) EACH(j, ACROSS) SCALE_ALL(sums[i][j], factor);
  magnitude = group_magnitude;
}

#else

void begin_scaling() {}
void measure_patch(Vec8 scale, Vec8 shift) {}
void adopt_scale() {}

#endif

// Applies the norm to the fetched patch, and stores it in shared memory. The padding stays 0.
// Contains the barrier that waits until the previous patch has been multiplied.
void stage_patch(uint number) {
  Vec8 scale = Vec8(0), shift = Vec8(0);
  if (INTEGERS == 0 && norm != 0) {
    const uint first =
        (tile.image * norm_stride + min(first_channel(number), channels - PIECE)) / 4;
    EACH(i, min(PIECE / 4, 2)) {
      scale[i] = Floats4(norm).at[first + i];
      shift[i] = Floats4(norm).at[first + channels / 4 + i];
    }
  }
  measure_patch(scale, shift);
  barrier();
  adopt_scale();
  EACH(i, PATCH_LOADS) {
    const uint piece = i * THREADS + gl_LocalInvocationIndex;
    const uvec4 factors = to_operands(next_patch[i], scale, shift);
    if (piece < 4 * PATCH_PIXELS)
      store_piece(piece / 4 * PITCH + piece % 4, (inside_mask >> i & 1u) != 0 ? factors : uvec4(0));
  }
}
