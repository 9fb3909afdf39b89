#include "vae/schedule/stream.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include "vae/graph/strides.hpp"
#include "vae/graph/windows.hpp"

namespace vae {
namespace {

/// As few as will do, and nearly equal.
std::vector<Window> windows_of(Extent latent, std::int64_t side) {
  const auto parts = [&](std::int64_t length) { return side > 0 ? (length + side - 1) / side : 1; };
  const std::int64_t down = parts(latent.height);
  const std::int64_t across = parts(latent.width);
  std::vector<Window> windows;
  for (std::int64_t row = 0; row < down; ++row) {
    for (std::int64_t column = 0; column < across; ++column) {
      const std::int64_t top = row * latent.height / down;
      const std::int64_t left = column * latent.width / across;
      windows.push_back(
          {top,
           left,
           {(row + 1) * latent.height / down - top, (column + 1) * latent.width / across - left}});
    }
  }
  return windows;
}

class Streamer {
 public:
  Streamer(Schedule& schedule, const Graph& graph, Dtype dtype, const Streaming& streaming)
      : schedule_(schedule),
        graph_(graph),
        element_(size_of(dtype)),
        streaming_(streaming),
        workspace_(schedule.add_buffer({})),
        state_(schedule.add_buffer({})),
        latents_(schedule.add_buffer({})),
        frames_(schedule.add_buffer({})) {}

  void add_clip(Place from, Extent latent, Place to) {
    const std::vector<Window> windows = windows_of(latent, streaming_.tile);
    for (const Window& window : windows) add_window(from, latent, window, to);
    if (streaming_.tile > 0) schedule_.tiles = std::ssize(windows);
  }

 private:
  void add_window(Place from, Extent latent, const Window& wanted, Place to) {
    Graph graph = graph_;
    const Window made = narrow_to(graph, latent, wanted);
    spell_out_reflection(graph);
    if (const std::size_t bytes = state_values(graph, latent) * element_; bytes > 0)
      schedule_.steps.emplace_back(Schedule::Clear{schedule_.reserve(state_, bytes), bytes});
    for (const Stride& stride : strides_of(graph, streaming_.latent_frames, streaming_.chunk)) {
      const auto [known, is_new] =
          sections_.try_emplace({latent, wanted.top, wanted.left, stride.tasks});
      if (is_new) {
        known->second = schedule_.add_section(for_stride(graph, latent, stride));
        schedule_.sections[known->second].workspace = workspace_.buffer;
      }
      take_latents(from, latent, stride.latent);
      const Shape result{graph.output_channels(), made.extent, stride.picture.count()};
      schedule_.steps.emplace_back(
          Schedule::Run{.key = {known->second, latent, stride.latent.count()},
                        .from = latents_,
                        .to = schedule_.reserve(frames_, result.size() * sizeof(float)),
                        .state = state_});
      give_frames(to, latent, wanted, made, stride.picture);
    }
  }

  /// From CTHW to frames that lie one after another.
  void take_latents(Place from, Extent latent, FrameRange range) {
    const std::size_t channels = graph_.latent_channels;
    const std::size_t plane = latent.area() * sizeof(float);
    const std::size_t count = range.count();
    if (count == 0) return;
    schedule_.steps.emplace_back(
        Schedule::Copy{from.plus(range.first * plane),
                       schedule_.reserve(latents_, count * channels * plane),
                       {plane,
                        {channels, streaming_.latent_frames * plane, plane},
                        {count, plane, channels * plane}}});
  }

  /// And back, without the margin.
  void give_frames(Place to, Extent latent, const Window& wanted, const Window& made,
                   FrameRange range) {
    const std::int64_t scale = graph_.scale();
    const std::int64_t channels = graph_.output_channels();
    const Extent picture = latent.times(scale);
    // To a copy, a channel of the clip is one tall picture.
    const Extent tall{picture.height * graph_.output_frames(streaming_.latent_frames),
                      picture.width};
    for (std::int64_t frame = 0; frame < range.count(); ++frame) {
      schedule_.add_copy(
          {frames_.plus(frame * channels * made.extent.area() * sizeof(float)), made.extent,
           wanted.top * scale - made.top, wanted.left * scale - made.left},
          {to, tall, (range.first + frame) * picture.height + wanted.top * scale,
           wanted.left * scale},
          {channels, wanted.extent.times(scale)}, sizeof(float));
    }
  }

  Schedule& schedule_;
  const Graph& graph_;
  std::size_t element_;
  Streaming streaming_;
  Place workspace_;
  Place state_;
  Place latents_;
  Place frames_;
  std::map<std::tuple<Extent, std::int64_t, std::int64_t, std::vector<Stride::Task>>, std::size_t>
      sections_;
};

}  // namespace

AddDecode streamed_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                          const Streaming& streaming) {
  return [streamer = std::make_shared<Streamer>(schedule, graph, dtype, streaming)](
             Place from, Extent extent, std::int64_t /*count*/, Place to) {
    streamer->add_clip(from, extent, to);
  };
}

}  // namespace vae
