// What the loaders share: layers made from named tensors, checked as they are added.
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

/// Names are relative to the prefix, and leave out ".weight" and ".bias". Whatever does not fit
/// throws a tensorfile::Error.
class GraphBuilder {
 public:
  GraphBuilder(decodebench::tensorfile::Reader& file, std::string prefix, const Family& family);

  [[nodiscard]] bool has_layer(const std::string& name) const;
  /// The first of `base` + ending that the file has; or else the first, for the error to name.
  [[nodiscard]] std::string find_name(const std::string& base,
                                      std::initializer_list<std::string_view> endings) const;
  /// Makes the latent as wide as the input of this convolution.
  ValueId add_latent(const std::string& first_conv);

  /// A rank-2 weight is a 1x1 convolution.
  ValueId conv(ValueId input, const std::string& name);
  /// Of rank 5, over one frame or over three.
  ValueId temporal_conv(ValueId input, const std::string& name, const FrameStack& stack = {});
  /// The last convolution also adds its input's own frame, each output taking the channel of its
  /// number, counted round.
  void add_input_to_result();
  /// The last convolution's outputs become blocks of pixels and frames. `output_for` says which
  /// one is a part's nth channel.
  ValueId depth_to_space(
      std::int64_t space, std::int64_t time,
      const std::function<std::int64_t(std::int64_t, const Shuffle::Part&)>& output_for);
  /// So that output (channel, x, y) is pixel (y, x) of a patch.
  ValueId unpatch_result(std::int64_t side);
  ValueId shuffle(ValueId input, std::int64_t channels, Shuffle layout);
  /// For a skip connection around convolutions that look so many frames ahead.
  ValueId delay(ValueId input, std::int64_t frames);
  /// A causal convolution whose two halves become two frames. The first frame passes it by.
  ValueId double_frames(ValueId input, const std::string& name);
  /// One convolution whose outputs are those of several, one after another.
  ValueId concatenated_conv(ValueId input, std::initializer_list<std::string> names);
  ValueId group_norm(ValueId input, const std::string& name, std::int64_t groups, float epsilon);
  /// Without `shift` it has none.
  ValueId rms_norm(ValueId input, const std::string& name, float epsilon, std::vector<float> scale,
                   std::vector<float> shift);
  ValueId activate(ValueId input, Activation activation);
  ValueId add(ValueId input, ValueId skip);
  ValueId upsample(ValueId input);
  ValueId attention(ValueId queries_keys_values);

  [[nodiscard]] std::int64_t width_of(ValueId value) const { return widths_[value]; }
  [[nodiscard]] std::int64_t input_channels_of(const std::string& conv) const {
    return weight_shape(conv)[1];
  }
  /// By its whole name.
  [[nodiscard]] bool has_tensor(const std::string& tensor) const;
  std::vector<float> read_vector(const std::string& tensor, std::int64_t length);
  /// Of a tensor that is no layer's, by its whole name; empty if there is none.
  std::vector<double> constants(const std::string& tensor);
  /// The description has it that the file's tensors which start so are not used.
  void ignore_tensors(const std::string& scope);

  /// Refuses tensors under `scope` that no layer took: they belong to some other architecture.
  Graph finish(const std::string& scope);
  [[noreturn]] void refuse(const std::string& reason) const;

 private:
  /// Without the axis of time.
  [[nodiscard]] std::vector<std::int64_t> weight_shape(const std::string& name) const;
  std::vector<float> read(const std::string& tensor);
  Layer read_conv(ValueId input, const std::string& name, std::int64_t frames = 1);
  ValueId frame_stack(ValueId input, const FrameStack& stack);
  [[nodiscard]] Layer new_layer(Op op, ValueId input) const;
  ValueId append(Layer layer);

  decodebench::tensorfile::Reader& file_;
  std::string prefix_;
  Graph graph_;
  std::vector<std::int64_t> widths_;  // by value
  std::set<std::string> used_tensors_;
};

}  // namespace vae
