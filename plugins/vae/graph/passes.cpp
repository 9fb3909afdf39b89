#include "vae/graph/passes.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "kernels/folding.hpp"

namespace vae {
namespace {

/// Offers `absorb` each layer with the next, where the next alone reads its result. If it returns
/// true, the first now does the work of both.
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

/// The other frames that the convolution would see are zeros, or copies of the one.
void keep_one_frame(Layer& conv, const Recall& recall) {
  conv.in_channels /= recall.taps;
  const std::int64_t length = conv.in_channels * conv.kernel * conv.kernel;
  std::vector<float> kept(conv.weight.size() / recall.taps);
  for (std::int64_t i = 0; i < std::ssize(kept); ++i) {
    for (std::int64_t tap = 0; tap < recall.taps; ++tap) {
      if (recall.repeats_ends || tap == -recall.reach())
        kept[i] += conv.weight[(i / length * recall.taps + tap) * length + i % length];
    }
  }
  conv.weight = std::move(kept);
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
  std::vector<ValueId> standing_for(graph.value_count());
  std::iota(standing_for.begin(), standing_for.end(), 0);
  std::map<ValueId, Recall> recalls;
  const auto goes = [](const Layer& layer) {
    return layer.skips_first_frame || layer.op == Op::recall;
  };
  for (Layer& layer : graph.layers) {
    if (layer.op == Op::conv && recalls.contains(layer.input))
      keep_one_frame(layer, recalls.at(layer.input));
    if (layer.op == Op::recall) recalls[layer.output] = layer.recall;
    layer.input = standing_for[layer.input];
    if (layer.skip != no_value) layer.skip = standing_for[layer.skip];
    if (goes(layer)) standing_for[layer.output] = layer.input;
    const std::int64_t last = std::exchange(layer.shuffle.time, 1) - 1;
    std::erase_if(layer.shuffle.parts,
                  [&](const Shuffle::Part& part) { return part.frame != last; });
    for (Shuffle::Part& part : layer.shuffle.parts) part.frame = 0;
  }
  std::erase_if(graph.layers, goes);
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
