#include "core/worker/variation.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_map>
#include <utility>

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

/// Changes this share of the values, and at least eight. The two ends of a sorted tensor stay,
/// since a list of offsets has its total there.
template <class T>
void change_some(std::span<T> values, double share, Random& random) {
  if (values.size() < 3) return;
  std::unordered_map<T, std::size_t> places;
  for (std::size_t i = 0; i < values.size() && places.size() == i; ++i)
    places.emplace(values[i], i);
  const bool distinct = places.size() == values.size();
  const bool sorted = std::ranges::is_sorted(values);
  const auto [low, high] = std::ranges::minmax(values);
  const auto draw = [&](T from, T to) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return static_cast<T>(std::uniform_int_distribution<Wide>(from, to)(random));
  };
  const auto count = static_cast<std::size_t>(share * static_cast<double>(values.size()));
  for (std::size_t change = 0; change < std::max<std::size_t>(count, 8); ++change) {
    const std::size_t i = 1 + random() % (values.size() - 2);
    if (sorted) {
      const T gap = distinct ? 1 : 0;
      values[i] = draw(values[i - 1] + gap, values[i + 1] - gap);
    } else if (!distinct) {
      values[i] = values[random() % values.size()];
    } else if (const T value = draw(low, high); places.contains(value)) {
      const std::size_t other = std::exchange(places[value], i);
      places[values[i]] = other;
      std::swap(values[i], values[other]);
    } else {
      places.erase(std::exchange(values[i], value));
      places[value] = i;
    }
  }
}

}  // namespace

void vary(const TensorSpec& spec, std::span<std::byte> bytes, const InputChoice& choice) {
  Random random(choice.seed);
  if (spec.is_float() && choice.noise > 0) scale_at_random(spec, bytes, choice.noise, random);
  if (spec.is_float() || !choice.varies_integers) return;
  with_elements(spec, bytes, [&]<class Reader>(const Reader& /*element*/) {
    using T = typename decltype(Reader::all)::value_type;
    if constexpr (std::is_integral_v<T>) change_some(view_as<T>(bytes), choice.noise, random);
  });
}

}  // namespace decodebench::worker
