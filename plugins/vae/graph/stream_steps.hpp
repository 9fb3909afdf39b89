// Splits the decode of a clip into steps. Each step takes a few latent frames, and every layer
// computes the frames that it then can. A layer that looks ahead lags behind its input, so the
// first steps may give no picture, and the last ones take no latent.
#pragma once

#include "vae/graph/graph.hpp"

namespace vae {

/// A half-open range of frames.
struct FrameRange {
  std::int64_t first = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t count() const { return end - first; }
};

struct StreamStep {
  /// What one layer does in a step. Steps with equal work can share a program.
  struct LayerWork {
    std::int64_t frames_in = 0;
    std::int64_t frames_out = 0;
    /// The clip's first frame arrives at a layer that treats that frame specially.
    bool takes_first_frame = false;
    /// The input frame for each tap of each result frame of a frame stack. They count from the
    /// step's first input frame, so those carried in the state are negative.
    std::vector<std::int64_t> tap_frames = {};

    auto operator<=>(const LayerWork&) const = default;
  };

  FrameRange latent;
  FrameRange picture;
  std::vector<LayerWork> work;  ///< One entry for each layer.
  bool is_whole_clip = false;   ///< No frames are then carried, or delayed.
};

/// The `chunk` that decodes a clip in a single step, for a graph that `can_decode_whole_clip`.
inline constexpr std::int64_t whole_clip = 0;

/// Whether no layer treats the first frame apart, or reads zeros from before the clip.
bool can_decode_whole_clip(const Graph& graph);

/// Plans the steps of a clip. Unless `chunk` is `whole_clip`, the first latent frame goes alone,
/// and the rest `chunk` at a time.
std::vector<StreamStep> plan_stream_steps(const Graph& graph, std::int64_t latent_frames,
                                          std::int64_t chunk);

/// Returns the layers that have work in `step`, with those that only move values turned into
/// Op::move. If the step gives no picture, the last layer's result has no frames.
Graph graph_for_step(const Graph& graph, Extent latent, const StreamStep& step);

/// Returns the number of elements that the frame stacks carry from one step to the next.
std::int64_t stream_state_size(const Graph& graph, Extent latent);

}  // namespace vae
