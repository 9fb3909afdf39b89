#include "vae/graph/graph.hpp"

#include <algorithm>
#include <decodebench/plugin.hpp>

namespace vae {

const char* kind_name(Op op) {
  switch (op) {
    case Op::conv: return "conv";
    case Op::group_norm:
    case Op::rms_norm: return "norm";
    case Op::activation: return "activation";
    case Op::add: return "add";
    case Op::upsample:
    case Op::shuffle: return "upsample";
    case Op::attention: return "attention";
    case Op::frame_stack: return "history";
    case Op::pad_or_crop:
    case Op::move: return "copy";
  }
  return "unknown";
}

void throw_unsupported_layer(const Layer& layer, const char* backend) {
  throw decodebench::plugin::Unsupported(
      std::string(backend) + " cannot run a layer of the kind '" + kind_name(layer.op) + "'");
}

std::int64_t Graph::scale() const { return shapes({1, 1})[result()].extent.width; }

ClipLengths Graph::clip_lengths() const {
  if (stated_lengths.step > 0) return stated_lengths;
  return {.step = shapes({1, 1})[result()].images};
}

std::int64_t Graph::output_frames(std::int64_t latent_frames) const {
  const ClipLengths lengths = clip_lengths();
  return lengths.frames +
         (latent_frames - lengths.latent_frames) / lengths.latent_step * lengths.step;
}

std::vector<std::int64_t> Graph::frames_after(std::int64_t latent_frames, bool with_lag) const {
  std::vector<std::int64_t> frames(value_count(), latent_frames);
  for (const Layer& layer : layers) {
    frames[layer.output] = frames[layer.input] * layer.shuffle.time - layer.shuffle.dropped -
                           (with_lag && layer.op == Op::frame_stack ? layer.frame_stack.lag : 0);
  }
  return frames;
}

bool Graph::is_streamed() const {
  return is_video || std::ranges::count(layers, Op::shuffle, &Layer::op) > 0;
}

std::size_t Graph::value_count() const {
  return static_cast<std::size_t>(std::ranges::max_element(layers, {}, &Layer::output)->output) + 1;
}

bool Graph::reflects() const { return std::ranges::any_of(layers, &Layer::reflects); }

void Graph::set_padding(bool reflects) {
  for (Layer& layer : layers) layer.reflects = reflects && layer.kernel == 3;
}

std::vector<Graph::Source> Graph::sources() const {
  return stored_sources.empty() ? std::vector<Source>{{latent_value, latent_channels}}
                                : stored_sources;
}

std::vector<std::size_t> Graph::last_readers() const {
  std::vector<std::size_t> last(value_count());
  for (std::size_t index = 0; index < layers.size(); ++index) {
    for (const ValueId value : {layers[index].input, layers[index].skip}) {
      if (value != no_value) last[value] = index;
    }
  }
  last[result()] = layers.size();
  return last;
}

std::vector<Shape> Graph::shapes(Extent source, std::int64_t images) const {
  std::vector<Shape> result_shapes(value_count());
  for (const auto& [value, channels] : sources()) result_shapes[value] = {channels, source, images};
  for (const Layer& layer : layers)
    result_shapes[layer.output] =
        layer.result(layer.input == no_value ? Shape{} : result_shapes[layer.input]);
  return result_shapes;
}

double Graph::flop(Extent latent, std::int64_t latent_frames) const {
  const std::vector<Shape> all = shapes(latent);
  const std::vector<std::int64_t> frames = frames_after(latent_frames);
  double total = 0;
  for (const Layer& layer : layers) {
    Shape shape = all[layer.output];
    shape.images = frames[layer.output] - (layer.skips_first_frame ? 1 : 0);
    const auto values = static_cast<double>(shape.size());
    if (layer.op == Op::conv) {
      total += 2 * values * static_cast<double>(layer.in_channels * layer.kernel * layer.kernel);
    } else if (layer.op == Op::attention) {
      total += 4 * values * static_cast<double>(shape.extent.area());
    }
  }
  return total;
}

std::size_t Graph::parameter_count() const {
  std::size_t count = 0;
  for (const Layer& layer : layers) count += layer.weight.size() + layer.bias.size();
  return count;
}

}  // namespace vae
