// What the user asks of a search for settings, and how the search reports its progress.
#pragma once

#include <filesystem>
#include <functional>

#include "core/records/run.hpp"

namespace decodebench::tuning {

struct TuningRequest {
  std::vector<std::filesystem::path> search_path;
  std::optional<std::int64_t> trials;
  std::optional<Seconds> time;  ///< the budget for the search and the races together
  Seconds trial_time{};
  std::int64_t memory_limit = 0;  ///< the bytes that idle trial workers may hold together
  bool exhaustive = false;
  bool afresh = false;  ///< whether to forget the stored trials

  /// Called between trials, with a function that returns the run as it stands.
  std::function<void(const std::function<RunRecord()>&)> on_progress;
  /// Called before each race, with the case's name.
  std::function<void(const std::string&)> on_race;
};

}  // namespace decodebench::tuning
