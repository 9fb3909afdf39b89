#include "core/protocol/hard_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ranges>

#include "core/base/text.hpp"

namespace decodebench {
namespace {

/// Returns the value's size, raised if the tensor's values are typically under 1.
double at_least_unit_size(const OrdinaryValue& x) {
  return std::abs(x.value) / std::min(x.scale, 1.0);
}

double mixed_signs(const OrdinaryValue& x) { return x.sign * x.value * (1 + 7 * x.uniform); }

double large_values(const OrdinaryValue& x) { return x.sign * 1e3 * at_least_unit_size(x); }

bool is_corner(const OrdinaryValue& x) {
  auto rest = static_cast<std::int64_t>(x.index);
  for (const std::int64_t length : std::views::reverse(x.shape)) {
    if (rest % length != 0 && rest % length != length - 1) return false;
    rest /= length;
  }
  return true;
}

/// Makes each corner count in a sum of all the values. The last is the maximum and the first is the
/// minimum, and their sizes differ so that they do not cancel.
double edge_outliers(const OrdinaryValue& x) {
  if (!is_corner(x)) return x.value;
  const double size = x.scale * std::max(30.0, static_cast<double>(x.count) / 100);
  if (x.index + 1 == x.count) return (3 + x.uniform) * size;
  return x.index == 0 ? -(1 + x.uniform) * size : x.sign * (1 + x.uniform) * size / 2;
}

double opposite_outliers(const OrdinaryValue& x) {
  return is_corner(x) ? -edge_outliers(x) : x.value;
}

/// Gives small multiples of a half, which tie with each other and hit round thresholds exactly.
double ties(const OrdinaryValue& x) {
  return x.sign * std::floor(7 * x.uniform) / 2 * std::exp2(std::ceil(std::log2(x.scale) - 0.25));
}

double negative_values(const OrdinaryValue& x) { return -std::abs(x.value) - x.scale; }

double positive_values(const OrdinaryValue& x) { return std::abs(x.value) + 4 * x.scale; }

/// Depends only on the index, so that inputs with rows of one length share their first rows.
double equal_inputs(const OrdinaryValue& x) {
  return std::fmod(static_cast<double>(x.index + 1) * std::numbers::phi, 1.0);
}

/// Reaches past 88, where exp overflows, and yet keeps a square within fp16's range.
double wide_range(const OrdinaryValue& x) {
  if (!x.is_in_first_input || x.value == 0) return x.value;
  return x.sign * std::max(x.scale, 1.0) * std::pow(10, 5.2 * x.uniform - 3);
}

double tiny_values(const OrdinaryValue& x) {
  return x.sign * 1e-4 * x.value / std::max(x.scale, 1.0);
}

/// Clears whole rows in the first half, and scattered values in the second.
double zeros(const OrdinaryValue& x) {
  return 2 * x.index < x.count || x.uniform < 0.25 ? 0 : x.value;
}

double all_zeros(const OrdinaryValue& x) { return x.is_in_first_input ? 0 : x.value; }

/// Only one input grows, so that products stay far below the -1e9 that kernels use for a mask.
double huge_positive(const OrdinaryValue& x) {
  return x.is_in_first_input ? 1e5 * (1 + at_least_unit_size(x)) : x.value;
}

double huge_negative(const OrdinaryValue& x) {
  return x.is_in_first_input ? -huge_positive(x) : x.value;
}

}  // namespace

std::span<const ValueKind> value_kinds() {
  static constexpr auto kinds = std::to_array<ValueKind>({
      {"mixed_signs", "negative and positive values", mixed_signs},
      {"large_values", "values around 1,000", large_values, true},
      {"edge_outliers", "outliers at the ends and corners", edge_outliers, true},
      {"wide_range", "sizes from 0.001 to 150", wide_range},
      {"ties", "many equal, round values", ties},
      {"negative_values", "only negative values", negative_values},
      {"zeros", "rows of zeros", zeros},
      {"tiny_values", "values around 0.0001", tiny_values, true},
      {"positive_values", "only values well above zero", positive_values},
      {"equal_inputs", "the same values in every input", equal_inputs},
      {"opposite_outliers", "outliers at the ends and corners", opposite_outliers, true},
      {"all_zeros", "only zeros", all_zeros},
      {"huge_positive", "values over 100,000", huge_positive, true},
      {"huge_negative", "values under -100,000", huge_negative, true},
  });
  return kinds;
}

std::vector<ValueKind> value_kinds_in(std::string_view name) {
  const std::span<const ValueKind> all = value_kinds();
  std::vector<ValueKind> found;
  for (const std::string& part : split(name, '+')) {
    if (const ValueKind* kind = find_named(all, part)) found.push_back(*kind);
  }
  return found;
}

}  // namespace decodebench
