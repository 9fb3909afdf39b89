// From a value to its place along an axis.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace decodebench::reports::plot {

class Scale {
 public:
  enum class Kind : std::uint8_t { linear, logarithmic };

  /// Wide enough for all the values that it can show, with a margin.
  Scale(Kind kind, std::span<const double> values);

  /// From 0 to 1. What lies outside is put at the edge.
  [[nodiscard]] double position(double value) const;
  /// Round values, about five of them. `unit` is what they are round multiples of.
  [[nodiscard]] std::vector<double> ticks(double unit = 1) const;

 private:
  [[nodiscard]] double transform(double value) const;

  Kind kind_;
  double low_ = 0;  // this and the next: warped
  double high_ = 0;
};

}  // namespace decodebench::reports::plot
