// Compiles a graph into a Program of oneDNN's primitives and our own CPU kernels.
#pragma once

#include "kernels/cpu/pointwise.hpp"
#include "kernels/cpu/winograd.hpp"
#include "vae/cpu/weight_store.hpp"
#include "vae/runtime/program.hpp"

namespace vae::cpu {

/// Runs in place of a layer, on one fp32 NCHW image. `skip` is null unless the layer adds.
using Substitute = std::function<void(Shape shape, float* input, float* skip, float* result)>;

/// The choices that decide how a graph is compiled.
struct Setup {
  Dtype dtype = Dtype::fp32;
  /// Tensors stay as oneDNN's convolutions leave them, and layers work in place. Otherwise every
  /// layer makes a new NCHW tensor, as an eager framework does.
  bool keeps_layout = true;
  bool keeps_packed_weights = true;
  /// Norms are fused into the Winograd convolutions beside them.
  bool fuses_norms = false;
  /// These maps are keyed by the layer's output.
  std::map<ValueId, Substitute> substitutes = {};
  std::map<ValueId, Winograd> winograd = {};
  std::map<ValueId, Int16Pointwise> pointwise = {};
};

/// Compiling is cheap enough to do just to learn the memory needed, since `weights` is used only
/// when the program is prepared. `graph`, `weights` and `setup` must outlive the program.
Program compile(const Graph& graph, WeightStore& weights, Extent extent, std::int64_t images,
                const Setup& setup);

}  // namespace vae::cpu
