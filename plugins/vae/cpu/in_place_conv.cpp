#include "vae/cpu/in_place_conv.hpp"

#include <algorithm>

#include "kernels/cpu/kernels.hpp"

namespace vae::cpu {
namespace {

std::int64_t rows_of(const ConvSpec& spec) {
  return spec.source.images * spec.source.extent.height;
}

/// Chooses equal bands, so that one primitive serves them all, of about 4 MiB of result each.
std::int64_t count_bands(const ConvSpec& spec) {
  const auto wanted = static_cast<std::int64_t>(spec.result().size() * size_of(spec.dtype) >> 22U);
  std::int64_t bands = std::max<std::int64_t>(wanted, 2);
  while (rows_of(spec) % bands != 0) --bands;
  return bands;
}

}  // namespace

bool can_convolve_in_place(const ConvSpec& spec) {
  return spec.kernel == 1 && spec.layout == Tag::nhwc && !spec.accumulate &&
         spec.channels < spec.source.channels && count_bands(spec) > 1;
}

Program::Step in_place_conv_step(const ConvSpec& spec, const FilterSource& filter,
                                 std::size_t buffer,
                                 const std::function<std::size_t(std::size_t)>& new_buffer) {
  const auto bands = static_cast<std::size_t>(count_bands(spec));
  ConvSpec band = spec;
  band.source = {spec.source.channels,
                 {rows_of(spec) / count_bands(spec), spec.source.extent.width}};
  const auto primitive = describe_conv(band);
  const std::size_t read = primitive.src_desc().get_size();
  const std::size_t written = primitive.dst_desc().get_size();
  const std::size_t spare = new_buffer(written);
  const std::size_t scratchpad = new_buffer(primitive.scratchpad_desc().get_size());
  const std::size_t weights =
      new_buffer(filter.keeps_packed ? 0 : primitive.weights_desc().get_size());
  const Program::Step one = conv_step(band, primitive, filter, {0, 1, 2, 3});
  const auto run = [=](Program::Addresses at) {
    for (std::size_t i = 0; i < bands; ++i) {
      void* const place = advance_bytes(at[buffer], i * written);
      const bool overlaps = (i + 1) * written > i * read;
      one.run(std::array{advance_bytes(at[buffer], i * read), overlaps ? at[spare] : place,
                         at[scratchpad], at[weights]});
      if (overlaps) copy({written}, at[spare], place);
    }
  };
  return {one.kind, {buffer, spare, scratchpad, weights}, run, one.prepare};
}

}  // namespace vae::cpu
