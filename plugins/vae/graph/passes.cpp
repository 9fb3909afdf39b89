#include "vae/graph/passes.hpp"

#include <algorithm>
#include <numeric>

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

}  // namespace

void fold_upsampling(Graph& graph) {
  merge_neighbours(graph, [](Layer& first, Layer& next) {
    const bool plain_conv = next.op == Op::conv && next.kernel == 3 && next.skip == no_value &&
                            next.activation == Activation::none;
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

Graph for_first_frame(Graph graph) {
  std::vector<ValueId> standing_for(graph.value_count());
  std::iota(standing_for.begin(), standing_for.end(), 0);
  for (Layer& layer : graph.layers) {
    layer.input = standing_for[layer.input];
    if (layer.skip != no_value) layer.skip = standing_for[layer.skip];
    if (layer.skips_first_frame) standing_for[layer.output] = layer.input;
  }
  std::erase_if(graph.layers, [](const Layer& layer) { return layer.skips_first_frame; });
  return graph;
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
