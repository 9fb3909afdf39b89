// Convolves 16-bit NCHW tensors on a processor without 16-bit arithmetic. It widens a band of rows
// at a time, convolves it in fp32 and narrows it again, so that no whole tensor is ever fp32.
#pragma once

#include "kernels/cpu/kernels.hpp"
#include "vae/cpu/primitive_steps.hpp"

namespace vae::cpu {

class BandedConv {
 public:
  BandedConv(const ConvSpec& whole, const FilterSource& source);

  [[nodiscard]] std::size_t scratch_bytes() const { return parts_.bytes; }
  void prepare();
  /// `skip` is read if the convolution accumulates, and may be `to`.
  void run(const void* from, const void* skip, void* to, void* scratch) const;

 private:
  void widen_band(const View& image, std::int64_t top, float* band) const;
  void narrow_band(float* band, std::int64_t top, const View& skip, const View& image) const;

  ConvSpec whole_;
  ConvSpec band_;
  FilterSource source_;
  dnnl::convolution_forward::primitive_desc primitive_;
  ArenaPlan parts_;
  const void* packed_ = nullptr;
  std::array<PrimitiveCall, 3> calls_;
};

}  // namespace vae::cpu
