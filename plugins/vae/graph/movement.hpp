// The layers that only move values about, as loaders describe them and as back ends run them.
#pragma once

#include <vector>

#include "kernels/tensor.hpp"

namespace vae {

/// A frame of the result is `taps` frames of the input, one after another along the channels. With
/// three, a 3-D convolution is this and a 2-D one.
struct FrameStack {
  std::int64_t taps = 3;
  /// How many later frames it waits for: 0 if it is causal, and 1 if its taps are centred. With one
  /// tap, it only keeps a skip connection in step with the layers beside it.
  std::int64_t lag = 0;
  bool repeats_ends = false;  ///< beyond the clip; otherwise there are zeros

  /// From a frame of the result to the first that it takes.
  [[nodiscard]] std::int64_t first_tap() const { return taps == 1 ? 0 : lag - (taps - 1); }
  /// The frames that it must carry along.
  [[nodiscard]] std::int64_t state_frames() const { return lag - first_tap(); }
};

/// Each pixel's channels are dealt to a block of `space` x `space` pixels in `time` frames. Where
/// that doubles the frames, the first one that it would make is dropped.
struct Shuffle {
  struct Part {
    std::int64_t from = 0;  ///< the input's channel that it starts at
    std::int64_t count = 0;
    std::int64_t frame = 0;  ///< this and the next two: within the block
    std::int64_t row = 0;
    std::int64_t column = 0;
    std::int64_t step = 1;  ///< between the input's channels
    std::int64_t to = 0;    ///< the result's channel that it starts at
  };

  std::int64_t space = 1;
  std::int64_t time = 1;
  std::vector<Part> parts = {};
};

/// Pixels that are cut off, where negative. Otherwise all are 1, and the new pixels mirror those
/// inside the edge.
struct Margins {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t bottom = 0;
  std::int64_t right = 0;

  [[nodiscard]] kernels::Extent around(kernels::Extent extent) const {
    return {extent.height + top + bottom, extent.width + left + right};
  }
};

/// What any of those comes to for the frames of one program: copies, in order.
struct Moves {
  enum class Side : std::uint8_t { input, state, result };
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

  const char* kind = "";  ///< for spans
  kernels::Shape input;   ///< this and the next may have no frames
  kernels::Shape result;
  std::int64_t state_frames = 0;  ///< frames like the input's, in the carried state
  std::int64_t state_offset = 0;  ///< where they start, in values
  std::vector<Box> boxes = {};
};

}  // namespace vae
