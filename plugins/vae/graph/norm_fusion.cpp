#include "vae/graph/norm_fusion.hpp"

namespace vae {

NormFusion plan_norm_fusion(const Graph& graph, const NormFusionSupport& support) {
  const std::vector<std::size_t> last_reader = graph.last_readers();
  std::set<ValueId> norm_inputs;
  for (const Layer& layer : graph.layers) {
    if (layer.op == Op::group_norm) norm_inputs.insert(layer.input);
  }
  NormFusion fusion;
  for (std::size_t index = 0; index < graph.layers.size(); ++index) {
    const Layer& conv = graph.layers[index];
    if (conv.op != Op::conv || !support.can_fuse(conv)) continue;
    if (norm_inputs.contains(conv.output)) fusion.gathering_convs.insert(conv.output);
    if (index == 0) continue;
    // A deferred norm's result is never stored, so nothing else may read it.
    const Layer& before = graph.layers[index - 1];
    if (before.op == Op::group_norm && last_reader[before.output] == index &&
        conv.skip != before.output &&
        (before.activation == Activation::silu || before.activation == Activation::none) &&
        support.can_apply(before, conv)) {
      fusion.deferred_norms.insert(before.output);
    }
  }
  return fusion;
}

}  // namespace vae
