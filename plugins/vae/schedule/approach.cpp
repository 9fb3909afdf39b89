#include "vae/schedule/approach.hpp"

#include <algorithm>

#include "vae/schedule/stream.hpp"

namespace vae {
namespace {

AddDecode inner_decode(Schedule& schedule, const Graph& graph, Dtype dtype, const JobShape& job,
                       const Approach& approach) {
  if (graph.is_streamed()) {
    return streamed_decode(
        schedule, graph, dtype,
        {job.latent_frames, approach.chunk, approach.tiling.blends() ? 0 : approach.tiling.tile});
  }
  if (approach.tiling.tile > 0 && !approach.tiling.blends()) {
    const ExactTiling windows{approach.tiling.tile * graph.scale(), approach.stored_levels,
                              approach.on_host};
    return
        [=, &schedule, &graph](Location from, Extent extent, std::int64_t /*count*/, Location to) {
          add_exact_decode(schedule, graph, dtype, windows, from, extent, to);
        };
  }
  return [&schedule, whole = schedule.add_section(graph)](Location from, Extent extent,
                                                          std::int64_t count, Location to) {
    schedule.steps.emplace_back(Schedule::Run{{whole, extent, count}, from, to});
  };
}

}  // namespace

Schedule make_schedule(const Graph& graph, Dtype dtype, const JobShape& job,
                       const Approach& approach) {
  const std::int64_t frames = graph.output_frames(job.latent_frames);
  const Shape latent{graph.latent_channels * job.latent_frames, job.latent};
  const Shape picture{graph.output_channels() * frames, job.latent.times(graph.scale())};

  Schedule schedule;
  const AddDecode inner = inner_decode(schedule, graph, dtype, job, approach);
  const AddDecode caching = [&](Location from, Extent extent, std::int64_t count, Location to) {
    const std::size_t index = schedule.steps.size();
    const Shape tile{picture.channels, extent.times(graph.scale())};
    schedule.steps.emplace_back(
        Schedule::CachedTile{from, {latent.channels, extent}, to, tile.size() * sizeof(float)});
    inner(from, extent, count, to);
    std::get<Schedule::CachedTile>(schedule.steps[index]).steps = schedule.steps.size() - index - 1;
  };
  const AddDecode& decode = approach.caches_tiles ? caching : inner;

  if (approach.tiling.blends()) {
    add_blended_tiles(schedule, latent, picture, approach.tiling, approach.together, decode);
    return schedule;
  }
  schedule.tiles = 1;
  schedule.images = approach.together > 1 ? job.batch : 1;
  for (std::int64_t first = 0; first < schedule.images; first += approach.together) {
    decode({latent_buffer, first * latent.size() * sizeof(float)}, job.latent,
           std::min(approach.together, schedule.images - first),
           {picture_buffer, first * picture.size() * sizeof(float)});
  }
  return schedule;
}

}  // namespace vae
