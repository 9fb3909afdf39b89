// An estimated length of time, which says how far it can be trusted.
#pragma once

#include <string>

#include "core/base/units.hpp"

namespace decodebench::operations {

struct RoughTime {
  Seconds time{};
  bool is_limit = false;    ///< the work may end much sooner, as when a race's answer is plain
  bool is_guess = false;    ///< no call of this work has been timed yet
  bool is_unknown = false;  ///< there is nothing even to guess from, so `time` means little

  /// The sum is only as trustworthy as its weakest part.
  RoughTime& operator+=(const RoughTime& other) {
    time += other.time;
    is_limit = is_limit || other.is_limit;
    is_guess = is_guess || other.is_guess;
    is_unknown = is_unknown || other.is_unknown;
    return *this;
  }

  /// Returns words such as "about 40 s" or "at most about 3 min".
  [[nodiscard]] std::string text() const {
    if (is_unknown) return "an unknown time";
    const char* measured = is_limit ? "at most about " : "about ";
    const char* guessed = is_limit ? "probably under " : "perhaps ";
    return (is_guess ? guessed : measured) + format_rough_time(time);
  }
};

}  // namespace decodebench::operations
