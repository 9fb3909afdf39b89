// Builds made-up samples and results for tests.
#pragma once

#include <vector>

#include "core/records/run.hpp"

namespace decodebench::test {

/// Makes samples from one list of seconds for each replicate.
inline std::vector<Sample> samples_of(const std::vector<std::vector<double>>& replicates) {
  std::vector<Sample> samples;
  std::int64_t replicate = 0;
  for (const std::vector<double>& times : replicates) {
    std::int64_t round = 0;
    for (const double time : times) {
      samples.push_back(
          {.replicate = replicate, .round = round++, .timing = {.wall = Seconds(time)}});
    }
    ++replicate;
  }
  return samples;
}

/// Makes an `ok` result with one sample in each replicate. The variant "old" is the baseline.
inline ResultRecord result_of(const std::string& variant, const std::vector<double>& times) {
  ResultRecord result;
  result.variant = variant;
  result.baseline = variant == "old";
  result.status = Status::ok;
  result.accuracy = Accuracy{.error = 1e-6, .tolerance = 1e-4, .exact_error = 1e-6};
  std::vector<std::vector<double>> replicates;
  replicates.reserve(times.size());
  for (const double time : times) replicates.push_back({time});
  result.samples = samples_of(replicates);
  return result;
}

/// Returns the optional's value, and throws if it has none.
template <class T>
const T& held(const std::optional<T>& value) {
  if (!value) throw std::runtime_error("a value is missing");
  return *value;
}

}  // namespace decodebench::test
