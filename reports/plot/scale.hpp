// Maps values to positions along an axis.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace decodebench::reports::plot {

class Scale {
 public:
  enum class Kind : std::uint8_t { linear, logarithmic };

  /// Covers `values` with a margin. It ignores any that it cannot show, such as NaN.
  Scale(Kind kind, std::span<const double> values);

  /// Returns a position from 0 to 1. A value outside the scale is clamped to its edge.
  [[nodiscard]] double position(double value) const;
  /// Returns about five tick values, which are round numbers when divided by `unit`.
  [[nodiscard]] std::vector<double> ticks(double unit = 1) const;

 private:
  [[nodiscard]] double transform(double value) const;

  Kind kind_;
  double low_ = 0;  // both ends are stored after `transform`
  double high_ = 0;
};

}  // namespace decodebench::reports::plot
