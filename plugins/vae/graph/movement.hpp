// Describes the layers that only move values, first as loaders build them and then as the lists of
// copies that back ends run.
#pragma once

#include <vector>

#include "kernels/tensor.hpp"

namespace vae {

/// Concatenates `taps` neighbouring frames along the channels. A 3-D convolution is a stack of
/// three frames followed by a 2-D convolution.
struct FrameStack {
  std::int64_t taps = 3;
  /// The number of later frames that it waits for: 0 if it is causal, and 1 if its taps are
  /// centred. A stack with one tap is only a delay, which keeps a skip connection in step.
  std::int64_t lag = 0;
  bool repeats_ends = false;  ///< Frames beyond the clip repeat its ends, and are not zeros.

  /// Returns the offset from a result frame to the first input frame that it holds.
  [[nodiscard]] std::int64_t first_tap() const { return taps == 1 ? 0 : lag - (taps - 1); }
  /// Returns the number of frames that are carried from one stream step to the next.
  [[nodiscard]] std::int64_t state_frames() const { return lag - first_tap(); }
};

/// A pixel shuffle: it spreads each pixel's channels over a block of `space` x `space` pixels in
/// `time` frames.
struct Shuffle {
  /// A run of channels that goes to one position of the block.
  struct Part {
    std::int64_t from = 0;  ///< The first input channel.
    std::int64_t count = 0;
    /// `frame`, `row` and `column` are the position within the block.
    std::int64_t frame = 0;
    std::int64_t row = 0;
    std::int64_t column = 0;
    std::int64_t step = 1;  ///< The stride between input channels.
    std::int64_t to = 0;    ///< The first result channel.
  };

  std::int64_t space = 1;
  std::int64_t time = 1;
  std::vector<Part> parts = {};
  /// The number of result frames that are dropped from the start of the clip. They must all come
  /// from the first latent frame. By default, the first input frame gives one result frame.
  std::int64_t dropped = time - 1;

  /// Keeps only the block's last frame, which is all that a lone input frame gives.
  void keep_last_frame() {
    std::erase_if(parts, [&](const Part& part) { return part.frame != time - 1; });
    for (Part& part : parts) part.frame = 0;
    time = 1;
    dropped = 0;
  }
};

/// The change to each edge. Negative margins crop. Otherwise all four are 1, and the new pixels
/// mirror those inside the edge.
struct Margins {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t bottom = 0;
  std::int64_t right = 0;

  [[nodiscard]] kernels::Extent around(kernels::Extent extent) const {
    return {extent.height + top + bottom, extent.width + left + right};
  }
};

/// A frame stack, shuffle, pad or crop as an ordered list of copies, for the frames of one program.
struct Moves {
  enum class Side : std::uint8_t { input, state, result };
  /// Where a copy starts in its source or its destination, and how it steps from there.
  struct Endpoint {
    Side side = Side::input;
    std::int64_t frame = 0;
    std::int64_t channel = 0;
    std::int64_t top = 0;
    std::int64_t left = 0;
    std::int64_t frame_step = 1;
    std::int64_t channel_step = 1;
    std::int64_t pixel_step = 1;
  };
  struct Box {
    Endpoint from;
    Endpoint to;
    kernels::Shape size;
  };

  const char* kind = "";  ///< The name under which it is timed.
  kernels::Shape input;   ///< The input and the result may each have no frames.
  kernels::Shape result;
  /// The number of input frames that the stream's state holds.
  std::int64_t state_frames = 0;
  std::int64_t state_offset = 0;  ///< Where those frames start in the state, in elements.
  std::vector<Box> boxes = {};
  /// For a frame stack, where each tap of each result frame lies until the boxes update the state.
  std::vector<Endpoint> taps = {};
};

}  // namespace vae
