#include "vae/graph/passes.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "kernels/folding.hpp"

namespace vae {
namespace {

/// Calls `absorb` on each pair of neighbouring layers of which only the second reads the first's
/// result. If it returns true, the first now does the work of both, and the second is removed.
template <class Absorb>
void merge_neighbours(Graph& graph, const Absorb& absorb) {
  std::vector<int> readers(graph.value_count());
  for (const Layer& layer : graph.layers) {
    ++readers[layer.input];
    if (layer.skip != no_value) ++readers[layer.skip];
  }
  std::vector<Layer> merged;
  for (Layer& layer : graph.layers) {
    const ValueId output = layer.output;
    if (!merged.empty() && merged.back().output == layer.input && readers[layer.input] == 1 &&
        absorb(merged.back(), layer)) {
      merged.back().output = output;
    } else {
      merged.push_back(std::move(layer));
    }
  }
  graph.layers = std::move(merged);
}

/// Reduces a 3-D convolution's weights to 2-D. Its other frames would be zeros, whose weights are
/// dropped, or copies of the one frame, whose weights are summed.
void keep_one_frame(Layer& conv, const FrameStack& frame_stack) {
  conv.in_channels /= frame_stack.taps;
  const std::int64_t length = conv.in_channels * conv.kernel * conv.kernel;
  std::vector<float> summed(conv.weight.size() / frame_stack.taps);  // An outline has none.
  for (std::int64_t output = 0; output < std::ssize(summed) / length; ++output) {
    const auto sum = summed.begin() + output * length;
    for (std::int64_t tap = 0; tap < frame_stack.taps; ++tap) {
      if (!frame_stack.repeats_ends && tap != -frame_stack.first_tap()) continue;
      const auto part = conv.weight.begin() + (output * frame_stack.taps + tap) * length;
      std::transform(sum, sum + length, part, sum, std::plus());
    }
  }
  conv.weight = std::move(summed);
}

}  // namespace

void fold_upsampling(Graph& graph) {
  merge_neighbours(graph, [](Layer& first, Layer& next) {
    const bool plain_conv = next.op == Op::conv && next.kernel == 3 && next.skip == no_value &&
                            next.activation == Activation::none && !next.reflects;
    if (first.op != Op::upsample || !plain_conv) return false;
    next.input = first.input;
    next.folded = true;
    next.weight = folded_weights(next.weight);
    first = std::move(next);
    return true;
  });
}

void fuse_norm_activations(Graph& graph) {
  merge_neighbours(graph, [](Layer& first, const Layer& next) {
    const bool norm = first.op == Op::group_norm || first.op == Op::rms_norm;
    if (!norm || first.activation != Activation::none || next.op != Op::activation) {
      return false;
    }
    first.activation = next.activation;
    return true;
  });
}

void fuse_conv_epilogues(Graph& graph) {
  merge_neighbours(graph, [](Layer& first, const Layer& next) {
    if (first.op != Op::conv || first.folded || first.activation != Activation::none) return false;
    if (next.op == Op::add && first.skip == no_value) {
      first.skip = next.skip;
      return true;
    }
    if (next.op == Op::activation && next.activation == Activation::relu) {
      first.activation = next.activation;
      return true;
    }
    return false;
  });
}

void flatten_time(Graph& graph) {
  std::vector<ValueId> replacement(graph.value_count());
  std::iota(replacement.begin(), replacement.end(), 0);
  std::map<ValueId, FrameStack> stacks;
  const std::vector<std::int64_t> frames = graph.frames_after(1);
  for (Layer& layer : graph.layers) {
    const bool has_one_frame = frames[layer.input] == 1 && frames[layer.output] == 1;
    if (layer.op == Op::conv && stacks.contains(layer.input))
      keep_one_frame(layer, stacks.at(layer.input));
    layer.input = replacement[layer.input];
    if (layer.skip != no_value) layer.skip = replacement[layer.skip];
    if (layer.op == Op::frame_stack && has_one_frame) stacks[layer.output] = layer.frame_stack;
    if (layer.skips_first_frame || stacks.contains(layer.output))
      replacement[layer.output] = layer.input;
    if (has_one_frame) layer.shuffle.keep_last_frame();
  }
  std::erase_if(graph.layers,
                [&](const Layer& layer) { return replacement[layer.output] != layer.output; });
}

void clamp_result(Graph& graph) {
  const Layer& last = graph.layers.back();
  if (last.activation == Activation::clamp) return;
  graph.layers.push_back({.op = Op::activation,
                          .input = last.output,
                          .output = last.output + 1,
                          .activation = Activation::clamp,
                          .in_channels = last.channels,
                          .channels = last.channels,
                          .name = last.name});
}

}  // namespace vae
