#include "vae/graph/windows.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace vae {
namespace {

/// Rebuilds the list of layers. Each keeps its `output`, since that is the key to its weights.
class Rewriter {
 public:
  explicit Rewriter(const Graph& graph) : replacement_(graph.value_count()) {
    std::iota(replacement_.begin(), replacement_.end(), 0);
    next_ = static_cast<ValueId>(replacement_.size());
  }

  void append(Layer layer) {
    layer.input = replacement_[layer.input];
    if (layer.skip != no_value) layer.skip = replacement_[layer.skip];
    layers_.push_back(std::move(layer));
  }
  /// Appends a layer that reads `value`. Later layers read its result in place of `value`.
  void insert_after(ValueId value, std::int64_t channels, Layer layer) {
    layer.input = value;
    layer.output = next_++;
    layer.in_channels = layer.channels = channels;
    append(layer);
    replacement_[value] = layer.output;
  }
  void pad_or_crop(ValueId value, std::int64_t channels, Margins margins, const std::string& name) {
    insert_after(value, channels, {.op = Op::pad_or_crop, .margins = margins, .name = name});
  }
  [[nodiscard]] ValueId& replacement(ValueId value) { return replacement_[value]; }
  std::vector<Layer> take() { return std::move(layers_); }

 private:
  std::vector<ValueId> replacement_;
  std::vector<Layer> layers_;
  ValueId next_ = 0;
};

/// Returns each value's halo: how many of its pixels beyond a window the result depends on.
std::vector<std::int64_t> halos_of(const Graph& graph) {
  std::vector<std::int64_t> halos(graph.value_count());
  for (const Layer& layer : std::views::reverse(graph.layers)) {
    const std::int64_t reach = halos[layer.output] + layer.kernel / 2;
    const std::int64_t factor = layer.upscale_factor();
    halos[layer.input] = std::max(halos[layer.input], (reach + factor - 1) / factor);
    if (layer.skip != no_value)
      halos[layer.skip] = std::max(halos[layer.skip], halos[layer.output]);
  }
  return halos;
}

/// Whether the layers from `index` on read nothing earlier than that layer's input.
bool is_cut_point(const Graph& graph, std::size_t index) {
  const std::vector<std::size_t> last_reader = graph.last_readers();
  return std::ranges::none_of(graph.layers | std::views::take(index), [&](const Layer& earlier) {
    return earlier.output != graph.layers[index].input && last_reader[earlier.output] >= index;
  });
}

}  // namespace

Window crop_to_window(Graph& graph, Extent latent, const Window& wanted) {
  const std::vector<std::int64_t> halos = halos_of(graph);
  const std::vector<Shape> shapes = graph.shapes(latent);
  auto attentions = std::ranges::count(graph.layers, Op::attention, &Layer::op);
  Rewriter rewriter(graph);
  // The part that is still computed, in pixels of `current_scale`.
  Window current{0, 0, latent};
  std::int64_t current_scale = 1;
  bool has_cropped = false;
  const auto rescale = [&](std::int64_t scale) {
    const std::int64_t factor = scale / std::exchange(current_scale, scale);
    current = {current.top * factor, current.left * factor, current.extent.times(factor)};
  };
  for (std::size_t index = 0; index < graph.layers.size(); ++index) {
    const Layer& layer = graph.layers[index];
    const std::int64_t scale = shapes[layer.input].extent.width / latent.width;
    if (attentions == 0 && (!has_cropped || scale > current_scale) && is_cut_point(graph, index)) {
      has_cropped = true;
      rescale(scale);
      // Returns the margins, at most 0, before and after the window along one axis.
      const auto cuts = [&](std::int64_t start, std::int64_t length, std::int64_t current_start,
                            std::int64_t current_length) {
        const std::int64_t before = start * scale - current_start;
        const std::int64_t after = current_length - before - length * scale;
        return std::pair(std::min<std::int64_t>(halos[layer.input] - before, 0),
                         std::min<std::int64_t>(halos[layer.input] - after, 0));
      };
      const auto [top, bottom] =
          cuts(wanted.top, wanted.extent.height, current.top, current.extent.height);
      const auto [left, right] =
          cuts(wanted.left, wanted.extent.width, current.left, current.extent.width);
      const Margins margins{top, left, bottom, right};
      if (top + left + bottom + right < 0)
        rewriter.pad_or_crop(layer.input, shapes[layer.input].channels, margins, layer.name);
      current = {current.top - top, current.left - left, margins.around(current.extent)};
    }
    if (layer.op == Op::attention) --attentions;
    rewriter.append(layer);
  }
  rescale(graph.scale());
  graph.layers = rewriter.take();
  return current;
}

std::optional<Graph> take_layers_through_attention(Graph& graph) {
  const auto last =
      std::ranges::find(graph.layers | std::views::reverse, Op::attention, &Layer::op);
  std::size_t cut = last.base() - graph.layers.begin();
  while (cut < graph.layers.size() && !is_cut_point(graph, cut)) ++cut;
  if (cut == 0 || cut == graph.layers.size()) return std::nullopt;
  Graph head = graph;
  head.layers.resize(cut);
  if (head.scale() != 1) return std::nullopt;
  graph.layers.erase(graph.layers.begin(), graph.layers.begin() + std::ssize(head.layers));
  graph.latent_channels = head.output_channels();
  for (Layer& layer : graph.layers) {
    if (layer.input == head.result()) layer.input = latent_value;
    if (layer.skip == head.result()) layer.skip = latent_value;
  }
  return head;
}

void insert_reflection_padding(Graph& graph) {
  const auto needs_border = [](const Layer& layer) { return layer.reflects && !layer.pads_itself; };
  Rewriter rewriter(graph);
  for (std::size_t index = 0; index < graph.layers.size(); ++index) {
    Layer layer = graph.layers[index];
    // Padding goes before a convolution's frame stack, where there is a third as much to copy.
    const auto stacks_frames_for = [&](std::size_t conv) {
      return conv > 0 && conv < graph.layers.size() && needs_border(graph.layers[conv]) &&
             graph.layers[conv - 1].op == Op::frame_stack &&
             graph.layers[conv - 1].output == graph.layers[conv].input;
    };
    const ValueId plain_input = rewriter.replacement(layer.input);
    if (stacks_frames_for(index + 1) || (needs_border(layer) && !stacks_frames_for(index)))
      rewriter.pad_or_crop(layer.input, layer.in_channels, {1, 1, 1, 1}, layer.name);
    const bool crops = needs_border(layer);
    const ValueId skip = crops ? std::exchange(layer.skip, no_value) : no_value;
    const Activation activation = crops ? std::exchange(layer.activation, {}) : Activation::none;
    layer.reflects = layer.reflects && !crops;
    rewriter.append(layer);
    rewriter.replacement(layer.input) = plain_input;
    if (crops) rewriter.pad_or_crop(layer.output, layer.channels, {-1, -1, -1, -1}, layer.name);
    if (skip != no_value)
      rewriter.insert_after(layer.output, layer.channels,
                            {.op = Op::add, .skip = skip, .name = layer.name});
    if (activation != Activation::none) {
      rewriter.insert_after(layer.output, layer.channels,
                            {.op = Op::activation, .activation = activation, .name = layer.name});
    }
  }
  graph.layers = rewriter.take();
}

}  // namespace vae
