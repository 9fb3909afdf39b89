// 3x3 convolutions of fp32 NHWC tensors by Winograd's algorithm. A 6x6 tile of the result takes 64
// multiplications instead of 324, and an 8x8 tile takes 100 instead of 576, or 81 after a nearest
// upsampling. Small images use 4x4 tiles.
#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/memory.hpp"
#include "kernels/cpu/winograd_plan.hpp"

namespace kernels::cpu {

class Winograd {
 public:
  struct Operands {
    const float* source = nullptr;
    Shape shape;  ///< The source's shape.
    /// A norm to apply to the source, or null: a scale for each channel, then a shift for each.
    const float* statistics = nullptr;
    bool silu = false;            ///< Applies SiLU after that norm.
    bool reflects = false;        ///< Pads by mirroring the image. Not allowed with upsampling.
    const float* skip = nullptr;  ///< Added to the result, and may be the same buffer.
    bool relu = false;
    float* result = nullptr;
    /// If not null, receives the sum and the sum of squares of each channel of the result.
    double* moments = nullptr;
    /// If not null, replaces `source`, and each image is gathered from `taps` frames, [image][tap].
    /// Each frame holds an equal share of the channels, which winograd_supports must accept.
    const float* const* frames = nullptr;
    std::int64_t taps = 1;

    [[nodiscard]] std::int64_t frame_channels() const { return shape.channels / taps; }
    [[nodiscard]] const float* frame(std::int64_t image, std::int64_t tap) const {
      return frames != nullptr ? frames[image * taps + tap]
                               : source + image * shape.one_image().size();
    }
  };

  /// `weight` is [out][in][3][3], and `bias` may be empty. Any source shape works, but the plan is
  /// tuned for `typical`.
  Winograd(std::span<const float> weight, std::span<const float> bias, Shape typical,
           bool upsamples, Blocking blocking);

  [[nodiscard]] std::size_t scratch_bytes(Shape source) const;
  /// The busiest thread's work divided by the mean, assuming that all threads are equally fast.
  [[nodiscard]] double imbalance(Shape source) const;
  [[nodiscard]] bool is_int16() const { return plan_.layout.is_int16(); }
  void run(const Operands& operands, void* scratch) const;

 private:
  void pack(std::span<const float> weight, Shape typical);

  WinogradPlan plan_;
  Memory filters_;
  std::vector<float> bias_;
};

}  // namespace kernels::cpu
