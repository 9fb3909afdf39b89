// The relative L2 error of two arrays in memory, for plugins, tests and the host alike. Checking a
// variant's output needs more (every element type, and the worst element), and uses `difference`.
#pragma once

#include <cmath>
#include <cstddef>

namespace decodebench::tensorfile {

/// Returns |got - want| / |want|, or |got| if `want` is all zeros. The lengths must be equal.
template <class Got, class Want>
double relative_l2(const Got& got, const Want& want) {
  double error_squares = 0;
  double want_squares = 0;
  for (std::size_t i = 0; i < want.size(); ++i) {
    error_squares += std::pow(got[i] - want[i], 2);
    want_squares += std::pow(want[i], 2);
  }
  return std::sqrt(error_squares / (want_squares > 0 ? want_squares : 1));
}

}  // namespace decodebench::tensorfile
