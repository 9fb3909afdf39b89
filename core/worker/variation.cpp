#include "core/worker/variation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>
#include <unordered_map>
#include <utility>

#include "core/protocol/elements.hpp"

namespace decodebench::worker {
namespace {

using Random = std::mt19937_64;

/// Whether the values mostly rise or mostly fall, or do so in long runs.
bool is_mostly_monotonic(const std::vector<double>& values) {
  std::size_t steps = 0;
  std::size_t turns = 0;
  bool rose = false;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] == values[i - 1]) continue;
    const bool rises = values[i] > values[i - 1];
    if (steps++ > 0 && rises != rose) ++turns;
    rose = rises;
  }
  // Random values change direction at two steps in three.
  return 4 * turns < steps;
}

/// Returns the finite values in ascending order.
std::vector<double> sorted_finite(std::vector<double> values) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  return values;
}

/// Scales each value by a random factor. It keeps what an algorithm's speed or validity may depend
/// on: the range, the signs, the zeros, which values are equal, and the order if there is one.
void perturb_floats(const TensorSpec& spec, std::span<std::byte> bytes, double noise,
                    std::uint64_t salt) {
  std::vector<double> original;
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  with_elements(spec, bytes, [&](const auto& element) {
    original.resize(element.all.size());
    for (std::size_t i = 0; i < original.size(); ++i) {
      original[i] = element(i);
      low = std::min(low, original[i]);
      high = std::max(high, original[i]);
    }
  });
  std::vector<double> varied(original.size());
  std::ranges::transform(original, varied.begin(), [&](double value) {
    const double step = std::numbers::sqrt3 * noise * hash_to_uniform(value, salt);
    // A tensor of one value has no range to keep, and one of zeros has nothing to scale.
    if (low == high) return value == 0 ? step : value * std::exp(step);
    for (const double exponent : {step, -step}) {
      if (const double next = value * std::exp(exponent); low <= next && next <= high) return next;
    }
    return value;
  });
  if (is_mostly_monotonic(original)) {
    // Give each element the new value of its old rank.
    const std::vector<double> before = sorted_finite(original);
    const std::vector<double> after = sorted_finite(varied);
    for (std::size_t i = 0; i < original.size() && before.size() == after.size(); ++i) {
      if (std::isfinite(original[i]))
        varied[i] =
            *(after.begin() + (std::ranges::lower_bound(before, original[i]) - before.begin()));
    }
  }
  for (std::size_t i = 0; i < varied.size(); ++i) store_element(spec, bytes, i, varied[i]);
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
    T& stored = view_as<T>(bytes)[index];
    if constexpr (std::is_floating_point_v<T>) {
      stored = static_cast<T>(value);
    } else if (spec.is_float()) {
      const auto single = static_cast<float>(value);
      stored = static_cast<T>(spec.code == DCB_DTYPE_BFLOAT ? tensorfile::to_bf16(single)
                                                            : tensorfile::to_fp16(single));
    } else {
      using Limits = std::numeric_limits<T>;
      stored = value >= static_cast<double>(Limits::max())
                   ? Limits::max()
                   : static_cast<T>(std::max<double>(std::round(value), Limits::min()));
    }
  });
}

double hash_to_uniform(double value, std::uint64_t salt) {
  // SplitMix64's mixing steps.
  std::uint64_t bits = std::bit_cast<std::uint64_t>(std::abs(value)) ^ salt;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<std::int64_t>(bits ^ (bits >> 31U))) * 0x1p-63;
}

void vary(const TensorSpec& spec, std::span<std::byte> bytes, const InputChoice& choice) {
  Random random(choice.seed);
  if (spec.is_float() && choice.noise > 0) perturb_floats(spec, bytes, choice.noise, random());
  if (spec.is_float() || !choice.varies_integers) return;
  with_elements(spec, bytes, [&]<class Reader>(const Reader& /*element*/) {
    using T = typename decltype(Reader::all)::value_type;
    if constexpr (std::is_integral_v<T>) perturb_integers(view_as<T>(bytes), choice.noise, random);
  });
}

}  // namespace decodebench::worker
