// Offers a decoder's distinct convolutions to the tuner as tasks, and finds their tuned settings.
#pragma once

#include "vae/workload/request.hpp"

namespace vae {

/// The layers' usual shapes: those for the batch, the largest tile, or one latent frame.
class LayerShapes {
 public:
  /// The passes must already have been applied to `graph`.
  LayerShapes(const Graph& graph, const JobShape& job, const Tiling& tiling);

  [[nodiscard]] Shape source_of(const Layer& conv) const { return shapes_[conv.input]; }
  /// Returns the name of a convolution's task. Convolutions of equal shape share a task.
  [[nodiscard]] std::string task_of(const Layer& conv) const;
  /// Returns the prefix of the settings that were tuned for this convolution.
  [[nodiscard]] std::string prefix_of(const Layer& conv) const {
    return "tuned." + task_of(conv) + ".";
  }

 private:
  std::vector<Shape> shapes_;
};

/// Returns a weighted conv2d case for each distinct convolution. `graph` must be as loaded, and
/// needs no weights.
std::vector<plugin::Task> tasks_of(Graph graph, const JobShape& job, const Tiling& tiling);

}  // namespace vae
