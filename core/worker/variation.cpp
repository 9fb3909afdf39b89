#include "core/worker/variation.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "core/protocol/elements.hpp"

namespace decodebench::worker {
namespace {

using Random = std::mt19937_64;

void store(const TensorSpec& spec, std::span<std::byte> bytes, std::size_t index, double value) {
  const auto single = static_cast<float>(value);
  if (spec.bits == 64) {
    view_as<double>(bytes)[index] = value;
  } else if (spec.bits == 32) {
    view_as<float>(bytes)[index] = single;
  } else {
    view_as<std::uint16_t>(bytes)[index] =
        spec.code == DCB_DTYPE_BFLOAT ? tensorfile::to_bf16(single) : tensorfile::to_fp16(single);
  }
}

void scale_at_random(const TensorSpec& spec, std::span<std::byte> bytes, double noise,
                     Random& random) {
  with_elements(spec, bytes, [&](const auto& element) {
    double low = element(0);
    double high = low;
    for (std::size_t i = 0; i < element.all.size(); ++i) {
      low = std::min(low, element(i));
      high = std::max(high, element(i));
    }
    std::normal_distribution<double> normal(0, noise);
    for (std::size_t i = 0; i < element.all.size(); ++i) {
      const double step = normal(random);
      const double value = element(i) * std::exp(step);
      // A tensor of one value has no range to keep, and one of zeros has nothing to scale.
      store(spec, bytes, i, low < high ? std::clamp(value, low, high) : low == 0 ? step : value);
    }
  });
}

/// One value in twenty, or in a short tensor about eight, takes that of a neighbour. The two ends
/// stay, since a list of offsets has its total there.
void copy_neighbours(const TensorSpec& spec, std::span<std::byte> bytes, Random& random) {
  const std::size_t count = spec.size();
  const std::size_t width = spec.bits / 8U;
  if (count < 3) return;
  for (std::size_t change = 0; change < std::max<std::size_t>(count / 20, 8); ++change) {
    const std::size_t place = 1 + random() % (count - 2);
    const std::size_t neighbour = random() % 2 == 0 ? place - 1 : place + 1;
    std::memcpy(&bytes[place * width], &bytes[neighbour * width], width);
  }
}

}  // namespace

void vary(const TensorSpec& spec, std::span<std::byte> bytes, const InputChoice& choice) {
  Random random(choice.seed);
  if (spec.is_float() && choice.noise > 0) scale_at_random(spec, bytes, choice.noise, random);
  if (!spec.is_float() && choice.varies_integers) copy_neighbours(spec, bytes, random);
}

}  // namespace decodebench::worker
