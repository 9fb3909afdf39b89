// Encodes an output tensor as PNG pictures.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/protocol/descriptions.hpp"

namespace decodebench::pictures {

/// Returns a PNG file's bytes. `pixels` are row-major, with 1, 3 or 4 channels interleaved. The
/// fourth is alpha, which is not premultiplied.
std::string encode_png(std::span<const std::uint8_t> pixels, std::int64_t channels,
                       std::int64_t height, std::int64_t width);

/// Returns whether the first output can be shown as pictures: it must be NCHW or NCTHW, with 1, 3
/// or 4 channels and a nominal range.
bool has_pictures(const Problem& problem);

/// The layout of the first output. Pictures are numbered clip by clip, and then frame by frame.
struct PictureLayout {
  explicit PictureLayout(const Problem& problem);
  [[nodiscard]] std::size_t index(std::int64_t picture, std::int64_t channel,
                                  std::int64_t pixel) const;

  std::int64_t batch, channels, frames, height, width;
};

/// Converts one picture to 8-bit pixels, row-major with the channels interleaved. Values outside
/// the nominal range are clamped.
std::vector<std::uint8_t> pixels_of(const Problem& problem, std::span<const float> values,
                                    std::int64_t picture);

/// Returns a PNG file's bytes for each picture of the first output.
std::vector<std::string> encode_pictures(const Problem& problem, std::span<const float> values);

}  // namespace decodebench::pictures
