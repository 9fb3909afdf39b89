// Accounts for a tuning's own time, by activity.
#pragma once

#include <array>

#include "core/records/run.hpp"

namespace decodebench::tuning {

enum class Activity : std::uint8_t {
  trials,
  races,
  building,
  checking,
  inputs,
  references,
  searching,
  planning
};

class TimeProfile {
 public:
  /// Attributes its lifetime to an activity, less any time attributed to others meanwhile.
  class Scope {
   public:
    Scope(TimeProfile& profile, Activity activity)
        : profile_(profile), activity_(activity), unattributed_(profile.unattributed()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { profile_.add(activity_, profile_.unattributed() - unattributed_); }

   private:
    TimeProfile& profile_;
    Activity activity_;
    Seconds unattributed_;
  };

  void add(Activity activity, Seconds time) {
    totals_.at(static_cast<std::size_t>(activity)) += time;
  }
  [[nodiscard]] Seconds length() const { return steady_now() - began_; }
  /// Returns each activity's time, the largest first. They add up to `length`.
  [[nodiscard]] std::vector<Tuning::Cost> costs() const;

 private:
  [[nodiscard]] Seconds unattributed() const;

  Seconds began_ = steady_now();
  std::array<Seconds, 8> totals_{};
};

}  // namespace decodebench::tuning
