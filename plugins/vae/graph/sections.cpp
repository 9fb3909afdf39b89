#include "vae/graph/sections.hpp"

#include <algorithm>
#include <decodebench/plugin.hpp>
#include <map>
#include <ranges>
#include <set>

namespace vae {
namespace {

std::set<ValueId> kept_values(const Graph& graph, std::int64_t kept_levels) {
  std::set<ValueId> kept{graph.layers.back().output};
  std::int64_t level = 0;
  for (const Layer& layer : graph.layers) {
    if (layer.enlarges() ? level++ < kept_levels : level > 0 && layer.op == Op::group_norm) {
      kept.insert(layer.input);
    }
  }
  return kept;
}

std::int64_t halo_before(const Layer& layer, std::int64_t after) {
  const std::int64_t reach = after + layer.kernel / 2;
  return layer.enlarges() ? (reach + 1) / 2 : reach;
}

/// The layers that lead to `result` from the nearest kept values.
Section section_for(const Graph& graph, ValueId result, const std::set<ValueId>& kept) {
  Section section{{.family = graph.family,
                   .latent_channels = graph.latent_channels,
                   .is_picture = result == graph.layers.back().output}};
  std::map<ValueId, std::int64_t> wanted{{result, 0}};  // with their halos
  for (const Layer& layer : std::views::reverse(graph.layers)) {
    if (!wanted.contains(layer.output)) continue;
    const std::int64_t halo = wanted.at(layer.output);
    if (layer.output != result && kept.contains(layer.output)) {
      section.graph.stored_sources.push_back({layer.output, layer.channels});
      section.halos.push_back(halo);
      continue;
    }
    wanted[layer.input] = std::max(wanted[layer.input], halo_before(layer, halo));
    if (layer.skip != no_value) wanted[layer.skip] = std::max(wanted[layer.skip], halo);
    Layer& own = section.graph.layers.emplace_back(layer);
    own.given_statistics = own.op == Op::group_norm && result != *kept.begin();
  }
  std::ranges::reverse(section.graph.layers);
  return section;
}

}  // namespace

std::vector<Section> cut_into_sections(const Graph& graph, std::int64_t kept_levels) {
  const std::set<ValueId> kept = kept_values(graph, kept_levels);
  std::vector<Section> sections;
  for (const ValueId result : kept) {
    const Graph& own = sections.emplace_back(section_for(graph, result, kept)).graph;
    if (own.stored_sources.size() > 2 ||
        std::ranges::count_if(own.layers, &Layer::given_statistics) > 1) {
      throw decodebench::plugin::Unsupported(
          "exact tiling cannot cut this decoder, whose norms are on side branches");
    }
  }
  return sections;
}

}  // namespace vae
