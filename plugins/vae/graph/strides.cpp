#include "vae/graph/strides.hpp"

#include <algorithm>
#include <numeric>

namespace vae {
namespace {

using Side = Moves::Side;

/// By value: the frames that there are once so many latent frames have come, if the clip had no
/// ends. It is negative while a lag is still being made up.
std::vector<std::int64_t> frames_after(const Graph& graph, std::int64_t latent_frames, bool lags) {
  std::vector<std::int64_t> frames(graph.value_count(), latent_frames);
  for (const Layer& layer : graph.layers) {
    frames[layer.output] = (frames[layer.input] - 1) * layer.shuffle.time + 1 -
                           (lags && layer.op == Op::recall ? layer.recall.lag : 0);
  }
  return frames;
}

Stride::Task task_of(const Layer& layer, FrameRange taken, FrameRange made, std::int64_t length) {
  Stride::Task task{taken.count(), made.count(),
                    (layer.skips_first_frame || layer.shuffle.time > 1) && taken.first == 0};
  for (std::int64_t frame = made.first; layer.op == Op::recall && frame < made.end; ++frame) {
    for (std::int64_t tap = 0; tap < layer.recall.taps; ++tap) {
      // The state starts as zeros, which stand for the frames before the clip.
      const std::int64_t wanted = frame + layer.recall.reach() + tap;
      task.picks.push_back(
          (layer.recall.repeats_ends ? std::clamp<std::int64_t>(wanted, 0, length - 1) : wanted) -
          taken.first);
    }
  }
  return task;
}

void add_recall(Moves& moves, const Layer& layer, const Stride::Task& task) {
  const std::int64_t taps = layer.recall.taps;
  const auto source = [&](std::int64_t pick) {
    return pick < 0 ? Moves::End{Side::state, moves.kept + pick} : Moves::End{Side::input, pick};
  };
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    for (std::int64_t frame = 0; frame < task.made; ++frame) {
      const std::int64_t pick = task.picks[frame * taps + tap];
      if (frame > 0 && pick != 0 && pick == task.picks[(frame - 1) * taps + tap] + 1) {
        ++moves.boxes.back().size.images;
      } else {
        moves.boxes.push_back({source(pick),
                               {Side::result, frame, tap * layer.in_channels},
                               moves.input.one_image()});
      }
    }
  }
  // One at a time and from the oldest, since the state may move within itself.
  for (std::int64_t frame = 0; task.taken > 0 && frame < moves.kept; ++frame) {
    moves.boxes.push_back(
        {source(task.taken - moves.kept + frame), {Side::state, frame}, moves.input.one_image()});
  }
}

void add_shuffle(Moves& moves, const Shuffle& shuffle, const Stride::Task& task) {
  const std::int64_t dropped = task.opens ? shuffle.time - 1 : 0;
  for (const Shuffle::Part& part : shuffle.parts) {
    const std::int64_t first = part.frame < dropped ? 1 : 0;
    if (first == task.taken) continue;
    moves.boxes.push_back({{.frame = first, .channel = part.from, .channel_step = part.step},
                           {.side = Side::result,
                            .frame = first * shuffle.time + part.frame - dropped,
                            .channel = part.to,
                            .top = part.row,
                            .left = part.column,
                            .frame_step = shuffle.time,
                            .pixel_step = shuffle.space},
                           {part.count, moves.input.extent, task.taken - first}});
  }
}

void add_reframe(Moves& moves, const Margins& margins) {
  if (margins.top <= 0) {
    moves.boxes.push_back(
        {{.top = -margins.top, .left = -margins.left}, {Side::result}, moves.result});
    return;
  }
  const auto [channels, extent, frames] = moves.result;
  const auto at = [](std::int64_t top, std::int64_t left) {
    return Moves::End{.side = Side::result, .top = top, .left = left};
  };
  const Shape column{channels, {extent.height - 2, 1}, frames};
  const Shape row{channels, {1, extent.width}, frames};
  moves.boxes = {{{}, at(1, 1), moves.input},
                 {at(1, 2), at(1, 0), column},
                 {at(1, extent.width - 3), at(1, extent.width - 1), column},
                 {at(2, 0), at(0, 0), row},
                 {at(extent.height - 3, 0), at(extent.height - 1, 0), row}};
}

std::int64_t kept_values(const Layer& layer, Shape input) {
  return layer.op == Op::recall ? layer.recall.kept() * input.channels * input.extent.area() : 0;
}

}  // namespace

std::vector<Stride> strides_of(const Graph& graph, std::int64_t latent_frames, std::int64_t chunk) {
  const std::vector<std::int64_t> lengths = frames_after(graph, latent_frames, false);
  std::vector<FrameRange> ranges(lengths.size());
  std::vector<Stride> strides;
  for (std::int64_t come = 1; ranges[graph.result()].end < lengths[graph.result()]; come += chunk) {
    const std::vector<std::int64_t> ends = frames_after(graph, come, true);
    for (std::size_t value = 0; value < ranges.size(); ++value)
      ranges[value] = {ranges[value].end, std::clamp<std::int64_t>(ends[value], 0, lengths[value])};
    Stride stride{ranges[latent_value], ranges[graph.result()], {}};
    for (const Layer& layer : graph.layers) {
      stride.tasks.push_back(
          task_of(layer, ranges[layer.input], ranges[layer.output], lengths[layer.input]));
    }
    const auto works = [](const Stride::Task& task) { return task.taken + task.made > 0; };
    if (std::ranges::any_of(stride.tasks, works)) strides.push_back(std::move(stride));
  }
  return strides;
}

Graph for_stride(const Graph& graph, Extent latent, const Stride& stride) {
  const std::vector<Shape> shapes = graph.shapes(latent);
  std::vector<ValueId> standing_for(shapes.size());
  std::iota(standing_for.begin(), standing_for.end(), 0);
  Graph own{.family = graph.family, .latent_channels = graph.latent_channels, .is_video = true};
  std::int64_t state = 0;
  for (std::size_t index = 0; index < graph.layers.size(); ++index) {
    Layer layer = graph.layers[index];
    const Stride::Task& task = stride.tasks[index];
    const Shape input{layer.in_channels, shapes[layer.input].extent, task.taken};
    Moves moves{.kind = kind_name(layer.op),
                .input = input,
                .result = {layer.channels, shapes[layer.output].extent, task.made},
                .kept = layer.op == Op::recall ? layer.recall.kept() : 0,
                .state_offset = state};
    state += kept_values(layer, input);
    layer.input = task.taken > 0 ? standing_for[layer.input] : no_value;
    if (layer.skip != no_value) layer.skip = standing_for[layer.skip];
    if (layer.skips_first_frame && task.opens) standing_for[layer.output] = layer.input;
    if ((layer.skips_first_frame && task.opens) || task.taken + task.made == 0) continue;
    if (layer.op == Op::recall) add_recall(moves, layer, task);
    if (layer.op == Op::shuffle) add_shuffle(moves, layer.shuffle, task);
    if (layer.op == Op::reframe) add_reframe(moves, layer.margins);
    if (!moves.boxes.empty()) {
      layer.op = Op::move;
      layer.moves = std::move(moves);
    }
    own.layers.push_back(std::move(layer));
  }
  return own;
}

std::int64_t state_values(const Graph& graph, Extent latent) {
  const std::vector<Shape> shapes = graph.shapes(latent);
  std::int64_t values = 0;
  for (const Layer& layer : graph.layers) values += kept_values(layer, shapes[layer.input]);
  return values;
}

}  // namespace vae
