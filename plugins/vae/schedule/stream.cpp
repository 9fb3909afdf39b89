#include "vae/schedule/stream.hpp"

#include <algorithm>

#include "vae/graph/passes.hpp"

namespace vae {

AddDecode streamed_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                          std::int64_t latent_frames, std::int64_t chunk) {
  const std::size_t opening = schedule.add_section(for_first_frame(graph));
  const std::size_t later = schedule.add_section(graph);
  schedule.sections[opening].workspace = schedule.sections[later].workspace;
  const Place state = schedule.add_buffer({});
  const Place latents = schedule.add_buffer({});
  const Place frames = schedule.add_buffer({});

  return [=, &schedule, &graph](Place from, Extent extent, std::int64_t /*count*/, Place to) {
    const std::size_t state_bytes = graph.state_values * extent.area() * size_of(dtype);
    schedule.steps.emplace_back(Schedule::Clear{schedule.reserve(state, state_bytes), state_bytes});
    const std::size_t in = graph.latent_channels;
    const std::size_t out = graph.output_channels();
    const std::size_t small = extent.area() * sizeof(float);  // this and the next: of a plane
    const std::size_t large = small * graph.scale() * graph.scale();
    const std::size_t all_frames = 1 + (latent_frames - 1) * graph.time_scale();
    std::size_t done = 0;
    for (std::int64_t first = 0; first < latent_frames;) {
      const std::int64_t count = first == 0 ? 1 : std::min(chunk, latent_frames - first);
      const std::size_t taken = count;
      const std::size_t made = first == 0 ? 1 : taken * graph.time_scale();
      schedule.steps.emplace_back(
          Schedule::Copy{from.plus(first * small),
                         schedule.reserve(latents, taken * in * small),
                         {small, {in, latent_frames * small, small}, {taken, small, in * small}}});
      schedule.steps.emplace_back(
          Schedule::Run{.key = {first == 0 ? opening : later, extent, count},
                        .from = latents,
                        .to = schedule.reserve(frames, made * out * large),
                        .state = state});
      schedule.steps.emplace_back(
          Schedule::Copy{frames,
                         to.plus(done * large),
                         {large, {out, large, all_frames * large}, {made, out * large, large}}});
      first += count;
      done += made;
    }
  };
}

}  // namespace vae
