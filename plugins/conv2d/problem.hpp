// The description of a conv2d case, which the workload and every variant share.
//
// Tensors are NHWC. The input comes in every type at once, as "fp32", "fp16", "bf16" and "int8",
// with the same integers from 0 to 127. So variants of different types race on the same data, and
// none converts while it is timed. A "residual" input may follow. It and the result are fp32.
#pragma once

#include <array>
#include <decodebench/plugin.hpp>

#include "kernels/gpu_tensor.hpp"

namespace conv2d {

namespace plugin = decodebench::plugin;

/// The types, in the order of kernels::Dtype and of the workload's inputs.
inline constexpr std::array dtype_names{"fp32", "fp16", "bf16", "int8"};
inline constexpr std::size_t residual_input = dtype_names.size();
inline constexpr dcb_parameter dtype_option{"dtype", DCB_TYPE_TEXT, "In place of the case's",
                                            nullptr, "fp32|fp16|bf16|int8"};

struct Axis {
  std::int64_t length = 0;  ///< The input's length.
  std::int64_t taps = 0;
  std::int64_t stride = 0;
  std::int64_t dilation = 0;
  std::int64_t before = 0;  ///< `before` and `after` are the padding.
  std::int64_t after = 0;

  [[nodiscard]] std::int64_t span() const { return (taps - 1) * dilation + 1; }
  [[nodiscard]] kernels::FilterAxis filter_axis() const {
    return {static_cast<int>(taps), static_cast<int>(before), static_cast<int>(stride),
            static_cast<int>(dilation)};
  }
  [[nodiscard]] bool is_plain_3_tap() const {
    return taps == 3 && stride == 1 && dilation == 1 && before == 1 && after == 1;
  }
};

struct Problem {
  /// Throws plugin::Invalid.
  explicit Problem(const plugin::Arguments& parameters);

  [[nodiscard]] std::int64_t result_length(const Axis& axis) const {
    return (axis.length * (upsample ? 2 : 1) + axis.before + axis.after - axis.span()) /
               axis.stride +
           1;
  }
  [[nodiscard]] std::int64_t result_size() const {
    return batch * result_length(down) * result_length(across) * filters;
  }
  /// Whether this is a size-preserving 3x3 convolution of one group, like those in the decoders.
  [[nodiscard]] bool is_plain_3x3() const {
    return groups == 1 && down.is_plain_3_tap() && across.is_plain_3_tap();
  }
  /// Counts two operations for each product, and one for each output value of each fused step.
  [[nodiscard]] double flop() const;

  /// Returns integers from -127 to 127, as [filter][channel of its group][row][column].
  [[nodiscard]] std::vector<float> weights() const;
  /// Returns nothing unless `bias` is set.
  [[nodiscard]] std::vector<float> biases() const;

  std::int64_t batch;
  std::int64_t groups;
  std::int64_t channels;  ///< `channels` and `filters` count all groups together.
  std::int64_t filters;
  Axis down;
  Axis across;
  bool upsample;
  bool bias;
  bool residual;
  bool relu;
};

/// Returns the variant's `dtype` option, or else the case's parameter.
std::string dtype_of(const plugin::Arguments& parameters, const plugin::Arguments& options);

/// Returns SplitMix64's output number `state`.
inline std::uint64_t split_mix(std::uint64_t state) {
  state *= 0x9e3779b97f4a7c15U;
  state = (state ^ state >> 30U) * 0xbf58476d1ce4e5b9U;
  state = (state ^ state >> 27U) * 0x94d049bb133111ebU;
  return state ^ state >> 31U;
}

}  // namespace conv2d
