// A thread rounds a block of pixels, and multiplies it by one panel of outputs after another.
#include "kernels/cpu/pointwise.hpp"

#include <omp.h>

#include "kernels/cpu/winograd_int16.hpp"

// Highway includes this file once for each instruction set. The order of these lines matters.
// clang-format off
#include "kernels/cpu/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pointwise.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include "kernels/cpu/winograd_multiply-inl.hpp"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace kernels::cpu::simd::HWY_NAMESPACE {

/// Adds the bias and the skip to one panel's sums, and writes them to the result.
void write_panel(const Int16Pointwise::Filters& filters, const Int16Pointwise::Operands& block,
                 std::int64_t first, const float* sums) {
  const std::int64_t width = filters.layout.width;
  for (std::int64_t pixel = 0; pixel < block.pixels; ++pixel) {
    for (std::int64_t k = 0; k < width; k += lanes) {
      const std::int64_t offset = pixel * filters.outputs + first + k;
      Vector value = hn::Add(load(sums + RoundedRows::offset(pixel, k, width)),
                             load(&filters.bias[first + k]));
      if (block.skip != nullptr) value = hn::Add(value, load(block.skip + offset));
      store(value, block.result + offset);
      __builtin_prefetch(block.result + offset + width, 1, 2);
    }
  }
}

/// Convolves at most `RoundedRows::count` pixels. It reads them all before it writes a result.
void convolve_block_impl(const Int16Pointwise::Filters& filters,
                         const Int16Pointwise::Operands& block, Panels panels,
                         RoundedRows* rounded) {
  const FilterLayout layout = filters.layout;
  const std::int64_t chunks = filters.inputs / layout.chunk;
  round_rows(block.source, block.pixels, chunks, rounded);

  const std::int64_t groups = ceil_div(block.pixels, RoundedRows::group);
  const std::int64_t steps = groups * layout.depth();
  const std::int64_t block_floats = RoundedRows::count * filters.inputs;
  const std::int64_t source_step =
      std::min(ceil_div(block_floats, (panels.end - panels.first) * chunks * steps), line_floats);
  const Multiply multiply = multiply_for(layout.products, RoundedRows::group, layout.width / lanes);
  alignas(64) std::array<float, RoundedRows::count * 4 * lanes> sums;
  MultiplyArgs product{
      .filters = filters.words.get() + panels.first * chunks * layout.transformed_size(),
      .groups = groups,
      .tiles_stride = RoundedRows::group * layout.depth(),
      .sums_stride = RoundedRows::group * layout.width,
      .depth = layout.depth(),
      .line_stride = RoundedRows::group * line_floats,
      .pixels = {block.source + block.pixels * filters.inputs, source_step}};
  for (std::int64_t v = 0; v < layout.width / lanes; ++v)
    product.offsets[v] = RoundedRows::offset(0, v * lanes, layout.width);
  for (std::int64_t panel = panels.first; panel < panels.end; ++panel) {
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
      const float* const next_filters = product.filters + layout.transformed_size();
      product.tiles = rounded[chunk].words.data();
      product.steps = rounded[chunk].steps.data();
      product.to = sums.data();
      product.accumulates = chunk > 0;
      product.next_group = rounded[(chunk + 1) % chunks].words.data();
      product.next_filters = {next_filters, ceil_div(layout.transformed_size(), steps)};
      multiply(product);
      product.filters = next_filters;
    }
    write_panel(filters, block, panel * layout.width, sums.data());
  }
}

}  // namespace kernels::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kernels::cpu::simd {

HWY_EXPORT(convolve_block_impl);

void convolve_block(const Int16Pointwise::Filters& filters, const Int16Pointwise::Operands& block,
                    Panels panels, RoundedRows* rounded) {
  HWY_DYNAMIC_DISPATCH(convolve_block_impl)(filters, block, panels, rounded);
}

}  // namespace kernels::cpu::simd

namespace kernels::cpu {

using simd::RoundedRows;

bool Int16Pointwise::supports(std::int64_t inputs, std::int64_t outputs) {
  return simd::vector_lanes() > 0 && inputs % simd::max_int16_chunk == 0 &&
         outputs % (4 * simd::line_floats) == 0;
}

Int16Pointwise::Int16Pointwise(std::span<const float> weight, std::span<const float> bias,
                               std::int64_t inputs, simd::Products products) {
  // AVX2 has 16 vector registers, and the other targets have 32.
  const std::int64_t width = simd::vector_lanes() * (simd::vector_lanes() == 8 ? 2 : 4);
  const simd::FilterLayout layout{products, simd::max_int16_chunk, width};
  const std::int64_t outputs = std::ssize(weight) / inputs;
  const std::int64_t chunks = inputs / layout.chunk;
  const std::int64_t size = layout.transformed_size();
  filters_ = {layout,
              inputs,
              outputs,
              allocate(outputs / width * chunks * size * sizeof(float)),
              {bias.begin(), bias.end()}};
  filters_.bias.resize(outputs);
  std::vector<RoundedRows> rounded(chunks);
  for (std::int64_t output = 0; output < outputs; ++output) {
    const std::int64_t row = output % RoundedRows::count;
    if (row == 0) {
      simd::round_rows(&weight[output * inputs], std::min(outputs - output, RoundedRows::count),
                       chunks, rounded.data());
    }
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
      float* to = filters_.words.get() + (output / width * chunks + chunk) * size + output % width;
      for (std::int64_t word = 0; word < layout.depth(); ++word, to += width)
        *to = rounded[chunk].words[RoundedRows::offset(row, word, layout.depth())];
      *to = rounded[chunk].steps[row];
    }
  }
}

std::size_t Int16Pointwise::scratch_bytes() const {
  return omp_get_max_threads() * (filters_.inputs / filters_.layout.chunk) * sizeof(RoundedRows);
}

void Int16Pointwise::run(const Operands& operands, void* scratch) const {
  const std::int64_t inputs = filters_.inputs;
  const std::int64_t outputs = filters_.outputs;
  const std::int64_t panels = outputs / filters_.layout.width;
  const std::int64_t blocks = ceil_div(operands.pixels, RoundedRows::count);
  const bool in_place = operands.result == operands.source;
  // With few blocks, the threads also divide the outputs.
  const std::int64_t threads = omp_get_max_threads();
  const std::int64_t parts = in_place || blocks >= 4 * threads ? 1 : std::min(threads, panels);
#pragma omp parallel
  for (std::int64_t first = 0, end = 0; first < blocks; first = end) {
    // In place, the blocks go in waves, each of which overwrites only what earlier ones have read.
    end = in_place ? std::clamp(first * inputs / outputs, first + 1, blocks) : blocks;
    RoundedRows* const rounded = static_cast<RoundedRows*>(scratch) +
                                 omp_get_thread_num() * (inputs / filters_.layout.chunk);
#pragma omp for schedule(guided)
    for (std::int64_t item = first * parts; item < end * parts; ++item) {
      const std::int64_t pixel = item / parts * RoundedRows::count;
      const Operands block{operands.source + pixel * inputs,
                           std::min(operands.pixels - pixel, RoundedRows::count),
                           operands.skip != nullptr ? operands.skip + pixel * outputs : nullptr,
                           operands.result + pixel * outputs};
      const std::int64_t part = item % parts;
      simd::convolve_block(filters_, block, {part * panels / parts, (part + 1) * panels / parts},
                           rounded);
    }
  }
}

}  // namespace kernels::cpu
#endif
