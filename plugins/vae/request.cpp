#include "vae/request.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vae/model/load.hpp"

namespace vae {
namespace {

Shape image_shape(const plugin::Tensor& tensor) {
  const std::span<const std::int64_t> shape = tensor.shape();
  return {shape[1], {shape[2], shape[3]}};
}

std::string mebibytes(std::size_t bytes) {
  return fmt::format("{} MiB", (bytes + (1U << 20U) - 1) >> 20U);
}

}  // namespace

Tiling asked_tiling(const plugin::Arguments& parameters, std::int64_t scale) {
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
      picture_(image_shape(job.outputs[0])) {}

Graph Request::load() const {
  Graph graph = load_graph(job_.parameters.text("weights"));
  if (graph.latent_channels != latent_.channels || graph.scale() != scale() ||
      graph.output_channels() != picture_.channels) {
    throw std::runtime_error("the weights have changed since the run began");
  }
  return graph;
}

Tiling Request::fixed_tiling() const {
  return effective_tiling(asked_tiling(job_.parameters, scale()), latent());
}

std::size_t Request::budget() const {
  if (job_.parameters.has("memory_budget")) {
    return static_cast<std::size_t>(job_.parameters.integer("memory_budget"));
  }
  // Not what is free now, which would differ from one worker to the next.
  if (!job_.settings.has("device.memory_bytes")) return SIZE_MAX;
  return static_cast<std::size_t>(job_.settings.real("device.memory_bytes") / 2);
}

Tiling Request::adaptive_tiling(const std::function<std::size_t(const Tiling&)>& need) const {
  if (!is_auto()) return fixed_tiling();
  const auto with_tile = [&](std::int64_t tile) {
    Tiling tiling = asked_tiling(job_.parameters, scale());
    tiling.tile = tile;
    return effective_tiling(tiling, latent());
  };
  const Tiling untiled = with_tile(0);
  if (need(untiled) <= budget()) return untiled;

  // Below twice the overlap, nearly all the work would be done many times over.
  std::int64_t fits = std::max<std::int64_t>(2 * untiled.overlap, 2);
  if (const std::size_t least = need(with_tile(fits)); least > budget()) {
    throw plugin::Error(
        DCB_OUT_OF_MEMORY,
        fmt::format("needs {} even with {} px tiles, and memory_budget is {}; raise it, or lower "
                    "the overlap",
                    mebibytes(least), fits * scale(), mebibytes(budget())),
        "memory_budget");
  }
  std::int64_t too_large = std::max(latent().height, latent().width);
  while (fits + 1 < too_large) {
    const std::int64_t middle = (fits + too_large) / 2;
    (need(with_tile(middle)) <= budget() ? fits : too_large) = middle;
  }
  return with_tile(fits);
}

void Request::report_tiling(const plugin::Host& host, const Tiling& used, bool adapted) const {
  host.parameter("tile_size", used.tile * scale());
  if (used.tile > 0) host.parameter("overlap", used.overlap * scale());
  if (!is_auto()) return;
  const std::string choice =
      used.tile == 0 ? "untiled"
                     : fmt::format("{} tiles of {} px", tile_extents(latent(), used).size(),
                                   used.tile * scale());
  host.remark(fmt::format("tile_size auto: {}{}", choice,
                          adapted && used.tile > 0 ? ", within " + mebibytes(budget()) : ""));
}

}  // namespace vae
