#include "core/worker/variation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <unordered_map>
#include <utility>

#include "core/protocol/elements.hpp"

namespace decodebench::worker {
namespace {

using Random = std::mt19937_64;

/// Converts a value to an element of the tensor's type, which is stored as a T.
template <class T>
T to_element(const TensorSpec& spec, double value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else if (spec.is_float()) {
    const auto single = static_cast<float>(value);
    return static_cast<T>(spec.code == DCB_DTYPE_BFLOAT ? tensorfile::to_bf16(single)
                                                        : tensorfile::to_fp16(single));
  } else {
    using Limits = std::numeric_limits<T>;
    return value >= static_cast<double>(Limits::max())
               ? Limits::max()
               : static_cast<T>(std::max<double>(std::round(value), Limits::min()));
  }
}

/// The range of a tensor's values, and whether they mostly rise or fall, or do so in long runs.
struct Outline {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  bool is_mostly_monotonic = false;
};

/// Random values would defeat the branch predictor, so this counts without branches.
template <class Reader>
Outline outline_of(const Reader& element) {
  Outline outline;
  std::size_t steps = 0;
  std::size_t turns = 0;
  std::size_t rose = 0;
  for (std::size_t i = 0; i < element.all.size(); ++i) {
    const double value = element(i);
    outline.low = std::min(outline.low, value);
    outline.high = std::max(outline.high, value);
    if (i == 0 || value == element(i - 1)) continue;
    const std::size_t rises = value > element(i - 1) ? 1 : 0;
    turns += steps++ > 0 ? rises ^ rose : 0;
    rose = rises;
  }
  // Random values change direction at two steps in three.
  outline.is_mostly_monotonic = 4 * turns < steps;
  return outline;
}

/// Returns the finite values in ascending order.
template <class Reader>
std::vector<double> sorted_finite(const Reader& element) {
  std::vector<double> values;
  for (std::size_t i = 0; i < element.all.size(); ++i) {
    if (std::isfinite(element(i))) values.push_back(element(i));
  }
  if (!std::ranges::is_sorted(values)) std::ranges::sort(values);
  return values;
}

/// Scales a value by about e to the power of `step`, or by the inverse if that leaves the range.
inline double scaled_within(Outline range, double value, double step) {
  // This is near exp(step), is always positive too, and is much quicker.
  const double root = 1 + step * (0.5 + 0.125 * step);
  const double factor = root * root;
  // A tensor of one value has no range to keep, and one of zeros has nothing to scale.
  if (range.low == range.high) return value == 0 ? step : value * factor;
  const auto fits = [&](double next) { return range.low <= next && next <= range.high; };
  if (fits(value * factor)) return value * factor;
  return fits(value / factor) ? value / factor : value;
}

/// Scales each value by a random factor. It keeps what an algorithm's speed or validity may depend
/// on: the range, the signs, the zeros, which values are equal, and the order if there is one.
template <class Reader, class T>
void perturb_floats(const TensorSpec& spec, const Reader& element, std::span<T> stored,
                    double noise, std::uint64_t salt) {
  const Outline outline = outline_of(element);
  const auto varied = [&](double value) {
    return scaled_within(outline, value,
                         std::numbers::sqrt3 * noise * hash_to_uniform(value, salt));
  };
  if (!outline.is_mostly_monotonic) {
    for (std::size_t i = 0; i < stored.size(); ++i)
      stored[i] = to_element<T>(spec, varied(element(i)));
    return;
  }
  // Give each element the new value of its old rank.
  const std::vector<double> before = sorted_finite(element);
  std::vector<double> after(before.size());
  std::ranges::transform(before, after.begin(), varied);
  std::ranges::sort(after);
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (!std::isfinite(element(i))) continue;
    const auto rank = std::ranges::lower_bound(before, element(i)) - before.begin();
    stored[i] = to_element<T>(spec, *(after.begin() + rank));
  }
}

/// Changes this fraction of the values, and at least eight. The two ends of a sorted tensor stay,
/// since a list of offsets has its total there.
template <class T>
void perturb_integers(std::span<T> values, double fraction, Random& random) {
  if (values.size() < 3) return;
  std::unordered_map<T, std::size_t> index_of;
  for (std::size_t i = 0; i < values.size() && index_of.size() == i; ++i)
    index_of.emplace(values[i], i);
  const bool distinct = index_of.size() == values.size();
  const bool sorted = std::ranges::is_sorted(values);
  const auto [low, high] = std::ranges::minmax(values);
  const auto draw = [&](T from, T to) {
    using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return static_cast<T>(std::uniform_int_distribution<Wide>(from, to)(random));
  };
  const auto count = static_cast<std::size_t>(fraction * static_cast<double>(values.size()));
  for (std::size_t change = 0; change < std::max<std::size_t>(count, 8); ++change) {
    const std::size_t i = 1 + random() % (values.size() - 2);
    if (sorted) {
      const T gap = distinct ? 1 : 0;
      values[i] = draw(values[i - 1] + gap, values[i + 1] - gap);
    } else if (!distinct) {
      values[i] = values[random() % values.size()];
    } else if (const T value = draw(low, high); index_of.contains(value)) {
      const std::size_t other = std::exchange(index_of[value], i);
      index_of[values[i]] = other;
      std::swap(values[i], values[other]);
    } else {
      index_of.erase(std::exchange(values[i], value));
      index_of[value] = i;
    }
  }
}

}  // namespace

void store_element(const TensorSpec& spec, std::span<std::byte> bytes, std::size_t index,
                   double value) {
  with_elements(spec, bytes, [&]<class Reader>(const Reader& /*element*/) {
    using T = typename decltype(Reader::all)::value_type;
    view_as<T>(bytes)[index] = to_element<T>(spec, value);
  });
}

void vary(const TensorSpec& spec, std::span<std::byte> bytes, const InputChoice& choice) {
  Random random(choice.seed);
  with_elements(spec, bytes, [&]<class Reader>(const Reader& element) {
    using T = typename decltype(Reader::all)::value_type;
    if (spec.is_float()) {
      if (choice.noise > 0)
        perturb_floats(spec, element, view_as<T>(bytes), choice.noise, random());
    } else if constexpr (std::is_integral_v<T>) {
      if (choice.varies_integers) perturb_integers(view_as<T>(bytes), choice.noise, random);
    }
  });
}

}  // namespace decodebench::worker
