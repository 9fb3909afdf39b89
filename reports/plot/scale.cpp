#include "reports/plot/scale.hpp"

#include <algorithm>
#include <cmath>

namespace decodebench::reports::plot {
namespace {

std::vector<double> linear_ticks(double low, double high) {
  const double rough_step = (high - low) / 5.5;
  double step = std::pow(10, std::floor(std::log10(rough_step)));
  step *= rough_step > 5 * step ? 10 : rough_step > 2 * step ? 5 : rough_step > step ? 2 : 1;
  std::vector<double> ticks;
  const double first = std::ceil(low / step);
  for (int i = 0; i < 10 && (first + i) * step <= high; ++i)
    ticks.push_back((first + i) * step + 0.0);
  return ticks;
}

}  // namespace

Scale::Scale(Kind kind, std::span<const double> values) : kind_(kind) {
  bool has_value = false;
  for (const double value : values) {
    const double transformed = transform(value);
    if (!(std::abs(transformed) < 1e300)) continue;
    low_ = has_value ? std::min(low_, transformed) : transformed;
    high_ = has_value ? std::max(high_, transformed) : transformed;
    has_value = true;
  }
  const double min_margin =
      kind == Kind::logarithmic ? 0.004 : std::max(std::abs(high_) * 0.004, 1e-15);
  const double margin = std::max(0.05 * (high_ - low_), min_margin);
  low_ -= margin;
  high_ += margin;
}

double Scale::transform(double value) const {
  return kind_ == Kind::logarithmic ? std::log10(value) : value;
}

double Scale::position(double value) const {
  const double fraction = (transform(value) - low_) / (high_ - low_);
  return fraction > 0 ? std::min(fraction, 1.0) : 0;
}

std::vector<double> Scale::ticks(double unit) const {
  std::vector<double> ticks;
  const double decades = high_ - low_;
  if (kind_ == Kind::linear) {
    ticks = linear_ticks(low_ / unit, high_ / unit);
  } else if (decades < 0.7) {
    ticks = linear_ticks(std::pow(10, low_) / unit, std::pow(10, high_) / unit);
  } else {
    const int stride = 1 + static_cast<int>(decades / 6);
    const int first = static_cast<int>(std::floor((low_ - std::log10(unit)) / stride)) * stride;
    for (int power = first; power <= first + decades + stride; power += stride) {
      for (const double mantissa : decades < 1.3   ? std::vector{1.0, 2.0, 5.0}
                                   : decades < 2.4 ? std::vector{1.0, 3.0}
                                                   : std::vector{1.0}) {
        const double tick = mantissa * std::pow(10, power);
        const double transformed = transform(tick * unit);
        if (transformed >= low_ && transformed <= high_) ticks.push_back(tick);
      }
    }
  }
  for (double& tick : ticks) tick *= unit;
  return ticks;
}

}  // namespace decodebench::reports::plot
