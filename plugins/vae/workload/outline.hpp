// What the workload knows of a case's weights.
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
  /// Why our decoders cannot run it, if only diffusers can. The graph then has only its shapes.
  std::string refusal = {};
};

/// Notes the weights and what follows from them. Throws a plugin::Invalid.
const Outline& resolve_weights(const decodebench::plugin::Case& item);
/// Of a case that has been resolved.
const Outline& outline_of(const decodebench::plugin::Case& item);

}  // namespace vae
