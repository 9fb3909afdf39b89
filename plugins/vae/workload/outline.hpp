// Finds the outline of a case's model: what the workload needs to know without holding the weights.
#pragma once

#include <decodebench/plugin.hpp>

#include "vae/families/description.hpp"
#include "vae/graph/graph.hpp"

namespace vae {

/// A decoder's layers without their weights.
struct Outline {
  Graph graph;
  std::string hash;
  std::size_t parameters = 0;
  std::vector<std::filesystem::path> files;
  std::vector<Remark> remarks;
  /// Why only diffusers can run the model, if that is so. The graph then gives only shapes.
  std::string refusal = {};
};

/// Finds the case's weights, and tells the host their files, their identity and the parameters that
/// follow from them. Throws a plugin::Invalid.
const Outline& resolve_weights(const decodebench::plugin::Case& item);
/// Returns the outline for a case that resolve_weights has already seen.
const Outline& outline_of(const decodebench::plugin::Case& item);

}  // namespace vae
