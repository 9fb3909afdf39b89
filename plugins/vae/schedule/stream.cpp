#include "vae/schedule/stream.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

#include "vae/graph/stream_steps.hpp"
#include "vae/graph/windows.hpp"

namespace vae {
namespace {

/// Covers the latent with the fewest windows of at most `side` cells a side, all nearly equal.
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
  Streamer(Schedule& schedule, Graph graph, Dtype dtype, const Streaming& streaming)
      : schedule_(schedule),
        graph_(std::move(graph)),
        element_(size_of(dtype)),
        streaming_(streaming),
        workspace_(schedule.add_buffer({})),
        state_(schedule.add_buffer({})),
        latents_(schedule.add_buffer({})),
        frames_(schedule.add_buffer({})) {}

  void add_clip(Location from, Extent latent, Location to) {
    const std::vector<Window> windows = windows_of(latent, streaming_.tile);
    for (const Window& window : windows) add_window(from, latent, window, to);
    if (streaming_.tile > 0) schedule_.tiles = std::ssize(windows);
  }

 private:
  void add_window(Location from, Extent latent, const Window& wanted, Location to) {
    Graph graph = graph_;
    const Window computed = crop_to_window(graph, latent, wanted);
    insert_reflection_padding(graph);
    const std::size_t bytes = stream_state_size(graph, latent) * element_;
    if (bytes > 0 && streaming_.chunk != whole_clip)
      schedule_.steps.emplace_back(Schedule::Clear{schedule_.reserve(state_, bytes), bytes});
    for (const StreamStep& step :
         plan_stream_steps(graph, streaming_.latent_frames, streaming_.chunk)) {
      const auto [cached, is_new] =
          sections_.try_emplace({latent, wanted.top, wanted.left, step.work});
      if (is_new) {
        cached->second = schedule_.add_section(graph_for_step(graph, latent, step));
        schedule_.sections[cached->second].workspace = workspace_.buffer;
      }
      copy_latents_in(from, latent, step.latent);
      const Shape result{graph.output_channels(), computed.extent, step.picture.count()};
      schedule_.steps.emplace_back(
          Schedule::Run{.key = {cached->second, latent, step.latent.count()},
                        .from = latents_,
                        .to = schedule_.reserve(frames_, result.size() * sizeof(float)),
                        .state = state_});
      copy_frames_out(to, latent, wanted, computed, step.picture);
    }
  }

  /// Copies latent frames from the caller's CTHW layout to TCHW.
  void copy_latents_in(Location from, Extent latent, FrameRange range) {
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

  /// Copies decoded frames from TCHW to the caller's CTHW layout, cropping the margin.
  void copy_frames_out(Location to, Extent latent, const Window& wanted, const Window& computed,
                       FrameRange range) {
    const std::int64_t scale = graph_.scale();
    const std::int64_t channels = graph_.output_channels();
    const Extent picture = latent.times(scale);
    // The copy treats all frames of a channel as one tall picture.
    const Extent tall{picture.height * graph_.output_frames(streaming_.latent_frames),
                      picture.width};
    for (std::int64_t frame = 0; frame < range.count(); ++frame) {
      schedule_.add_copy(
          {frames_.plus(frame * channels * computed.extent.area() * sizeof(float)), computed.extent,
           wanted.top * scale - computed.top, wanted.left * scale - computed.left},
          {to, tall, (range.first + frame) * picture.height + wanted.top * scale,
           wanted.left * scale},
          {channels, wanted.extent.times(scale)}, sizeof(float));
    }
  }

  Schedule& schedule_;
  Graph graph_;
  std::size_t element_;
  Streaming streaming_;
  Location workspace_;
  Location state_;
  Location latents_;
  Location frames_;
  std::map<std::tuple<Extent, std::int64_t, std::int64_t, std::vector<StreamStep::LayerWork>>,
           std::size_t>
      sections_;
};

AddDecode stream_of(Schedule& schedule, const Graph& graph, Dtype dtype,
                    const Streaming& streaming) {
  return [streamer = std::make_shared<Streamer>(schedule, graph, dtype, streaming)](
             Location from, Extent extent, std::int64_t /*count*/, Location to) {
    streamer->add_clip(from, extent, to);
  };
}

}  // namespace

AddDecode streamed_decode(Schedule& schedule, const Graph& graph, Dtype dtype,
                          const Streaming& streaming) {
  // The tiles of a still share one run of the layers that need the whole latent. Those of a clip
  // repeat them, since the shared result would grow with the clip.
  Graph tail = graph;
  const std::optional<Graph> head = streaming.tile > 0 && streaming.latent_frames == 1
                                        ? take_layers_through_attention(tail)
                                        : std::nullopt;
  if (!head) return stream_of(schedule, graph, dtype, streaming);
  return [&schedule, whole = stream_of(schedule, *head, dtype, {}),
          tiles = stream_of(schedule, tail, dtype, streaming), shared = schedule.add_buffer({}),
          channels = tail.latent_channels](Location from, Extent extent, std::int64_t count,
                                           Location to) {
    schedule.reserve(shared, Shape{channels, extent}.size() * sizeof(float));
    whole(from, extent, count, shared);
    tiles(shared, extent, count, to);
  };
}

}  // namespace vae
