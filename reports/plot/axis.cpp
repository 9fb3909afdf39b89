#include "reports/plot/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace decodebench::reports::plot {
namespace {

Scale make_scale(Quantity quantity, std::vector<double>& values) {
  if (quantity == Quantity::speedup) values.push_back(1);
  if (quantity == Quantity::linear_time) values.push_back(0);
  const bool is_linear = quantity == Quantity::linear_time || quantity == Quantity::number ||
                         quantity == Quantity::count;
  return {is_linear ? Scale::Kind::linear : Scale::Kind::logarithmic, values};
}

/// Labels a tick. It allows more digits than format_time, so that neighbouring ticks differ.
std::string time_label(double seconds) {
  for (const auto& [size, name] : {std::pair{1.0, "s"}, {1e-3, "ms"}, {1e-6, "us"}}) {
    if (seconds >= 0.9999 * size) return fmt::format("{:.5g} {}", seconds / size, name);
  }
  return fmt::format("{:.5g} ns", seconds / 1e-9);
}

}  // namespace

Axis::Axis(Quantity quantity, std::vector<double> values, std::string caption)
    : scale(make_scale(quantity, values)), title(std::move(caption)) {
  constexpr double mebibyte = 0x1p20;
  for (const double tick : scale.ticks(quantity == Quantity::bytes ? mebibyte : 1)) {
    std::string label = fmt::format("{:.6g}", quantity == Quantity::bytes ? tick / mebibyte : tick);
    if (quantity == Quantity::count && (tick < 0 || label.find('.') != std::string::npos)) continue;
    if (quantity == Quantity::time || (quantity == Quantity::linear_time && tick != 0))
      label = time_label(tick);
    if (quantity == Quantity::speedup) label += "x";
    if (quantity == Quantity::bytes) label += " MiB";
    ticks.push_back({scale.position(tick), label});
  }
}

}  // namespace decodebench::reports::plot
