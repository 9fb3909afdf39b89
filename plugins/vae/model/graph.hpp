// A decoder as a short list of layers. Loaders make it, passes rewrite it, executors run it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vae {

struct Extent {
  std::int64_t height = 0;
  std::int64_t width = 0;

  [[nodiscard]] std::int64_t area() const { return height * width; }
  [[nodiscard]] Extent times(std::int64_t factor) const {
    return {height * factor, width * factor};
  }
  auto operator<=>(const Extent&) const = default;
};

/// Of one image's activations.
struct Shape {
  std::int64_t channels = 0;
  Extent extent;

  [[nodiscard]] std::size_t size() const {
    return static_cast<std::size_t>(channels * extent.area());
  }
};

enum class Op : std::uint8_t {
  conv,  ///< stride 1, zero padding that keeps the size
  group_norm,
  activation,
  add,        ///< input + skip
  upsample,   ///< nearest, by 2
  attention,  ///< one head over all positions; the input's channels are queries, keys, values
};

/// For spans: "conv", "norm", ...
const char* kind_name(Op op);

enum class Activation : std::uint8_t {
  none,
  relu,
  silu,
  soft_clamp,  ///< 3 tanh(x / 3)
  to_signed,   ///< 2x - 1
};

/// Names a layer's result. Passes remove layers but never renumber values.
using ValueId = int;
inline constexpr ValueId latent_value = 0;
inline constexpr ValueId no_value = -1;

/// A layer computes its op, then adds `skip` if it has one, then applies `activation`. As loaded,
/// only `add` has a skip and only `activation` an activation; the rest comes from passes.
struct Layer {
  Op op = Op::conv;
  ValueId input = no_value;
  ValueId skip = no_value;
  ValueId output = no_value;
  Activation activation = Activation::none;
  std::int64_t in_channels = 0;
  std::int64_t channels = 0;

  std::int64_t kernel = 0;  ///< conv: 1 or 3
  /// conv: it stands for an upsample and a 3x3. `weight` is then [row parity][column parity][out]
  /// [in][2][2], and output (2y + a, 2x + b) reads inputs from (y - 1 + a, x - 1 + b).
  bool folded = false;
  std::int64_t groups = 0;  ///< group_norm
  float epsilon = 0;

  std::vector<float> weight;  ///< conv: [out][in][kernel][kernel]; group_norm: [channels]
  std::vector<float> bias;    ///< [channels]; a conv may have none

  [[nodiscard]] bool enlarges() const { return op == Op::upsample || folded; }
  [[nodiscard]] Shape result(Shape source) const {
    return {channels, source.extent.times(enlarges() ? 2 : 1)};
  }
};

struct Graph {
  std::string family;  ///< "AutoencoderKL" or "TAESD"
  std::int64_t latent_channels = 0;
  std::vector<Layer> layers;

  [[nodiscard]] std::int64_t output_channels() const { return layers.back().channels; }
  /// Output pixels along one side of a latent cell.
  [[nodiscard]] std::int64_t scale() const;
  [[nodiscard]] std::size_t value_count() const {
    return static_cast<std::size_t>(layers.back().output) + 1;
  }
  /// For each value, the index of the last layer that reads it; past the end for the result.
  [[nodiscard]] std::vector<std::size_t> last_readers() const;
  /// Of the convolutions and attention of one image, done directly.
  [[nodiscard]] double flop(Extent latent) const;
  [[nodiscard]] std::size_t parameter_count() const;
};

}  // namespace vae
