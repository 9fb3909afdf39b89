#include "vae/reference/reference.hpp"

#include <algorithm>
#include <cmath>

namespace vae {
namespace {

Image crop(const Image& whole, std::int64_t top, std::int64_t left, Extent most) {
  Image part(
      {whole.shape.channels,
       {std::min(most.height, whole.height() - top), std::min(most.width, whole.width() - left)}});
  part.for_each([&](auto c, auto y, auto x) { part.at(c, y, x) = whole.at(c, top + y, left + x); });
  return part;
}

float ramp(std::int64_t place, std::int64_t length, std::int64_t feather) {
  if (feather <= 0 || feather >= length) return 1;
  const auto rising = [&](std::int64_t k) {
    return std::min(static_cast<float>(k + 1) / static_cast<float>(feather), 1.0F);
  };
  return rising(place) * rising(length - 1 - place);
}

}  // namespace

void Reference::load() {
  graph_ = request_.load();
  scale_ = graph_.scale();
  picture_ = {graph_.output_channels() * request_.picture().images, request_.picture().extent};
}

void Reference::decode_batch(std::span<const float> latents, std::span<float> pictures) const {
  Image latent({graph_.latent_channels * request_.latent().images, request_.latent().extent});
  for (std::int64_t image = 0; image < request_.shape().batch; ++image) {
    const std::size_t size = latent.values.size();
    std::ranges::copy(latents.subspan(image * size, size), latent.values.begin());
    std::ranges::copy(decode(latent).values, &pictures[image * picture_.size()]);
  }
}

Image Reference::decode_tile(const Image& latent) const {
  return graph_.is_streamed() ? decode_clip(graph_, latent, device_)
                              : device_.decode(graph_, latent);
}

Image Reference::decode(const Image& latent) const {
  const std::int64_t tile = tiling_.tile;
  if (tile == 0) return decode_tile(latent);
  if (tiling_.scheme == Scheme::diffusers) return cross_faded(latent);
  Image first = feathered(latent, {tile, tile});
  if (tiling_.scheme == Scheme::feather) return first;
  const Image tall = feathered(latent, {2 * tile, tile / 2});
  const Image wide = feathered(latent, {tile / 2, 2 * tile});
  for (std::size_t i = 0; i < first.values.size(); ++i) {
    first.values[i] = (first.values[i] + tall.values[i] + wide.values[i]) / 3;
  }
  return first;
}

Image Reference::feathered(const Image& latent, Extent tile) const {
  const std::int64_t overlap = tiling_.overlap;
  const auto end = [&](std::int64_t length, std::int64_t side) {
    return length > side ? length - overlap : 1;
  };
  Image total(picture_);
  Image weight(picture_);
  for (std::int64_t top = 0; top < end(latent.height(), tile.height);
       top += tile.height - overlap) {
    for (std::int64_t left = 0; left < end(latent.width(), tile.width);
         left += tile.width - overlap) {
      const Image part = decode_tile(crop(latent, top, left, tile));
      part.for_each([&](auto c, auto y, auto x) {
        const float mask =
            ramp(y, part.height(), overlap * scale_) * ramp(x, part.width(), overlap * scale_);
        total.at(c, top * scale_ + y, left * scale_ + x) += mask * part.at(c, y, x);
        weight.at(c, top * scale_ + y, left * scale_ + x) += mask;
      });
    }
  }
  for (std::size_t i = 0; i < total.values.size(); ++i) total.values[i] /= weight.values[i];
  return total;
}

Image Reference::cross_faded(const Image& latent) const {
  const std::int64_t step = tiling_.tile - tiling_.overlap;
  const std::int64_t seam = tiling_.overlap * scale_;
  Image picture(picture_);
  std::vector<Image> above;
  for (std::int64_t top = 0; top < latent.height(); top += step) {
    std::vector<Image> row;
    for (std::int64_t left = 0; left < latent.width(); left += step) {
      Image part = decode_tile(crop(latent, top, left, {tiling_.tile, tiling_.tile}));
      const std::int64_t rows = top > 0 ? std::min(seam, part.height()) : 0;
      const std::int64_t columns = left > 0 ? std::min(seam, part.width()) : 0;
      part.for_each([&](auto c, auto y, auto x) {
        float& value = part.at(c, y, x);
        if (y < rows) {
          const Image& other = above[row.size()];
          value = std::lerp(other.at(c, other.height() - rows + y, x), value,
                            static_cast<float>(y) / static_cast<float>(rows));
        }
        if (x < columns) {
          const Image& other = row.back();
          value = std::lerp(other.at(c, y, other.width() - columns + x), value,
                            static_cast<float>(x) / static_cast<float>(columns));
        }
        if (y < step * scale_ && x < step * scale_) {
          picture.at(c, top * scale_ + y, left * scale_ + x) = value;
        }
      });
      row.push_back(std::move(part));
    }
    above = std::move(row);
  }
  return picture;
}

}  // namespace vae
