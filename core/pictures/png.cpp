#include "core/pictures/png.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"

namespace decodebench::pictures {

std::string encode_png(std::span<const std::uint8_t> pixels, std::int64_t channels,
                       std::int64_t height, std::int64_t width) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(width);
  image.height = static_cast<png_uint_32>(height);
  image.format = channels == 4 ? PNG_FORMAT_RGBA : channels == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    throw MachineError(std::string("cannot encode the picture: ") + image.message);
  }
  file.resize(size);
  return file;
}

bool has_pictures(const Problem& problem) {
  const std::vector<std::int64_t>& shape = problem.outputs.front().shape;
  return (shape.size() == 4 || shape.size() == 5) &&
         (shape[1] == 1 || shape[1] == 3 || shape[1] == 4) &&
         problem.work.output_high > problem.work.output_low;
}

PictureLayout::PictureLayout(const Problem& problem) {
  const std::vector<std::int64_t>& shape = problem.outputs.front().shape;
  batch = shape[0];
  channels = shape[1];
  frames = shape.size() == 5 ? shape[2] : 1;
  height = shape[shape.size() - 2];
  width = shape.back();
}

std::size_t PictureLayout::index(std::int64_t picture, std::int64_t channel,
                                 std::int64_t pixel) const {
  return ((picture / frames * channels + channel) * frames + picture % frames) * height * width +
         pixel;
}

std::vector<std::uint8_t> pixels_of(const Problem& problem, std::span<const float> values,
                                    std::int64_t picture) {
  const PictureLayout layout(problem);
  const double low = problem.work.output_low;
  const double range = problem.work.output_high - low;
  std::vector<std::uint8_t> pixels(layout.channels * layout.height * layout.width);
  for (std::int64_t i = 0; i < std::ssize(pixels); ++i) {
    const double level =
        (values[layout.index(picture, i % layout.channels, i / layout.channels)] - low) / range;
    pixels[i] = static_cast<std::uint8_t>(std::lround(255 * std::clamp(level, 0.0, 1.0)));
  }
  return pixels;
}

std::vector<std::string> encode_pictures(const Problem& problem, std::span<const float> values) {
  const PictureLayout layout(problem);
  std::vector<std::string> files;
  files.reserve(layout.batch * layout.frames);
  for (std::int64_t picture = 0; picture < layout.batch * layout.frames; ++picture) {
    files.push_back(encode_png(pixels_of(problem, values, picture), layout.channels, layout.height,
                               layout.width));
  }
  return files;
}

}  // namespace decodebench::pictures
