// Decides which group norms are fused into the convolutions beside them, for every back end.
//
// A norm reads its input twice: once for the statistics, and once to normalise. The convolution
// before it can save the first read, by gathering the moments of its result as it writes. The
// convolution after it can save the second, by normalising its input as it reads.
#pragma once

#include <functional>
#include <set>

#include "vae/graph/graph.hpp"

namespace vae {

/// What a back end's convolution kernels can do.
struct NormFusionSupport {
  /// Whether the kernel that runs `conv` can take part in a norm at all.
  std::function<bool(const Layer& conv)> can_fuse;
  /// Whether such a kernel can also apply this norm, and its activation, to its input.
  std::function<bool(const Layer& norm, const Layer& conv)> can_apply;
};

/// The decisions for one graph. A layer is named by its `output`.
struct NormFusion {
  std::set<ValueId> gathering_convs;  ///< These gather their result's moments for a later norm.
  std::set<ValueId> deferred_norms;   ///< These are applied by the convolution that follows.
};

NormFusion plan_norm_fusion(const Graph& graph, const NormFusionSupport& support);

}  // namespace vae
