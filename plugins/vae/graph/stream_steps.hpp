// A video decoder's walk through a clip. In each stride it takes a few latent frames, and every
// layer makes the frames that it then can. A layer that looks ahead lags behind its input, so the
// first strides make no picture, and the last ones take no latent.
#pragma once

#include "vae/graph/graph.hpp"

namespace vae {

/// From `first` up to `end`.
struct FrameRange {
  std::int64_t first = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t count() const { return end - first; }
};

struct StreamStep {
  /// What one layer does. Strides whose tasks are equal can share a program.
  struct LayerWork {
    std::int64_t frames_in = 0;  ///< this and the next: frames
    std::int64_t frames_out = 0;
    bool takes_first_frame =
        false;  ///< a shuffle, or a layer that skips the first frame, takes that frame
    /// For a recall, each tap of each frame: counted from the first that it takes, and so negative
    /// for those that it has kept.
    std::vector<std::int64_t> tap_frames = {};

    auto operator<=>(const LayerWork&) const = default;
  };

  FrameRange latent;
  FrameRange picture;
  std::vector<LayerWork> work;  ///< by layer
};

/// The first latent frame goes alone, and the rest `chunk` at a time.
std::vector<StreamStep> plan_stream_steps(const Graph& graph, std::int64_t latent_frames,
                                          std::int64_t chunk);

/// The layers that have work in that stride, with those that move values as Op::move. If it makes
/// no picture, the last one's result has no frames.
Graph graph_for_step(const Graph& graph, Extent latent, const StreamStep& step);

/// The values that its recalls carry from one stride to the next.
std::int64_t stream_state_size(const Graph& graph, Extent latent);

}  // namespace vae
