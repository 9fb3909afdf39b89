// A decoder as a list of layers. Loaders build it, passes rewrite it, and back ends run it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "vae/graph/movement.hpp"

namespace vae {

using namespace kernels;

enum class Op : std::uint8_t {
  conv,  ///< Has stride 1, and padding that keeps the size.
  group_norm,
  activation,
  add,        ///< input + skip
  upsample,   ///< Doubles each side, taking the nearest neighbour.
  attention,  ///< Has one head. The input's channels are the queries, keys and values.
  rms_norm,   ///< Normalises over each pixel's channels.
  // The next three only move values (see movement.hpp). A back end receives each as a `move`.
  frame_stack,
  shuffle,
  pad_or_crop,
  move,
};

/// Returns the name under which this kind of layer is timed: "conv", "norm", and so on.
const char* kind_name(Op op);

/// Names a layer's result. Passes remove layers but never renumber values.
using ValueId = int;
inline constexpr ValueId latent_value = 0;
inline constexpr ValueId no_value = -1;

/// A layer computes its op, then adds `skip` if it has one, then applies `activation`. As loaded,
/// only Op::add has a skip and only Op::activation has an activation. Passes fuse them into others.
struct Layer {
  Op op = Op::conv;
  ValueId input = no_value;
  ValueId skip = no_value;
  ValueId output = no_value;
  Activation activation = Activation::none;
  std::int64_t in_channels = 0;
  std::int64_t channels = 0;

  std::int64_t kernel = 0;  ///< A convolution's side, which is 1 or 3.
  /// The convolution replaces an upsample and a 3x3. `weight` is then [row parity][column
  /// parity][out][in][2][2], and output (2y + a, 2x + b) reads inputs from (y - 1 + a, x - 1 + b).
  bool folded = false;
  bool reflects = false;  ///< The convolution pads by reflection, not with zeros.
  /// The back end's kernel reflects, so no padding layer is needed.
  bool pads_itself = false;
  std::int64_t groups = 0;
  float epsilon = 0;
  /// The group norm sees only a window, and is given the statistics of the whole picture.
  bool external_statistics = false;
  bool skips_first_frame = false;  ///< The first latent frame bypasses this layer.
  FrameStack frame_stack = {};
  Shuffle shuffle = {};
  Margins margins = {};
  Moves moves = {};

  /// The name under which it is timed. A layer without weights shares the name of the layer that it
  /// may be fused with.
  std::string name = {};
  std::vector<float> weight;  ///< [out][in][kernel][kernel], or [channels] for a norm
  std::vector<float> bias;    ///< [channels]; optional for a convolution or an RMS norm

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

/// Throws plugin::Unsupported. Call it after a switch that has no default, so that the compiler
/// still reports each kind of layer that the switch lacks.
[[noreturn]] void throw_unsupported_layer(const Layer& layer, const char* backend);

/// How a sampler's latent maps to the autoencoder's, as far as the model's files say. The decode
/// itself does not use it.
struct LatentScaling {
  /// The autoencoder's latent is the sampler's times `gain`, plus `offset`. Each has one value, or
  /// one for each channel, packed or not. They are empty if the files do not say.
  std::vector<double> gain;
  std::vector<double> offset;
  bool packed = false;                ///< The sampler packs each 2x2 block of cells into channels.
  bool takes_sampler_latent = false;  ///< The tiny decoders take the sampler's latent as it is.
  /// ComfyUI saves this model's latent in the sampler's space, and not in the autoencoder's.
  bool comfyui_saves_sampler_latent = false;
};

/// The lengths that a clip may have. For any whole k, `latent_frames` + k `latent_step` latent
/// frames give `frames` + k `step` frames.
struct ClipLengths {
  std::int64_t latent_frames = 1;
  std::int64_t frames = 1;
  std::int64_t latent_step = 1;
  std::int64_t step = 0;
};

/// A whole decoder, or a section of one.
struct Graph {
  struct Source {
    ValueId value = latent_value;
    std::int64_t channels = 0;
  };

  /// The Family's name, or the class of a model that only diffusers loads.
  std::string family;
  std::int64_t latent_channels = 0;
  std::vector<Layer> layers;
  bool is_video = false;

  /// The inputs of a section that does not start from the latent: one or two values of equal
  /// extent. They are NCHW in the decoder's dtype, and so is the result unless `is_picture` is set.
  std::vector<Source> stored_sources = {};
  bool is_picture = true;
  LatentScaling latent_scaling = {};
  /// The lengths of a model that only diffusers loads. Otherwise `step` is 0, and the layers tell.
  ClipLengths stated_lengths = {};

  [[nodiscard]] std::vector<Source> sources() const;
  [[nodiscard]] std::int64_t output_channels() const { return layers.back().channels; }
  /// Returns the number of output pixels along one side of a latent cell.
  [[nodiscard]] std::int64_t scale() const;
  [[nodiscard]] ClipLengths clip_lengths() const;
  [[nodiscard]] std::int64_t output_frames(std::int64_t latent_frames) const;
  /// Returns how many frames each value has after `latent_frames` have been fed. `with_lag` leaves
  /// out those that wait for later frames, so a count is negative while a lag is being made up.
  [[nodiscard]] std::vector<std::int64_t> frames_after(std::int64_t latent_frames,
                                                       bool with_lag = false) const;
  /// Whether it is decoded as a stream of frames. A picture decoder that shuffles is too, as a clip
  /// of one frame, since only a stream turns such layers into moves.
  [[nodiscard]] bool is_streamed() const;
  [[nodiscard]] ValueId result() const { return layers.back().output; }
  [[nodiscard]] std::size_t value_count() const;
  [[nodiscard]] bool reflects() const;
  /// Returns the index of each value's last reader. The result's is past the end.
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
  /// Returns the shape of every value, indexed by ValueId.
  [[nodiscard]] std::vector<Shape> shapes(Extent source, std::int64_t images = 1) const;
  /// Counts the operations of direct convolutions and attention, for one image or clip.
  [[nodiscard]] double flop(Extent latent, std::int64_t latent_frames = 1) const;
  [[nodiscard]] std::size_t parameter_count() const;
  /// Makes the 3x3 convolutions pad by reflection, or with zeros.
  void set_padding(bool reflects);
};

}  // namespace vae
