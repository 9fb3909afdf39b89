#include "vae/families/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "vae/families/families.hpp"

namespace vae {

namespace tensorfile = decodebench::tensorfile;

namespace {

/// Transposes weights from [out][in][frame][tap] to [out][frame][in][tap].
void put_frames_outermost(std::vector<float>& weight, std::int64_t inputs, std::int64_t frames,
                          std::int64_t taps) {
  std::vector<float> row(inputs * frames * taps);
  for (auto filter = weight.begin(); filter != weight.end(); filter += std::ssize(row)) {
    std::copy_n(filter, row.size(), row.begin());
    for (std::int64_t frame = 0; frame < frames; ++frame) {
      for (std::int64_t input = 0; input < inputs; ++input)
        std::copy_n(&row[(input * frames + frame) * taps], taps,
                    filter + (frame * inputs + input) * taps);
    }
  }
}

/// Moves row `sources[i]` to row i, in place, since the filters can take hundreds of megabytes.
void permute_rows(std::vector<float>& values, std::vector<std::int64_t> sources) {
  const std::int64_t length = std::ssize(values) / std::ssize(sources);
  const auto row = [&](std::int64_t number) { return values.begin() + number * length; };
  std::vector<float> spare(length);
  for (std::int64_t start = 0; start < std::ssize(sources); ++start) {
    if (sources[start] == start) continue;
    // Follow one cycle of the permutation, marking each row as done.
    std::copy_n(row(start), length, spare.begin());
    std::int64_t at = start;
    for (; sources[at] != start; at = std::exchange(sources[at], at))
      std::copy_n(row(sources[at]), length, row(at));
    std::ranges::copy(spare, row(at));
    sources[at] = at;
  }
}

/// Replaces the last part of a dotted name.
std::string sibling_name(const std::string& name, const char* last) {
  return name.substr(0, name.rfind('.') + 1) + last;
}

}  // namespace

GraphBuilder::GraphBuilder(tensorfile::Reader& file, std::string prefix, const Family& family)
    : file_(file), prefix_(std::move(prefix)) {
  graph_.is_video = family.is_video;
  graph_.family = family.name;
}

void GraphBuilder::refuse(const std::string& reason) const {
  throw tensorfile::Error(fmt::format("{} {}", file_.path().c_str(), reason));
}

bool GraphBuilder::has_tensor(const std::string& tensor) const {
  return file_.contains(prefix_ + tensor);
}

bool GraphBuilder::has_layer(const std::string& name) const { return has_tensor(name + ".weight"); }

std::string GraphBuilder::find_name(const std::string& base,
                                    std::initializer_list<std::string_view> endings) const {
  for (const std::string_view ending : endings) {
    if (has_layer(base + std::string(ending))) return base + std::string(ending);
  }
  return base + std::string(*endings.begin());
}

std::vector<std::int64_t> GraphBuilder::weight_shape(const std::string& name) const {
  std::vector<std::int64_t> shape = file_.entry(prefix_ + name + ".weight").shape;
  if (shape.size() == 5) {
    if (!graph_.is_video && shape[2] != 1)
      refuse("is a video decoder (its convolutions are 3-D), but " + no_video_family());
    shape.erase(shape.begin() + 2);
  }
  const bool square = shape.size() == 4 && shape[2] == shape[3] && (shape[2] == 1 || shape[2] == 3);
  if ((shape.size() != 2 && !square) || shape[0] == 0 || shape[1] == 0) {
    refuse(fmt::format("has '{}{}.weight' of shape {}; a 1x1 or 3x3 convolution was expected",
                       prefix_, name, fmt::join(shape, "x")));
  }
  return shape;
}

ValueId GraphBuilder::add_latent(const std::string& first_conv) {
  graph_.latent_channels = weight_shape(first_conv)[1];
  widths_ = {graph_.latent_channels};
  return latent_value;
}

std::vector<float> GraphBuilder::read(const std::string& tensor) {
  used_tensors_.insert(prefix_ + tensor);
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

Layer GraphBuilder::new_layer(Op op, ValueId input) const {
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
  // An upsample or a frame stack is timed under the name of the convolution that reads it.
  const auto feeds_conv = [](const Layer& other) {
    return other.op == Op::upsample || (other.op == Op::frame_stack && other.frame_stack.taps > 1);
  };
  if (layer.input != latent_value) {
    Layer& source = graph_.layers[layer.input - 1];
    if (layer.name.empty()) layer.name = source.name;
    if (feeds_conv(source)) source.name = layer.name;
  }
  if (layer.name.empty()) layer.name = kind_name(layer.op);
  return graph_.layers.emplace_back(std::move(layer)).output;
}

Layer GraphBuilder::read_conv(ValueId input, const std::string& name, std::int64_t frames) {
  const std::vector<std::int64_t> shape = weight_shape(name);
  Layer layer = new_layer(Op::conv, input);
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
  if (frames > 1) put_frames_outermost(layer.weight, shape[1], frames, taps);
  if (file_.contains(prefix_ + name + ".bias")) {
    layer.bias = read_vector(name + ".bias", layer.channels);
  }
  return layer;
}

ValueId GraphBuilder::conv(ValueId input, const std::string& name) {
  return append(read_conv(input, name));
}

ValueId GraphBuilder::frame_stack(ValueId input, const FrameStack& stack) {
  Layer layer = new_layer(Op::frame_stack, input);
  layer.channels *= stack.taps;
  layer.frame_stack = stack;
  return append(std::move(layer));
}

ValueId GraphBuilder::delay(ValueId input, std::int64_t frames) {
  return frames > 0 ? frame_stack(input, {.taps = 1, .lag = frames}) : input;
}

ValueId GraphBuilder::temporal_conv(ValueId input, const std::string& name,
                                    const FrameStack& stack) {
  const std::vector<std::int64_t>& shape = file_.entry(prefix_ + name + ".weight").shape;
  if (shape.size() != 5 || shape[2] != 3) return conv(input, name);
  return append(read_conv(frame_stack(input, stack), name, 3));
}

ValueId GraphBuilder::conv_with_previous(ValueId input, const std::string& name) {
  Layer layer = read_conv(frame_stack(input, {.taps = 2}), name);
  // A frame stack holds the earlier frame first.
  const std::int64_t length = std::ssize(layer.weight) / layer.channels;
  for (auto filter = layer.weight.begin(); filter != layer.weight.end(); filter += length)
    std::rotate(filter, filter + length / 2, filter + length);
  return append(std::move(layer));
}

void GraphBuilder::add_input_to_result() {
  Layer& conv = graph_.layers.back();
  const Layer& frames = graph_.layers[conv.input - 1];
  if (frames.op != Op::frame_stack)
    refuse(fmt::format("has '{}', which is not over time", conv.name));
  const std::int64_t taps = conv.kernel * conv.kernel;
  for (std::int64_t output = 0; output < conv.channels; ++output) {
    const std::int64_t input =
        output % frames.in_channels - frames.frame_stack.first_tap() * frames.in_channels;
    conv.weight[(output * conv.in_channels + input) * taps + taps / 2] += 1;
  }
}

ValueId GraphBuilder::shuffle(ValueId input, std::int64_t channels, Shuffle layout) {
  Layer layer = new_layer(Op::shuffle, input);
  layer.channels = channels;
  layer.shuffle = std::move(layout);
  return append(std::move(layer));
}

ValueId GraphBuilder::depth_to_space(
    std::int64_t space, std::int64_t time,
    const std::function<std::int64_t(std::int64_t, const Shuffle::Part&)>& output_for) {
  Layer& conv = graph_.layers.back();
  const std::int64_t block = space * space * time;
  if (conv.channels % block != 0)
    refuse(fmt::format("has '{}', whose outputs do not make blocks of {}", conv.name, block));
  const std::int64_t channels = conv.channels / block;
  // The filters are put in the order of the parts, so that each part's channels lie together.
  Shuffle layout{space, time};
  std::vector<std::int64_t> order;
  for (std::int64_t i = 0; i < block; ++i) {
    layout.parts.push_back(
        {i * channels, channels, i / space / space, i / space % space, i % space});
    for (std::int64_t channel = 0; channel < channels; ++channel)
      order.push_back(output_for(channel, layout.parts.back()));
  }
  permute_rows(conv.weight, order);
  permute_rows(conv.bias, order);
  return shuffle(conv.output, channels, std::move(layout));
}

ValueId GraphBuilder::unpatch_result(std::int64_t side) {
  return depth_to_space(side, 1, [&](std::int64_t channel, const Shuffle::Part& part) {
    return (channel * side + part.column) * side + part.row;
  });
}

ValueId GraphBuilder::pixel_shuffle_result(std::int64_t side) {
  return depth_to_space(side, 1, [&](std::int64_t channel, const Shuffle::Part& part) {
    return (channel * side + part.row) * side + part.column;
  });
}

ValueId GraphBuilder::double_frames(ValueId input, const std::string& name) {
  const std::size_t first = graph_.layers.size();
  const ValueId both = temporal_conv(input, name);
  const std::int64_t width = widths_[input];
  if (widths_[both] != 2 * width) {
    refuse(fmt::format("has '{}{}', which does not double the channels", prefix_, name));
  }
  const ValueId result = shuffle(both, width, {1, 2, {{0, width, 0}, {width, width, 1}}});
  for (std::size_t i = first; i < graph_.layers.size(); ++i)
    graph_.layers[i].skips_first_frame = true;
  return result;
}

ValueId GraphBuilder::concatenated_conv(ValueId input, std::initializer_list<std::string> names) {
  Layer whole = new_layer(Op::conv, input);
  whole.kernel = 1;
  whole.channels = 0;
  whole.name = sibling_name(*names.begin(), "qkv");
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
  Layer layer = new_layer(Op::group_norm, input);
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

ValueId GraphBuilder::rms_norm(ValueId input, const std::string& name, float epsilon,
                               std::vector<float> scale, std::vector<float> shift) {
  Layer layer = new_layer(Op::rms_norm, input);
  if (layer.channels > max_rms_channels) {
    refuse(fmt::format("has '{}{}' with over {} channels", prefix_, name, max_rms_channels));
  }
  layer.name = name;
  layer.epsilon = epsilon;
  layer.weight = std::move(scale);
  layer.bias = std::move(shift);
  return append(std::move(layer));
}

ValueId GraphBuilder::activate(ValueId input, Activation activation) {
  Layer layer = new_layer(Op::activation, input);
  layer.activation = activation;
  return append(std::move(layer));
}

ValueId GraphBuilder::add(ValueId input, ValueId skip) {
  if (widths_[input] != widths_[skip]) {
    refuse(fmt::format("has a block that adds {} channels to {}; a shortcut convolution is missing",
                       widths_[input], widths_[skip]));
  }
  Layer layer = new_layer(Op::add, input);
  layer.skip = skip;
  return append(std::move(layer));
}

ValueId GraphBuilder::upsample(ValueId input) { return append(new_layer(Op::upsample, input)); }

ValueId GraphBuilder::attention(ValueId queries_keys_values) {
  Layer layer = new_layer(Op::attention, queries_keys_values);
  if (layer.channels % 12 != 0) refuse("has an attention whose width is no multiple of 4");
  layer.channels /= 3;
  layer.name = sibling_name(graph_.layers.back().name, "attention");
  return append(std::move(layer));
}

std::vector<double> GraphBuilder::constants(const std::string& tensor) {
  if (!file_.contains(prefix_ + tensor)) return {};
  const std::vector<float> values = read(tensor);
  return {values.begin(), values.end()};
}

void GraphBuilder::ignore_tensors(const std::string& scope) {
  for (const auto& [name, entry] : file_.entries()) {
    if (name.starts_with(prefix_ + scope)) used_tensors_.insert(name);
  }
}

Graph GraphBuilder::finish(const std::string& scope) {
  for (const auto& [name, entry] : file_.entries()) {
    if (name.starts_with(prefix_ + scope) && !used_tensors_.contains(name)) {
      refuse(
          fmt::format("looks like {}, but has '{}', which that decoder does not; this "
                      "architecture is not supported",
                      graph_.family, name));
    }
  }
  return std::move(graph_);
}

}  // namespace vae
