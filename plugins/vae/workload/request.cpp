#include "vae/workload/request.hpp"

#include <algorithm>

#include "vae/families/load.hpp"
#include "vae/graph/passes.hpp"

namespace vae {
namespace {

Shape image_shape(const plugin::Tensor& tensor) {
  const std::span<const std::int64_t> shape = tensor.shape();
  return {shape[1], {shape[shape.size() - 2], shape.back()}, shape.size() == 5 ? shape[2] : 1};
}

}  // namespace

Tiling requested_tiling(const plugin::Arguments& parameters, std::int64_t scale) {
  const auto* scheme = std::ranges::find(scheme_names, parameters.text("tiling"));
  const std::int64_t tile =
      parameters.is("tile_size", "auto") ? fixed_auto_tile : parameters.integer("tile_size");
  return {.scheme = static_cast<Scheme>(scheme - scheme_names.begin()),
          .tile = tile / scale,
          .overlap = parameters.integer("overlap") / scale};
}

Request::Request(const plugin::Job& job)
    : job_(job),
      batch_(job.inputs[0].shape()[0]),
      latent_(image_shape(job.inputs[0])),
      picture_(image_shape(job.outputs[0])) {
  if (job.parameters.has("refusal")) throw plugin::Unsupported(job.parameters.text("refusal"));
}

Graph Request::load() const {
  Graph graph = load_graph(job_.parameters.text("weights"));
  if (graph.latent_channels != latent_.channels || graph.scale() != scale() ||
      graph.output_channels() != picture_.channels ||
      graph.output_frames(latent_.images) != picture_.images) {
    throw std::runtime_error("the weights have changed since the run began");
  }
  if (job_.parameters.has("padding")) graph.set_padding(job_.parameters.is("padding", "reflect"));
  if (job_.parameters.has("clamp") && job_.parameters.flag("clamp")) clamp_result(graph);
  return graph;
}

Tiling Request::fixed_tiling() const {
  const Tiling requested = requested_tiling();
  return requested.blends() ? effective_tiling(requested, latent_.extent) : Tiling{};
}

std::size_t Request::budget() const {
  if (has_budget()) {
    return static_cast<std::size_t>(job_.parameters.integer("memory_budget"));
  }
  // The default is half of the capacity, since the free memory would differ between workers.
  if (!job_.settings.has("device.memory_bytes")) return SIZE_MAX;
  return static_cast<std::size_t>(job_.settings.real("device.memory_bytes") / 2);
}

void Request::report_tiling(const plugin::Host& host, const Tiling& used) const {
  host.parameter("tile_size", used.tile * scale());
  if (used.blends()) host.parameter("overlap", used.overlap * scale());
  if (used.tile > 0 && !used.blends()) host.parameter("tiling", "exact");
}

}  // namespace vae
