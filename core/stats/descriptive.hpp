// Plain statistics of a list of numbers, which must not be empty.
#pragma once

#include <span>
#include <vector>

#include "core/records/result.hpp"

namespace decodebench::stats {

double mean(std::span<const double> values);
/// The sample standard deviation; 0 for one value.
double deviation(std::span<const double> values);
/// Interpolates linearly between the two nearest values, as NumPy does by default.
double quantile(std::span<const double> values, double fraction);
inline double median(std::span<const double> values) { return quantile(values, 0.5); }

/// The wall time of one call in each sample.
std::vector<double> seconds_of(std::span<const Sample> samples);

/// From its samples, or else as reported. None unless the result is `ok`.
std::optional<Times> times_of(const ResultRecord& result);

}  // namespace decodebench::stats
