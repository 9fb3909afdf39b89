// A decoder's distinct convolutions, as tasks for the tuner, and the way back for its winners.
#pragma once

#include "vae/workload/request.hpp"

namespace vae {

/// What each layer mostly works on: the batch, the largest tile, or one latent frame of a clip.
class LayerShapes {
 public:
  /// `graph` has had its passes.
  LayerShapes(const Graph& graph, const JobShape& job, const Tiling& tiling);

  [[nodiscard]] Shape source_of(const Layer& conv) const { return shapes_[conv.input]; }
  /// Equal for convolutions that one setting serves.
  [[nodiscard]] std::string task_of(const Layer& conv) const;
  /// What the names of its tuned settings start with.
  [[nodiscard]] std::string prefix_of(const Layer& conv) const {
    return "tuned." + task_of(conv) + ".";
  }

 private:
  std::vector<Shape> shapes_;
};

/// Cases of conv2d. `graph` is as loaded, and needs no weights.
std::vector<plugin::Task> tasks_of(Graph graph, const JobShape& job, const Tiling& tiling);

}  // namespace vae
