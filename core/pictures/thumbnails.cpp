#include "core/pictures/thumbnails.hpp"

#include <algorithm>
#include <cmath>

#include "core/pictures/png.hpp"
#include "core/protocol/elements.hpp"

namespace decodebench::pictures {
namespace {

constexpr std::int64_t thumbnail_side = 160;
constexpr std::int64_t max_full_size_side = 2048;

/// Returns the first image, or the first clip's last frame, as one plane for each channel. The
/// nominal range is mapped to [0, 1].
std::vector<float> normalised_planes(const Problem& problem, std::string_view bytes) {
  const TensorSpec& spec = problem.outputs.front();
  const double low = problem.work.output_low;
  const double range = problem.work.output_high - low;
  const PictureLayout layout(problem);
  const std::int64_t plane = layout.height * layout.width;
  std::vector<float> levels(layout.channels * plane);
  with_elements(spec, std::as_bytes(std::span(bytes)), [&](const auto& element) {
    for (std::int64_t i = 0; i < std::ssize(levels); ++i) {
      levels[i] = static_cast<float>(
          (element(layout.index(layout.frames - 1, i / plane, i % plane)) - low) / range);
    }
  });
  return levels;
}

std::array<std::uint8_t, 3> colour_of(float difference) {
  constexpr double last = difference_colours.size() - 1;
  const double position = std::clamp(last + std::log10(std::max(difference, 1e-9F)), 0.0, last);
  const auto below = static_cast<std::size_t>(std::min(position, last - 1));
  std::array<std::uint8_t, 3> colour{};
  for (std::size_t i = 0; i < colour.size(); ++i) {
    colour[i] = static_cast<std::uint8_t>(std::lerp(difference_colours[below][i],
                                                    difference_colours[below + 1][i],
                                                    position - static_cast<double>(below)));
  }
  return colour;
}

/// Rescales both pictures to the expected picture's range, if at least half of that picture would
/// be clipped to black or white. Synthetic weights can cause that.
void rescale_if_clipped(std::vector<float>& got, std::vector<float>& want) {
  const auto outside =
      std::ranges::count_if(want, [](float level) { return level < 0 || level > 1; });
  if (2 * outside < std::ssize(want)) return;
  const auto [low, high] = std::ranges::minmax(want);
  if (!(high > low) || !std::isfinite(high - low)) return;
  for (std::vector<float>* levels : {&got, &want}) {
    for (float& level : *levels) level = (level - low) / (high - low);
  }
}

/// Shrinks a picture to fit `longest_side`, by merging each square of pixels into one. A picture
/// takes the square's mean, and a difference map takes its maximum.
class Downsampler {
 public:
  Downsampler(const PictureLayout& layout, std::int64_t longest_side)
      : channels_(layout.channels),
        height_(layout.height),
        width_(layout.width),
        step_((std::max(height_, width_) + longest_side - 1) / longest_side),
        rows_((height_ + step_ - 1) / step_),
        columns_((width_ + step_ - 1) / step_) {}

  [[nodiscard]] std::string picture(const std::vector<float>& levels) const {
    std::vector<double> sums(static_cast<std::size_t>(rows_ * columns_ * channels_));
    std::vector<double> counts(sums.size());
    visit([&](std::int64_t from, std::int64_t to, std::int64_t channel) {
      sums[to * channels_ + channel] += std::clamp(levels[from], 0.0F, 1.0F);
      ++counts[to * channels_ + channel];
    });
    std::vector<std::uint8_t> pixels(sums.size());
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      pixels[i] = static_cast<std::uint8_t>(std::lround(255 * sums[i] / counts[i]));
    }
    return encode_png(pixels, channels_, rows_, columns_);
  }

  [[nodiscard]] std::string difference_map(const std::vector<float>& differences) const {
    std::vector<float> worst(static_cast<std::size_t>(rows_ * columns_));
    visit([&](std::int64_t from, std::int64_t to, std::int64_t /*channel*/) {
      worst[to] = std::max(worst[to], differences[from]);
    });
    std::vector<std::uint8_t> pixels;
    for (const float difference : worst)
      std::ranges::copy(colour_of(difference), std::back_inserter(pixels));
    return encode_png(pixels, 3, rows_, columns_);
  }

 private:
  template <class Visitor>
  void visit(const Visitor& visitor) const {
    std::int64_t from = 0;
    for (std::int64_t channel = 0; channel < channels_; ++channel) {
      for (std::int64_t y = 0; y < height_; ++y) {
        const std::int64_t row = y / step_ * columns_;
        for (std::int64_t x = 0; x < width_; ++x) visitor(from++, row + x / step_, channel);
      }
    }
  }

  std::int64_t channels_, height_, width_, step_, rows_, columns_;
};

}  // namespace

Thumbnails make_thumbnails(const Problem& problem, std::string_view output,
                           std::string_view expected, bool with_full_size) {
  std::vector<float> got = normalised_planes(problem, output);
  std::vector<float> want = normalised_planes(problem, expected);
  std::vector<float> differences(got.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    differences[i] = std::abs(got[i] - want[i]);
    if (std::isfinite(differences[i])) continue;
    differences[i] = 1;
    got[i] = 0;
    if (!std::isfinite(want[i])) want[i] = 0;
  }
  rescale_if_clipped(got, want);
  const PictureLayout layout(problem);
  const Downsampler small(layout, thumbnail_side);
  Thumbnails thumbnails{small.picture(got), small.picture(want), small.difference_map(differences),
                        std::ranges::max(differences)};
  if (with_full_size && std::max(layout.height, layout.width) > thumbnail_side) {
    const Downsampler full(layout, max_full_size_side);
    thumbnails.full_output = full.picture(got);
    thumbnails.full_expected = full.picture(want);
    thumbnails.full_difference = full.difference_map(differences);
  }
  return thumbnails;
}

}  // namespace decodebench::pictures
