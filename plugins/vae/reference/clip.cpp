// Runs the reference's layers over a clip. Each frame goes as far through the layers as it can, and
// waits there for its neighbours.
#include <algorithm>
#include <deque>
#include <ranges>

#include "vae/reference/reference.hpp"

namespace vae {
namespace {

Image concatenated(const std::deque<Image>& frames) {
  Image all({std::ssize(frames) * frames[0].shape.channels, frames[0].shape.extent});
  auto next = all.values.begin();
  for (const Image& frame : frames) next = std::ranges::copy(frame.values, next).out;
  return all;
}

Image shuffled(const Layer& layer, const Image& in, std::int64_t frame) {
  const std::int64_t space = layer.shuffle.space;
  Image out({layer.channels, in.shape.extent.times(space)});
  for (const Shuffle::Part& part : layer.shuffle.parts) {
    if (part.frame != frame) continue;
    for (std::int64_t c = 0; c < part.count; ++c) {
      for (std::int64_t y = 0; y < in.height(); ++y) {
        for (std::int64_t x = 0; x < in.width(); ++x) {
          out.at(part.to + c, y * space + part.row, x * space + part.column) =
              in.at(part.from + c * part.step, y, x);
        }
      }
    }
  }
  return out;
}

/// Adds a border of one mirrored pixel if `border` is 1, or removes the border if it is -1.
Image bordered(const Image& in, std::int64_t border) {
  const auto mirrored = [&](std::int64_t place, std::int64_t length) {
    return length - 1 - std::abs(length - 1 - std::abs(place - border));
  };
  Image out({in.shape.channels, {in.height() + 2 * border, in.width() + 2 * border}});
  out.for_each([&](auto c, auto y, auto x) {
    out.at(c, y, x) = in.at(c, mirrored(y, in.height()), mirrored(x, in.width()));
  });
  return out;
}

class ClipDecoder {
 public:
  using Sink = std::function<void(const Image&)>;

  ClipDecoder(const Graph& graph, const ReferenceDevice& device, Sink sink)
      : graph_(graph), device_(device), sink_(std::move(sink)), queues_(graph.value_count()) {}

  void next(const Image& latent) {
    deliver(latent_value, latent);
    run_ready_layers();
  }

  /// Flushes the clip: each frame stack that looks ahead gets its last frame once more.
  void end() {
    for (const Layer& layer : graph_.layers) {
      if (layer.op != Op::frame_stack || layer.frame_stack.taps == 1 || layer.frame_stack.lag == 0)
        continue;
      frame_stack(layer, Image(queues_[layer.output].stacked.back()));
      run_ready_layers();
    }
  }

 private:
  struct LayerQueues {
    std::deque<Image> inputs;
    std::deque<Image> skips;
    std::deque<Image> stacked;
    std::int64_t seen = 0;
  };

  void deliver(ValueId value, const Image& frame) {
    if (value == graph_.result()) sink_(frame);
    for (const Layer& layer : graph_.layers) {
      if (layer.input == value) queues_[layer.output].inputs.push_back(frame);
      if (layer.skip == value) queues_[layer.output].skips.push_back(frame);
    }
  }

  /// Runs layers until none is ready. The latest ready layer goes first, so few frames are held.
  void run_ready_layers() {
    const auto is_ready = [&](const Layer& layer) {
      const LayerQueues& queues = queues_[layer.output];
      return !queues.inputs.empty() && (layer.skip == no_value || !queues.skips.empty());
    };
    const auto layers = std::views::reverse(graph_.layers);
    for (auto next = std::ranges::find_if(layers, is_ready); next != layers.end();
         next = std::ranges::find_if(layers, is_ready)) {
      run_layer(*next);
    }
  }

  static Image pop_oldest(std::deque<Image>& frames) {
    Image frame = std::move(frames.front());
    frames.pop_front();
    return frame;
  }

  void run_layer(const Layer& layer) {
    LayerQueues& queues = queues_[layer.output];
    const Image frame = pop_oldest(queues.inputs);
    const std::int64_t number = queues.seen++;
    if ((number == 0 && layer.skips_first_frame) ||
        (layer.op == Op::frame_stack && layer.frame_stack.taps == 1))
      return deliver(layer.output, frame);
    if (layer.op == Op::frame_stack) return frame_stack(layer, frame);
    if (layer.op == Op::shuffle) {
      for (std::int64_t i = 0; i < layer.shuffle.time; ++i) {
        if (number * layer.shuffle.time + i >= layer.shuffle.dropped)
          deliver(layer.output, shuffled(layer, frame, i));
      }
    } else if (layer.op == Op::add) {
      deliver(layer.output, device_.run_layer(layer, frame, pop_oldest(queues.skips)));
    } else if (layer.reflects) {
      deliver(layer.output, bordered(device_.run_layer(layer, bordered(frame, 1), {}), -1));
    } else {
      deliver(layer.output, device_.run_layer(layer, frame, {}));
    }
  }

  void frame_stack(const Layer& layer, const Image& frame) {
    std::deque<Image>& frames = queues_[layer.output].stacked;
    if (frames.empty())
      frames.assign(layer.frame_stack.taps - 1 - layer.frame_stack.lag,
                    layer.frame_stack.repeats_ends ? frame : Image(frame.shape));
    frames.push_back(frame);
    if (std::ssize(frames) < layer.frame_stack.taps) return;
    const Image stack = concatenated(frames);
    frames.pop_front();
    deliver(layer.output, stack);
  }

  const Graph& graph_;
  const ReferenceDevice& device_;
  Sink sink_;
  std::vector<LayerQueues> queues_;  // Indexed by the layer's output.
};

}  // namespace

Image decode_clip(const Graph& graph, const Image& latent, const ReferenceDevice& device) {
  const std::int64_t latent_frames = latent.shape.channels / graph.latent_channels;
  const std::int64_t frames = graph.output_frames(latent_frames);
  Image video({graph.output_channels() * frames, latent.shape.extent.times(graph.scale())});
  std::int64_t done = 0;
  ClipDecoder clip(graph, device, [&](const Image& frame) {
    frame.for_each(
        [&](auto c, auto y, auto x) { video.at(c * frames + done, y, x) = frame.at(c, y, x); });
    ++done;
  });
  for (std::int64_t t = 0; t < latent_frames; ++t) {
    Image one({graph.latent_channels, latent.shape.extent});
    one.for_each(
        [&](auto c, auto y, auto x) { one.at(c, y, x) = latent.at(c * latent_frames + t, y, x); });
    clip.next(one);
  }
  clip.end();
  return video;
}

}  // namespace vae
