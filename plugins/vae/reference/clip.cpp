// The reference's layers over time.
#include <algorithm>
#include <map>

#include "vae/reference/reference.hpp"

namespace vae {
namespace {

using Frames = std::vector<Image>;

/// `past` holds the two frames before this one, or nothing before the first.
Image recall(const Image& frame, std::vector<float>& past) {
  past.resize(2 * frame.values.size());
  Image three({3 * frame.shape.channels, frame.shape.extent});
  std::ranges::copy(frame.values, std::ranges::copy(past, three.values.begin()).out);
  past.assign(three.values.begin() + std::ssize(frame.values), three.values.end());
  return three;
}

Image half_of(const Image& frame, std::int64_t which) {
  Image half({frame.shape.channels / 2, frame.shape.extent});
  std::copy_n(frame.values.begin() + which * std::ssize(half.values), half.values.size(),
              half.values.begin());
  return half;
}

class Clip {
 public:
  Clip(const Graph& graph, const PlainDevice& device) : graph_(graph), device_(device) {}

  /// The frames that one latent frame gives.
  Frames next(Image latent, bool is_first) {
    return graph_.evaluate(Frames{std::move(latent)}, [&](const Layer& layer, const Frames& input,
                                                          const Frames& skips) {
      return is_first && layer.skips_first_frame ? input : run(layer, input, skips);
    });
  }

 private:
  Frames run(const Layer& layer, const Frames& input, const Frames& skips) {
    const Image none;
    Frames result;
    for (const Image& frame : input) {
      if (layer.op == Op::recall) {
        result.push_back(recall(frame, past_[layer.output]));
      } else if (layer.op == Op::split_frames) {
        result.insert(result.end(), {half_of(frame, 0), half_of(frame, 1)});
      } else {
        const Image& skip = skips.empty() ? none : skips[result.size()];
        result.push_back(device_.run_layer(layer, frame, skip));
      }
    }
    return result;
  }

  const Graph& graph_;
  const PlainDevice& device_;
  std::map<ValueId, std::vector<float>> past_;
};

}  // namespace

Image decode_clip(const Graph& graph, const Image& latent, const PlainDevice& device) {
  const std::int64_t latent_frames = latent.shape.channels / graph.latent_channels;
  const std::int64_t frames = 1 + (latent_frames - 1) * graph.time_scale();
  Image video({graph.output_channels() * frames, latent.shape.extent.times(graph.scale())});
  Clip clip(graph, device);
  std::int64_t done = 0;
  for (std::int64_t t = 0; t < latent_frames; ++t) {
    Image one({graph.latent_channels, latent.shape.extent});
    one.each(
        [&](auto c, auto y, auto x) { one.at(c, y, x) = latent.at(c * latent_frames + t, y, x); });
    for (const Image& frame : clip.next(std::move(one), t == 0)) {
      frame.each(
          [&](auto c, auto y, auto x) { video.at(c * frames + done, y, x) = frame.at(c, y, x); });
      ++done;
    }
  }
  return video;
}

}  // namespace vae
