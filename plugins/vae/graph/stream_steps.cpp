#include "vae/graph/stream_steps.hpp"

#include <algorithm>
#include <numeric>

namespace vae {
namespace {

using Side = Moves::Side;

StreamStep::LayerWork work_of(const Layer& layer, FrameRange frames_in, FrameRange frames_out,
                              std::int64_t length) {
  StreamStep::LayerWork work{
      frames_in.count(), frames_out.count(),
      (layer.skips_first_frame || layer.shuffle.dropped > 0) && frames_in.first == 0};
  for (std::int64_t frame = frames_out.first; layer.op == Op::frame_stack && frame < frames_out.end;
       ++frame) {
    for (std::int64_t tap = 0; tap < layer.frame_stack.taps; ++tap) {
      // The state starts as zeros, which stand for the frames before the clip.
      const std::int64_t wanted = frame + layer.frame_stack.first_tap() + tap;
      work.tap_frames.push_back((layer.frame_stack.repeats_ends
                                     ? std::clamp<std::int64_t>(wanted, 0, length - 1)
                                     : wanted) -
                                frames_in.first);
    }
  }
  return work;
}

void add_frame_stack(Moves& moves, const Layer& layer, const StreamStep::LayerWork& work) {
  const std::int64_t taps = layer.frame_stack.taps;
  const auto source = [&](std::int64_t tap_frame) {
    return tap_frame < 0 ? Moves::Endpoint{Side::state, moves.state_frames + tap_frame}
                         : Moves::Endpoint{Side::input, tap_frame};
  };
  std::ranges::transform(work.tap_frames, std::back_inserter(moves.taps), source);
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    for (std::int64_t frame = 0; frame < work.frames_out; ++frame) {
      const std::int64_t tap_frame = work.tap_frames[frame * taps + tap];
      if (frame > 0 && tap_frame != 0 &&
          tap_frame == work.tap_frames[(frame - 1) * taps + tap] + 1) {
        ++moves.boxes.back().size.images;
      } else {
        moves.boxes.push_back({source(tap_frame),
                               {Side::result, frame, tap * layer.in_channels},
                               moves.input.one_image()});
      }
    }
  }
  // Update the state a frame at a time, oldest first, since it may be copied within itself.
  for (std::int64_t frame = 0; work.frames_in > 0 && frame < moves.state_frames; ++frame) {
    moves.boxes.push_back({source(work.frames_in - moves.state_frames + frame),
                           {Side::state, frame},
                           moves.input.one_image()});
  }
}

void add_shuffle(Moves& moves, const Shuffle& shuffle, const StreamStep::LayerWork& work) {
  const std::int64_t dropped = work.takes_first_frame ? shuffle.dropped : 0;
  for (const Shuffle::Part& part : shuffle.parts) {
    const std::int64_t first = (dropped - part.frame + shuffle.time - 1) / shuffle.time;
    if (first >= work.frames_in) continue;
    moves.boxes.push_back({{.frame = first, .channel = part.from, .channel_step = part.step},
                           {.side = Side::result,
                            .frame = first * shuffle.time + part.frame - dropped,
                            .channel = part.to,
                            .top = part.row,
                            .left = part.column,
                            .frame_step = shuffle.time,
                            .pixel_step = shuffle.space},
                           {part.count, moves.input.extent, work.frames_in - first}});
  }
}

void add_pad_or_crop(Moves& moves, const Margins& margins) {
  if (margins.top <= 0) {
    moves.boxes.push_back(
        {{.top = -margins.top, .left = -margins.left}, {Side::result}, moves.result});
    return;
  }
  const auto [channels, extent, frames] = moves.result;
  const auto at = [](std::int64_t top, std::int64_t left) {
    return Moves::Endpoint{.side = Side::result, .top = top, .left = left};
  };
  const Shape column{channels, {extent.height - 2, 1}, frames};
  const Shape row{channels, {1, extent.width}, frames};
  moves.boxes = {{{}, at(1, 1), moves.input},
                 {at(1, 2), at(1, 0), column},
                 {at(1, extent.width - 3), at(1, extent.width - 1), column},
                 {at(2, 0), at(0, 0), row},
                 {at(extent.height - 3, 0), at(extent.height - 1, 0), row}};
}

std::int64_t state_size_of(const Layer& layer, Shape input) {
  return layer.op == Op::frame_stack
             ? layer.frame_stack.state_frames() * input.channels * input.extent.area()
             : 0;
}

}  // namespace

bool can_decode_whole_clip(const Graph& graph) {
  return std::ranges::none_of(graph.layers, [](const Layer& layer) {
    return layer.skips_first_frame || (layer.op == Op::frame_stack && layer.frame_stack.taps > 1 &&
                                       !layer.frame_stack.repeats_ends);
  });
}

std::vector<StreamStep> plan_stream_steps(const Graph& graph, std::int64_t latent_frames,
                                          std::int64_t chunk) {
  const std::vector<std::int64_t> lengths = graph.frames_after(latent_frames);
  std::vector<FrameRange> ranges(lengths.size());
  std::vector<StreamStep> steps;
  for (std::int64_t latents_fed = 1; ranges[graph.result()].end < lengths[graph.result()];
       latents_fed += chunk) {
    const std::vector<std::int64_t> ends =
        chunk == whole_clip ? lengths : graph.frames_after(latents_fed, true);
    for (std::size_t value = 0; value < ranges.size(); ++value)
      ranges[value] = {ranges[value].end, std::clamp<std::int64_t>(ends[value], 0, lengths[value])};
    StreamStep step{ranges[latent_value], ranges[graph.result()], {}, chunk == whole_clip};
    for (const Layer& layer : graph.layers) {
      step.work.push_back(
          work_of(layer, ranges[layer.input], ranges[layer.output], lengths[layer.input]));
    }
    const auto has_work = [](const StreamStep::LayerWork& work) {
      return work.frames_in + work.frames_out > 0;
    };
    if (std::ranges::any_of(step.work, has_work)) steps.push_back(std::move(step));
  }
  return steps;
}

Graph graph_for_step(const Graph& graph, Extent latent, const StreamStep& step) {
  const std::vector<Shape> shapes = graph.shapes(latent);
  std::vector<ValueId> replacement(shapes.size());
  std::iota(replacement.begin(), replacement.end(), 0);
  Graph step_graph{
      .family = graph.family, .latent_channels = graph.latent_channels, .is_video = true};
  std::int64_t state = 0;
  for (std::size_t index = 0; index < graph.layers.size(); ++index) {
    Layer layer = graph.layers[index];
    const StreamStep::LayerWork& work = step.work[index];
    const Shape input{layer.in_channels, shapes[layer.input].extent, work.frames_in};
    const bool is_stack = layer.op == Op::frame_stack;
    Moves moves{
        .kind = kind_name(layer.op),
        .input = input,
        .result = {layer.channels, shapes[layer.output].extent, work.frames_out},
        .state_frames = is_stack && !step.is_whole_clip ? layer.frame_stack.state_frames() : 0,
        .state_offset = state};
    state += state_size_of(layer, input);
    layer.input = work.frames_in > 0 ? replacement[layer.input] : no_value;
    if (layer.skip != no_value) layer.skip = replacement[layer.skip];
    const bool is_identity = (layer.skips_first_frame && work.takes_first_frame) ||
                             (step.is_whole_clip && is_stack && layer.frame_stack.taps == 1);
    if (is_identity) replacement[layer.output] = layer.input;
    if (is_identity || work.frames_in + work.frames_out == 0) continue;
    if (is_stack) add_frame_stack(moves, layer, work);
    if (layer.op == Op::shuffle) add_shuffle(moves, layer.shuffle, work);
    if (layer.op == Op::pad_or_crop) add_pad_or_crop(moves, layer.margins);
    if (!moves.boxes.empty()) {
      layer.op = Op::move;
      layer.moves = std::move(moves);
    }
    step_graph.layers.push_back(std::move(layer));
  }
  return step_graph;
}

std::int64_t stream_state_size(const Graph& graph, Extent latent) {
  const std::vector<Shape> shapes = graph.shapes(latent);
  std::int64_t values = 0;
  for (const Layer& layer : graph.layers) values += state_size_of(layer, shapes[layer.input]);
  return values;
}

}  // namespace vae
