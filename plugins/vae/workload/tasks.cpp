#include "vae/workload/tasks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vae/graph/passes.hpp"

namespace vae {
namespace {

Extent largest_tile(Extent latent, const Tiling& tiling) {
  return std::ranges::max(tile_extents(latent, tiling), {}, &Extent::area);
}

std::int64_t images_at_once(const JobShape& job, const Graph& graph, const Tiling& tiling) {
  return graph.is_streamed() || tiling.tile > 0 ? 1 : job.batch;
}

}  // namespace

LayerShapes::LayerShapes(const Graph& graph, const JobShape& job, const Tiling& tiling)
    : shapes_(graph.shapes(largest_tile(job.latent, tiling), images_at_once(job, graph, tiling))) {}

std::string LayerShapes::task_of(const Layer& conv) const {
  const Shape source = source_of(conv);
  return fmt::format("{0}{1}x{1}_{2}to{3}_at_{4}x{5}{6}", conv.folded ? "upconv" : "conv",
                     conv.kernel, conv.in_channels, conv.channels, source.extent.height,
                     source.extent.width,
                     source.images > 1 ? fmt::format("x{}", source.images) : "");
}

std::vector<plugin::Task> tasks_of(Graph graph, const JobShape& job, const Tiling& tiling) {
  if (graph.is_video && job.latent_frames == 1) flatten_time(graph);
  fold_upsampling(graph);
  fuse_conv_epilogues(graph);
  const LayerShapes shapes(graph, job, tiling);
  double cells = 0;
  for (const Extent tile : tile_extents(job.latent, tiling))
    cells += static_cast<double>(tile.area());
  const std::int64_t calls = job.batch * job.latent_frames / images_at_once(job, graph, tiling);
  const double weight = static_cast<double>(calls) * cells /
                        static_cast<double>(largest_tile(job.latent, tiling).area());

  std::vector<plugin::Task> tasks;
  for (const Layer& layer : graph.layers) {
    if (layer.op != Op::conv) continue;
    const std::string name = shapes.task_of(layer);
    if (const auto same = std::ranges::find(tasks, name, &plugin::Task::name);
        same != tasks.end()) {
      same->weight += weight;
      continue;
    }
    const Shape source = shapes.source_of(layer);
    tasks.push_back(
        {name, "conv2d",
         fmt::format("batch_size={} channels={} filters={} height={} width={} filter={} padding={} "
                     "upsample={} bias={} residual={} relu={}",
                     source.images, layer.in_channels, layer.channels, source.extent.height,
                     source.extent.width, layer.kernel, layer.kernel / 2, layer.folded,
                     !layer.bias.empty(), layer.skip != no_value,
                     layer.activation == Activation::relu),
         weight});
  }
  return tasks;
}

}  // namespace vae
