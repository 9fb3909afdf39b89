#include "vae/cpu/banded_conv.hpp"

#include <algorithm>

#include "kernels/cpu/fp32_buffer.hpp"

namespace vae::cpu {
namespace {

/// The parts of the scratch buffer. "Plain" means NCHW, and "packed" means oneDNN's layout.
enum Part : std::uint8_t {
  plain_in,
  packed_in,
  packed_out,
  plain_out,
  scratchpad,
  weights,
  part_count
};

ConvSpec band_of(ConvSpec spec) {
  const Extent extent = spec.source.extent;
  const std::int64_t most = std::max<std::int64_t>(1024 / extent.width, 4);
  const std::int64_t bands = (extent.height + most - 1) / most;
  spec.source = {spec.source.channels,
                 {(extent.height + bands - 1) / bands + spec.kernel - 1, extent.width}};
  spec.dtype = Dtype::fp32;
  // oneDNN's ReLU would turn the NaN that follows an overflow into 0.
  spec.pads_rows = spec.accumulate = spec.relu = false;
  return spec;
}

}  // namespace

BandedConv::BandedConv(const ConvSpec& whole, const FilterSource& source)
    : whole_(whole), band_(band_of(whole)), source_(source), primitive_(describe_conv(band_)) {
  const std::array<Lifetime, part_count> parts{{{band_.source.size() * sizeof(float), 0, 0},
                                                {primitive_.src_desc().get_size(), 0, 1},
                                                {primitive_.dst_desc().get_size(), 1, 2},
                                                {band_.result().size() * sizeof(float), 2, 2},
                                                {primitive_.scratchpad_desc().get_size(), 1, 1},
                                                {primitive_.weights_desc().get_size(), 0, 2}}};
  parts_ = plan_arena(parts);
}

void BandedConv::prepare() {
  if (source_.keeps_packed) {
    packed_ = source_.store->packed(source_.filter(), band_.weights(Tag::oihw),
                                    primitive_.weights_desc());
  }
  calls_ = {PrimitiveCall::reorder(plain_in, activations(band_.source, Tag::nchw), packed_in,
                                   primitive_.src_desc()),
            PrimitiveCall::conv(primitive_, {packed_in, packed_out, scratchpad, weights}, nullptr,
                                source_.layer->bias),
            PrimitiveCall::reorder(packed_out, primitive_.dst_desc(), plain_out,
                                   activations(band_.result(), Tag::nchw))};
}

void BandedConv::widen_band(const View& image, std::int64_t top, float* band) const {
  const Extent size = band_.source.extent;
  const std::int64_t first = top - whole_.pad_top;
  const std::int64_t begin = std::max<std::int64_t>(first, 0);
  const std::int64_t end = std::min(first + size.height, image.shape.extent.height);
#pragma omp parallel for schedule(static)
  for (std::int64_t c = 0; c < image.shape.channels; ++c) {
    float* const plane = band + c * size.area();
    float* const inside = plane + (begin - first) * size.width;
    const std::int64_t count = (end - begin) * size.width;
    std::fill(plane, inside, 0.0F);
    simd::widen(image.address(image.index(c, begin * size.width)), image.dtype, count, inside);
    std::fill(inside + count, plane + size.area(), 0.0F);
  }
}

void BandedConv::narrow_band(float* band, std::int64_t top, const View& skip,
                             const View& image) const {
  const Extent size = band_.result().extent;
  const std::size_t count = std::min(size.height, image.shape.extent.height - top) * size.width;
#pragma omp parallel for schedule(static)
  for (std::int64_t c = 0; c < image.shape.channels; ++c) {
    float* const values = band + c * size.area();
    const std::size_t index = image.index(c, top * size.width);
    for (std::size_t done = 0; whole_.accumulate && done < count; done += Fp32Buffer::capacity) {
      Fp32Buffer widened;
      const std::size_t length = std::min(Fp32Buffer::capacity, count - done);
      const float* other = widened.read(skip, index + done, length);
      for (std::size_t i = 0; i < length; ++i) values[done + i] += other[i];
    }
    if (whole_.relu) activate_values(values, values, count, Activation::relu);
    simd::narrow(values, count, image.dtype, image.address(index));
  }
}

void BandedConv::run(const void* from, const void* skip, void* to, void* scratch) const {
  std::array<void*, part_count> at{};
  for (std::size_t i = 0; i < at.size(); ++i) at.at(i) = advance_bytes(scratch, parts_.offsets[i]);
  const Desc wanted = primitive_.weights_desc();
  if (source_.keeps_packed) {
    convert(packed_, whole_.dtype, wanted.get_size() / sizeof(float), at[weights], Dtype::fp32);
  } else {
    source_.store->pack_into(source_.filter(), band_.weights(Tag::oihw), wanted, at[weights]);
  }
  const View input{const_cast<void*>(from), whole_.source, 1, whole_.dtype};
  const View output{to, whole_.result(), 1, whole_.dtype};
  for (std::int64_t image = 0; image < input.shape.images; ++image) {
    for (std::int64_t top = 0; top < input.shape.extent.height;
         top += band_.result().extent.height) {
      widen_band(input.image(image), top, static_cast<float*>(at[plain_in]));
      for (const PrimitiveCall& call : calls_) call.run(at);
      narrow_band(static_cast<float*>(at[plain_out]), top,
                  output.with_data(const_cast<void*>(skip)).image(image), output.image(image));
    }
  }
}

}  // namespace vae::cpu
