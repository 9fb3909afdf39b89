#include "vae/runtime/optimisations.hpp"

#include "vae/graph/passes.hpp"

namespace vae {

Optimisations Optimisations::from(const plugin::Arguments& options) {
  const auto unless_auto = [&](const char* name) {
    return options.is(name, "auto") ? std::nullopt : std::optional(options.integer(name));
  };
  return {.memory_pool = options.flag("memory_pool"),
          .adaptive_tiles = options.flag("adaptive_tiles"),
          .blend = options.flag("blend"),
          .blocked_layout = options.flag("blocked_layout"),
          .cache = options.flag("cache"),
          .fold_upsampling = options.flag("fold_upsampling"),
          .fused_norm = options.flag("fused_norm"),
          .fused_epilogue = options.flag("fused_epilogue"),
          .flat_stills = options.flag("flat_stills"),
          .monitoring = options.flag("monitoring"),
          .winograd = options.has("winograd") && options.flag("winograd"),
          .captures_graph = options.has("graph") && options.flag("graph"),
          .plans_memory = true,
          .together = unless_auto("together"),
          .window = unless_auto("window"),
          .chunk = unless_auto("chunk"),
          .tile_cache = static_cast<std::size_t>(
              options.has("tile_cache") ? options.integer("tile_cache") : 0)};
}

bool Tunable::allows(const plugin::Arguments& parameters, const plugin::Arguments& options) {
  return parameters.is("tiling", "exact") && !parameters.has("frames") &&
         parameters.is("tile_size", "auto") &&
         options.integer("window") <
             std::max(parameters.integer("height"), parameters.integer("width"));
}

void Optimisations::apply_passes(Graph& graph, const JobShape& job) const {
  if (flat_stills && graph.is_video && job.latent_frames == 1) flatten_time(graph);
  if (fold_upsampling) vae::fold_upsampling(graph);
  if (fused_norm) fuse_norm_activations(graph);
  if (fused_epilogue) fuse_conv_epilogues(graph);
}

void CacheCounters::report(const plugin::Host& host, const std::string& name) const {
  host.counter((name + "_hits").c_str(), hits);
  host.counter((name + "_misses").c_str(), misses);
}

void Counters::report(const plugin::Host& host) const {
  pool.report(host, "pool");
  plans.report(host, "plan_cache");
  masks.report(host, "mask_cache");
}

}  // namespace vae
