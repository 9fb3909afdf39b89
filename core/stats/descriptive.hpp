// Descriptive statistics of a list of numbers. The list must not be empty.
#pragma once

#include <span>
#include <vector>

#include "core/records/result.hpp"

namespace decodebench::stats {

double mean(std::span<const double> values);
/// Returns the sample standard deviation, which is 0 for a single value.
double deviation(std::span<const double> values);
/// Interpolates linearly between the two nearest values, as NumPy does by default.
double quantile(std::span<const double> values, double fraction);
inline double median(std::span<const double> values) { return quantile(values, 0.5); }

/// Returns each sample's wall time per call.
std::vector<double> seconds_of(std::span<const Sample> samples);

/// Summarises a result's samples, or returns the reported times if it has no samples. Returns
/// nullopt unless the result is `ok`.
std::optional<Times> times_of(const ResultRecord& result);

}  // namespace decodebench::stats
