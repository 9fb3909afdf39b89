#include "vae/families/builder.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vae {

namespace tensorfile = decodebench::tensorfile;

namespace {

/// From [out][in][frame][tap] to [out][frame][in][tap].
std::vector<float> frames_outermost(const std::vector<float>& weight, std::int64_t inputs,
                                    std::int64_t frames, std::int64_t taps) {
  std::vector<float> turned(weight.size());
  for (std::int64_t filter = 0; filter < std::ssize(weight) / taps; ++filter) {
    const std::int64_t output = filter / frames / inputs;
    const std::int64_t place =
        (output * frames + filter % frames) * inputs + filter / frames % inputs;
    std::copy_n(&weight[filter * taps], taps, &turned[place * taps]);
  }
  return turned;
}

/// The name with another last part.
std::string beside(const std::string& name, const char* last) {
  return name.substr(0, name.rfind('.') + 1) + last;
}

}  // namespace

GraphBuilder::GraphBuilder(tensorfile::Reader& file, std::string prefix, std::string family,
                           bool video)
    : file_(file), prefix_(std::move(prefix)), video_(video) {
  graph_.family = std::move(family);
}

void GraphBuilder::refuse(const std::string& what) const {
  throw tensorfile::Error(fmt::format("{} {}", file_.path().c_str(), what));
}

bool GraphBuilder::has(const std::string& name) const {
  return file_.contains(prefix_ + name + ".weight");
}

std::string GraphBuilder::pick(const std::string& base,
                               std::initializer_list<std::string_view> endings) const {
  for (const std::string_view ending : endings) {
    if (has(base + std::string(ending))) return base + std::string(ending);
  }
  return base + std::string(*endings.begin());
}

std::vector<std::int64_t> GraphBuilder::weight_shape(const std::string& name) const {
  std::vector<std::int64_t> shape = file_.entry(prefix_ + name + ".weight").shape;
  if (shape.size() == 5) {
    if (!video_) refuse("is a video decoder (its convolutions are 3-D), but not Wan 2.1's");
    shape.erase(shape.begin() + 2);
  }
  const bool square = shape.size() == 4 && shape[2] == shape[3] && (shape[2] == 1 || shape[2] == 3);
  if ((shape.size() != 2 && !square) || shape[0] == 0 || shape[1] == 0) {
    refuse(fmt::format("has '{}{}.weight' of shape {}; a 1x1 or 3x3 convolution was expected",
                       prefix_, name, fmt::join(shape, "x")));
  }
  return shape;
}

ValueId GraphBuilder::latent_for(const std::string& first_conv) {
  graph_.latent_channels = weight_shape(first_conv)[1];
  widths_ = {graph_.latent_channels};
  return latent_value;
}

std::vector<float> GraphBuilder::read(const std::string& tensor) {
  taken_.insert(prefix_ + tensor);
  return file_.floats(prefix_ + tensor);
}

std::vector<float> GraphBuilder::read_vector(const std::string& tensor, std::int64_t length) {
  std::vector<float> values = read(tensor);
  if (std::ssize(values) != length) {
    refuse(fmt::format("has {} values in '{}{}', where the layer has {} channels", values.size(),
                       prefix_, tensor, length));
  }
  return values;
}

Layer GraphBuilder::same_width(Op op, ValueId input) const {
  Layer layer;
  layer.op = op;
  layer.input = input;
  layer.in_channels = layer.channels = widths_[input];
  return layer;
}

ValueId GraphBuilder::append(Layer layer) {
  layer.output = static_cast<ValueId>(widths_.size());
  widths_.push_back(layer.channels);
  if (layer.name.starts_with("decoder.")) layer.name.erase(0, layer.name.find('.') + 1);
  // These feed a convolution, which names them.
  const auto leads = [](const Layer& one) {
    return one.op == Op::upsample || one.op == Op::recall;
  };
  if (layer.input != latent_value) {
    Layer& source = graph_.layers[layer.input - 1];
    if (layer.name.empty()) layer.name = source.name;
    if (leads(source)) source.name = layer.name;
  }
  if (layer.name.empty()) layer.name = kind_name(layer.op);
  return graph_.layers.emplace_back(std::move(layer)).output;
}

Layer GraphBuilder::read_conv(ValueId input, const std::string& name, std::int64_t frames) {
  const std::vector<std::int64_t> shape = weight_shape(name);
  Layer layer = same_width(Op::conv, input);
  if (shape[1] * frames != layer.in_channels) {
    refuse(fmt::format("has '{}{}' taking {} channels, where the layer before gives {}", prefix_,
                       name, shape[1], layer.in_channels / frames));
  }
  layer.name = name;
  layer.channels = shape[0];
  layer.kernel = shape.size() == 4 ? shape[2] : 1;
  layer.weight = read(name + ".weight");
  const std::int64_t taps = layer.kernel * layer.kernel;
  if (std::ssize(layer.weight) != layer.channels * layer.in_channels * taps) {
    refuse(fmt::format("has '{}{}' over a number of frames that is not supported", prefix_, name));
  }
  if (frames > 1) layer.weight = frames_outermost(layer.weight, shape[1], frames, taps);
  if (file_.contains(prefix_ + name + ".bias")) {
    layer.bias = read_vector(name + ".bias", layer.channels);
  }
  return layer;
}

ValueId GraphBuilder::conv(ValueId input, const std::string& name) {
  return append(read_conv(input, name));
}

ValueId GraphBuilder::recall(ValueId input) {
  Layer layer = same_width(Op::recall, input);
  layer.channels *= 3;
  layer.state_offset = graph_.state_values;
  graph_.state_values += 2 * layer.in_channels * graph_.scale() * graph_.scale();
  return append(std::move(layer));
}

ValueId GraphBuilder::causal_conv(ValueId input, const std::string& name) {
  const std::vector<std::int64_t>& shape = file_.entry(prefix_ + name + ".weight").shape;
  if (shape.size() != 5 || shape[2] != 3) return conv(input, name);
  return append(read_conv(recall(input), name, 3));
}

ValueId GraphBuilder::double_frames(ValueId input, const std::string& name) {
  const std::size_t first = graph_.layers.size();
  Layer split = same_width(Op::split_frames, causal_conv(input, name));
  if (split.in_channels != 2 * widths_[input]) {
    refuse(fmt::format("has '{}{}', which does not double the channels", prefix_, name));
  }
  split.channels /= 2;
  const ValueId result = append(std::move(split));
  for (std::size_t i = first; i < graph_.layers.size(); ++i)
    graph_.layers[i].skips_first_frame = true;
  return result;
}

ValueId GraphBuilder::joined_conv(ValueId input, std::initializer_list<std::string> names) {
  Layer whole = same_width(Op::conv, input);
  whole.kernel = 1;
  whole.channels = 0;
  whole.name = beside(*names.begin(), "qkv");
  for (const std::string& name : names) {
    Layer part = read_conv(input, name);
    if (part.kernel != 1 || part.channels != whole.in_channels) {
      refuse(fmt::format("has '{}{}', which is not a square 1x1 projection", prefix_, name));
    }
    part.bias.resize(static_cast<std::size_t>(part.channels));
    whole.channels += part.channels;
    whole.weight.insert(whole.weight.end(), part.weight.begin(), part.weight.end());
    whole.bias.insert(whole.bias.end(), part.bias.begin(), part.bias.end());
  }
  return append(std::move(whole));
}

ValueId GraphBuilder::group_norm(ValueId input, const std::string& name, std::int64_t groups,
                                 float epsilon) {
  Layer layer = same_width(Op::group_norm, input);
  if (layer.channels % groups != 0) {
    refuse(fmt::format("has '{}{}' with {} channels, which do not make {} groups", prefix_, name,
                       layer.channels, groups));
  }
  layer.name = name;
  layer.groups = groups;
  layer.epsilon = epsilon;
  layer.weight = read_vector(name + ".weight", layer.channels);
  layer.bias = read_vector(name + ".bias", layer.channels);
  return append(std::move(layer));
}

ValueId GraphBuilder::rms_norm(ValueId input, const std::string& name) {
  Layer layer = same_width(Op::rms_norm, input);
  if (layer.channels > most_rms_channels) {
    refuse(fmt::format("has '{}{}' with over {} channels", prefix_, name, most_rms_channels));
  }
  layer.name = name;
  layer.weight = read_vector(name + ".gamma", layer.channels);
  return append(std::move(layer));
}

ValueId GraphBuilder::activate(ValueId input, Activation activation) {
  Layer layer = same_width(Op::activation, input);
  layer.activation = activation;
  return append(std::move(layer));
}

ValueId GraphBuilder::add(ValueId input, ValueId skip) {
  if (widths_[input] != widths_[skip]) {
    refuse(fmt::format("has a block that adds {} channels to {}; a shortcut convolution is missing",
                       widths_[input], widths_[skip]));
  }
  Layer layer = same_width(Op::add, input);
  layer.skip = skip;
  return append(std::move(layer));
}

ValueId GraphBuilder::upsample(ValueId input) { return append(same_width(Op::upsample, input)); }

ValueId GraphBuilder::attention(ValueId queries_keys_values) {
  Layer layer = same_width(Op::attention, queries_keys_values);
  if (layer.channels % 12 != 0) refuse("has an attention whose width is no multiple of 4");
  layer.channels /= 3;
  layer.name = beside(graph_.layers.back().name, "attention");
  return append(std::move(layer));
}

std::vector<double> GraphBuilder::constants(const std::string& tensor) {
  if (!file_.contains(prefix_ + tensor)) return {};
  const std::vector<float> values = read(tensor);
  return {values.begin(), values.end()};
}

void GraphBuilder::leave_out(const std::string& scope) {
  for (const auto& [name, entry] : file_.entries()) {
    if (name.starts_with(prefix_ + scope)) taken_.insert(name);
  }
}

Graph GraphBuilder::finish(const std::string& scope) {
  for (const auto& [name, entry] : file_.entries()) {
    if (name.starts_with(prefix_ + scope) && !taken_.contains(name)) {
      refuse(
          fmt::format("looks like {}, but has '{}', which that decoder does not; this "
                      "architecture is not supported",
                      graph_.family, name));
    }
  }
  return std::move(graph_);
}

}  // namespace vae
