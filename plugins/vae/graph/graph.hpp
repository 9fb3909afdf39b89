// A decoder as a short list of layers. Loaders make it, passes rewrite it, executors run it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vae/graph/movement.hpp"

namespace vae {

using namespace kernels;

enum class Op : std::uint8_t {
  conv,  ///< stride 1, with padding that keeps the size
  group_norm,
  activation,
  add,        ///< input + skip
  upsample,   ///< nearest, by 2
  attention,  ///< one head over all positions; the input's channels are queries, keys, values
  rms_norm,   ///< over each pixel's channels
  // These three are for video. A back end gets each as a `move`.
  frame_stack,
  shuffle,
  pad_or_crop,
  move,
};

/// For spans: "conv", "norm", ...
const char* kind_name(Op op);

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
  bool reflects = false;     ///< conv: its padding mirrors the picture, and is not zeros
  bool pads_itself = false;  ///< conv: the back end can do that, and needs no `reframe` for it
  std::int64_t groups = 0;   ///< group_norm
  float epsilon = 0;
  /// group_norm: it sees a part of the picture, and is given the statistics of the whole.
  bool external_statistics = false;
  bool skips_first_frame = false;  ///< of the latent
  FrameStack frame_stack = {};
  Shuffle shuffle = {};
  Margins margins = {};  ///< reframe
  Moves moves = {};

  /// For spans. A layer without weights has the name of the one that it may be fused with.
  std::string name = {};
  std::vector<float> weight;  ///< conv: [out][in][kernel][kernel]; a norm: [channels]
  std::vector<float> bias;    ///< [channels]; a conv or an rms_norm may have none

  [[nodiscard]] Norm norm() const {
    return {channels,  groups, epsilon, weight.data(), bias.empty() ? nullptr : bias.data(),
            activation};
  }
  [[nodiscard]] std::int64_t upscale_factor() const {
    return op == Op::upsample || folded ? 2 : shuffle.space;
  }
  [[nodiscard]] bool upscales() const { return upscale_factor() > 1; }
  [[nodiscard]] Shape result(Shape source) const {
    if (op == Op::move) return moves.result;
    return {channels, margins.around(source.extent.times(upscale_factor())),
            source.images * shuffle.time};
  }
};

/// For the end of a switch that has no default, so that the compiler names each kind that it lacks.
[[noreturn]] void throw_unsupported_layer(const Layer& layer, const char* backend);

/// What a model's files say about its latent. It takes no part in a decode.
struct LatentScaling {
  /// The autoencoder's latent is the sampler's times `gain`, plus `offset`. Each has one value, or
  /// one for each channel, packed or not. They are empty if the files do not say.
  std::vector<double> gain;
  std::vector<double> offset;
  bool packed = false;  ///< the sampler has each 2x2 block of cells in its channels
  bool takes_sampler_latent =
      false;  ///< the decoder takes the sampler's latent, as the tiny ones do
  bool comfyui_saves_sampler_latent =
      false;  ///< its latent is the sampler's, and not the autoencoder's
};

/// A whole decoder, or a section of one.
struct Graph {
  struct Source {
    ValueId value = latent_value;
    std::int64_t channels = 0;
  };

  std::string family;  ///< as in `families()`
  std::int64_t latent_channels = 0;
  std::vector<Layer> layers;
  bool is_video = false;

  /// What a section starts from, if not the latent: one or two values of one extent. They are NCHW
  /// in the decoder's type, as is its result unless that `is_picture`.
  std::vector<Source> stored_sources = {};
  bool is_picture = true;
  LatentScaling latent_scaling = {};

  [[nodiscard]] std::vector<Source> sources() const;
  [[nodiscard]] std::int64_t output_channels() const { return layers.back().channels; }
  /// Output pixels along one side of a latent cell.
  [[nodiscard]] std::int64_t scale() const;
  /// Output frames for each latent frame but the first, which gives one.
  [[nodiscard]] std::int64_t time_scale() const;
  [[nodiscard]] std::int64_t output_frames(std::int64_t latent_frames) const {
    return 1 + (latent_frames - 1) * time_scale();
  }
  [[nodiscard]] ValueId result() const { return layers.back().output; }
  [[nodiscard]] std::size_t value_count() const;
  [[nodiscard]] bool reflects() const;
  /// For each value, the index of the last layer that reads it; past the end for the result.
  [[nodiscard]] std::vector<std::size_t> last_readers() const;
  /// Runs the layers in order, and returns the last one's result. `run` takes a layer, its input
  /// and its skip, which is empty unless it adds. A value is dropped after its last reader.
  template <class Value, class Run>
  [[nodiscard]] Value evaluate(Value latent, const Run& run) const {
    const std::vector<std::size_t> last_reader = last_readers();
    const Value none{};
    std::vector<Value> values(value_count());
    values[latent_value] = std::move(latent);
    for (std::size_t index = 0; index < layers.size(); ++index) {
      const Layer& layer = layers[index];
      values[layer.output] =
          run(layer, values[layer.input], layer.skip == no_value ? none : values[layer.skip]);
      for (ValueId value = 0; value < layer.output; ++value) {
        if (last_reader[value] == index) values[value] = Value{};
      }
    }
    return std::move(values[result()]);
  }
  /// By value.
  [[nodiscard]] std::vector<Shape> shapes(Extent source, std::int64_t images = 1) const;
  /// Of the convolutions and attention of one image or clip, done directly.
  [[nodiscard]] double flop(Extent latent, std::int64_t latent_frames = 1) const;
  [[nodiscard]] std::size_t parameter_count() const;
  /// Of the 3x3 convolutions.
  void set_padding(bool reflects);
};

}  // namespace vae
