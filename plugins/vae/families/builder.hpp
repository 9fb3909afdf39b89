// Builds a Graph from a file's named tensors, for the families' loaders. It checks each layer's
// shapes as the layer is added.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "tensorfile/safetensors.hpp"
#include "vae/graph/graph.hpp"

namespace vae {

struct Family;

/// A layer's name is relative to the prefix, and leaves out ".weight" and ".bias". A tensor's name
/// includes them. Tensors that do not fit cause a tensorfile::Error.
class GraphBuilder {
 public:
  GraphBuilder(decodebench::tensorfile::Reader& file, std::string prefix, const Family& family);

  [[nodiscard]] bool has_layer(const std::string& name) const;
  /// Returns the first layer name, made of `base` and an ending, that the file has. If it has none,
  /// returns the first, so that the later error names a likely one.
  [[nodiscard]] std::string find_name(const std::string& base,
                                      std::initializer_list<std::string_view> endings) const;
  /// Starts the graph with a latent that has as many channels as this convolution takes.
  ValueId add_latent(const std::string& first_conv);

  /// Adds a convolution. A weight of rank 2 is taken as a 1x1 filter.
  ValueId conv(ValueId input, const std::string& name);
  /// Adds a convolution whose weight has rank 5 and spans one frame or three.
  ValueId temporal_conv(ValueId input, const std::string& name, const FrameStack& stack = {});
  /// Adds a 2-D convolution whose inputs are a frame's channels and then the previous frame's.
  ValueId conv_with_previous(ValueId input, const std::string& name);
  /// Folds a shortcut into the last convolution's weights: output channel c gains channel (c mod
  /// the input's width) of the current input frame.
  void add_input_to_result();
  /// Shuffles the last convolution's output channels into blocks of pixels and frames.
  /// `output_for(n, part)` gives the output channel that becomes channel n of that part.
  ValueId depth_to_space(
      std::int64_t space, std::int64_t time,
      const std::function<std::int64_t(std::int64_t, const Shuffle::Part&)>& output_for);
  /// Shuffles the last convolution's output (channel, x, y) to pixel (y, x) of a patch.
  ValueId unpatch_result(std::int64_t side);
  /// Does the same for an output (channel, y, x), as PyTorch's PixelShuffle does.
  ValueId pixel_shuffle_result(std::int64_t side);
  ValueId shuffle(ValueId input, std::int64_t channels, Shuffle layout);
  /// Delays a skip connection to keep step with convolutions that look `frames` ahead in all.
  ValueId delay(ValueId input, std::int64_t frames);
  /// Adds a causal convolution whose two halves become two frames. The first frame bypasses it.
  ValueId double_frames(ValueId input, const std::string& name);
  /// Adds one 1x1 convolution whose output concatenates those of the named ones.
  ValueId concatenated_conv(ValueId input, std::initializer_list<std::string> names);
  ValueId group_norm(ValueId input, const std::string& name, std::int64_t groups, float epsilon);
  /// `shift` may be empty.
  ValueId rms_norm(ValueId input, const std::string& name, float epsilon, std::vector<float> scale,
                   std::vector<float> shift);
  ValueId activate(ValueId input, Activation activation);
  ValueId add(ValueId input, ValueId skip);
  ValueId upsample(ValueId input);
  ValueId attention(ValueId queries_keys_values);

  [[nodiscard]] bool is_video() const { return graph_.is_video; }
  [[nodiscard]] std::int64_t width_of(ValueId value) const { return widths_[value]; }
  [[nodiscard]] std::int64_t input_channels_of(const std::string& conv) const {
    return weight_shape(conv)[1];
  }
  [[nodiscard]] bool has_tensor(const std::string& tensor) const;
  std::vector<float> read_vector(const std::string& tensor, std::int64_t length);
  /// Reads a tensor that belongs to no layer. Returns no values if the file lacks it.
  std::vector<double> constants(const std::string& tensor);
  /// Lets `finish` accept the unused tensors whose names start with `scope`.
  void ignore_tensors(const std::string& scope);

  /// Returns the graph. Throws if a tensor under `scope` is unused, since the file then holds some
  /// other architecture.
  Graph finish(const std::string& scope);
  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  /// Returns a convolution's checked weight shape, without the time axis.
  [[nodiscard]] std::vector<std::int64_t> weight_shape(const std::string& name) const;
  std::vector<float> read(const std::string& tensor);
  Layer read_conv(ValueId input, const std::string& name, std::int64_t frames = 1);
  ValueId frame_stack(ValueId input, const FrameStack& stack);
  [[nodiscard]] Layer new_layer(Op op, ValueId input) const;
  ValueId append(Layer layer);

  decodebench::tensorfile::Reader& file_;
  std::string prefix_;
  Graph graph_;
  std::vector<std::int64_t> widths_;  // The channels of each value.
  std::set<std::string> used_tensors_;
};

}  // namespace vae
