// The settings that a search may try.
#pragma once

#include <string>
#include <vector>

#include "core/base/value.hpp"

namespace decodebench::tuning {

struct Knob {
  std::string name;
  std::vector<Value> values;

  /// Whether the values are numbers, so that neighbouring ones are taken to be alike.
  [[nodiscard]] bool is_ordered() const {
    return std::holds_alternative<std::int64_t>(values.back()) ||
           std::holds_alternative<double>(values.back());
  }
};

/// A setting, as the index of each knob's value.
using Point = std::vector<std::size_t>;

struct Space {
  [[nodiscard]] Values setting(std::size_t index) const {
    Values all;
    for (std::size_t i = 0; i < knobs.size(); ++i)
      all[knobs[i].name] = knobs[i].values[points[index][i]];
    return all;
  }

  std::vector<Knob> knobs;
  std::vector<Point> points;  ///< the allowed settings, sorted
};

}  // namespace decodebench::tuning
