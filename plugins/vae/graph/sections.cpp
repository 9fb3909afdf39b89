#include "vae/graph/sections.hpp"

#include <algorithm>
#include <decodebench/plugin.hpp>
#include <map>
#include <ranges>
#include <set>

namespace vae {
namespace {

std::set<ValueId> stored_values(const Graph& graph, std::int64_t stored_levels) {
  std::set<ValueId> stored{graph.layers.back().output};
  std::int64_t level = 0;
  for (const Layer& layer : graph.layers) {
    if (layer.upscales() ? level++ < stored_levels : level > 0 && layer.op == Op::group_norm) {
      stored.insert(layer.input);
    }
  }
  return stored;
}

std::int64_t halo_before(const Layer& layer, std::int64_t after) {
  const std::int64_t reach = after + layer.kernel / 2;
  return layer.upscales() ? (reach + 1) / 2 : reach;
}

/// Collects the layers that compute `result` from the nearest stored values.
Section section_for(const Graph& graph, ValueId result, const std::set<ValueId>& stored) {
  Section section{{.family = graph.family,
                   .latent_channels = graph.latent_channels,
                   .is_picture = result == graph.layers.back().output}};
  std::map<ValueId, std::int64_t> halos_needed{{result, 0}};
  for (const Layer& layer : std::views::reverse(graph.layers)) {
    if (!halos_needed.contains(layer.output)) continue;
    const std::int64_t halo = halos_needed.at(layer.output);
    if (layer.output != result && stored.contains(layer.output)) {
      section.graph.stored_sources.push_back({layer.output, layer.channels});
      section.halos.push_back(halo);
      continue;
    }
    halos_needed[layer.input] = std::max(halos_needed[layer.input], halo_before(layer, halo));
    if (layer.skip != no_value) halos_needed[layer.skip] = std::max(halos_needed[layer.skip], halo);
    Layer& copy = section.graph.layers.emplace_back(layer);
    copy.external_statistics = copy.op == Op::group_norm && result != *stored.begin();
  }
  std::ranges::reverse(section.graph.layers);
  return section;
}

}  // namespace

std::vector<Section> cut_into_sections(const Graph& graph, std::int64_t stored_levels) {
  const std::set<ValueId> stored = stored_values(graph, stored_levels);
  std::vector<Section> sections;
  for (const ValueId result : stored) {
    const Graph& copy = sections.emplace_back(section_for(graph, result, stored)).graph;
    if (copy.stored_sources.size() > 2 ||
        std::ranges::count_if(copy.layers, &Layer::external_statistics) > 1) {
      throw decodebench::plugin::Unsupported(
          "exact tiling cannot cut this decoder, whose norms are on side branches");
    }
  }
  return sections;
}

}  // namespace vae
