// The CPU kernels that move or combine values one by one: copies, blends, conversions and sums.
#include <algorithm>
#include <cstring>

#include "kernels/cpu/fp32_buffer.hpp"

namespace kernels::cpu {
namespace {

/// Splits `count` values into chunks, and calls work(first, count) for each, in parallel.
template <class Work>
void in_chunks(std::size_t count, const Work& work) {
  constexpr std::size_t chunk = 4096;
#pragma omp parallel for schedule(static) if (count > chunk)
  for (std::size_t i = 0; i < count; i += chunk) work(i, std::min(chunk, count - i));
}

template <class T>
void interleave_as(const View& from, T* to, std::int64_t row, std::int64_t column) {
  const std::int64_t width = from.shape.extent.width;
  const std::int64_t block = from.block;
#pragma omp parallel for schedule(static)
  for (std::int64_t line = 0; line < from.shape.images * from.slabs() * from.shape.extent.height;
       ++line) {
    const T* source = static_cast<const T*>(from.data) + line * width * block;
    T* target = to + ((2 * line + row) * 2 * width + column) * block;
    if (block == 1) {
      for (std::int64_t x = 0; x < width; ++x) target[2 * x] = source[x];
      continue;
    }
    for (std::int64_t x = 0; x < width; ++x) {
#pragma omp simd
      for (std::int64_t i = 0; i < block; ++i) target[2 * x * block + i] = source[x * block + i];
    }
  }
}

/// Copies runs of a single value. Their size is a constant here, so no run calls memcpy.
template <class T>
void copy_values(const StridedCopy& what, const void* from, void* to) {
#pragma omp parallel for schedule(static) if (what.planes.count * what.rows.count > 4096)
  for (std::size_t plane = 0; plane < what.planes.count; ++plane) {
    for (std::size_t row = 0; row < what.rows.count; ++row) {
      std::memcpy(advance_bytes(to, plane * what.planes.to_pitch + row * what.rows.to_pitch),
                  advance_bytes(from, plane * what.planes.from_pitch + row * what.rows.from_pitch),
                  sizeof(T));
    }
  }
}

}  // namespace

void copy(const StridedCopy& what, const void* from, void* to) {
  if (what.bytes == sizeof(float)) return copy_values<float>(what, from, to);
  if (what.bytes == sizeof(std::uint16_t)) return copy_values<std::uint16_t>(what, from, to);
  constexpr std::size_t part = 1U << 16U;
  const std::size_t parts = (what.bytes + part - 1) / part;
  const bool large = what.planes.count * what.rows.count * what.bytes > part;
#pragma omp parallel for collapse(3) schedule(static) if (large)
  for (std::size_t plane = 0; plane < what.planes.count; ++plane) {
    for (std::size_t row = 0; row < what.rows.count; ++row) {
      for (std::size_t i = 0; i < parts; ++i) {
        std::memcpy(
            advance_bytes(to, plane * what.planes.to_pitch + row * what.rows.to_pitch + i * part),
            advance_bytes(from,
                          plane * what.planes.from_pitch + row * what.rows.from_pitch + i * part),
            std::min(part, what.bytes - i * part));
      }
    }
  }
}

void blend(const Blend& what) {
  const Extent size = what.size.extent;
#pragma omp parallel for collapse(2) schedule(static)
  for (std::int64_t c = 0; c < what.size.channels; ++c) {
    for (std::int64_t y = 0; y < size.height; ++y) {
      const float* source = what.from + (c * what.from_plane.height + y) * what.from_plane.width;
      float* target = what.to + (c * what.to_plane.height + y) * what.to_plane.width;
      for (std::int64_t x = 0; x < size.width; ++x) {
        target[x] += what.rows[y] * what.columns[x] *
                     (what.interpolates ? source[x] - target[x] : source[x]);
      }
    }
  }
}

void convert(const void* from, Dtype from_dtype, std::size_t count, void* to, Dtype to_dtype) {
  if (from_dtype == to_dtype) return copy({count * size_of(to_dtype)}, from, to);
  in_chunks(count, [&](std::size_t i, std::size_t length) {
    if (from_dtype == Dtype::fp32) {
      simd::narrow(static_cast<const float*>(from) + i, length, to_dtype, advance_bytes(to, 2 * i));
    } else {
      simd::widen(advance_bytes(from, 2 * i), from_dtype, length, static_cast<float*>(to) + i);
    }
  });
}

void activate(const View& from, void* to, Activation activation) {
  in_chunks(from.shape.size(), [&](std::size_t i, std::size_t count) {
    Fp32Buffer buffer;
    const float* values = buffer.read(from, i, count);
    buffer.write(from.with_data(to), i, count,
                 [&](float* target) { activate_values(values, target, count, activation); });
  });
}

void add(const View& from, const void* other, void* to) {
  in_chunks(from.shape.size(), [&](std::size_t i, std::size_t count) {
    Fp32Buffer buffer;
    Fp32Buffer other_buffer;
    const float* first = buffer.read(from, i, count);
    const float* second = other_buffer.read(from.with_data(const_cast<void*>(other)), i, count);
    buffer.write(from.with_data(to), i, count, [&](float* sum) {
#pragma omp simd
      for (std::size_t k = 0; k < count; ++k) sum[k] = first[k] + second[k];
    });
  });
}

void interleave(const View& from, void* to, std::int64_t row, std::int64_t column) {
  if (from.dtype == Dtype::fp32) return interleave_as(from, static_cast<float*>(to), row, column);
  interleave_as(from, static_cast<std::uint16_t*>(to), row, column);
}

}  // namespace kernels::cpu
