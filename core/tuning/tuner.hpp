// Searches one variant's tasks, races the winners, and stores what holds.
#pragma once

#include <filesystem>
#include <functional>

#include "core/runner/describe.hpp"
#include "core/store/store.hpp"

namespace decodebench::tuning {

struct TuningRequest {
  runner::RunOrigin run;
  std::vector<std::filesystem::path> search_path;
  std::optional<std::int64_t> trials;
  std::optional<Seconds> time;  ///< for the search and the races together
  Seconds trial_time{};
  bool exhaustive = false;
  bool afresh = false;  ///< forgets the stored trials

  /// Between trials, with a function that gives the run as it stands.
  std::function<void(const std::function<RunRecord()>&)> on_progress;
  std::function<void(const std::string&)> on_race;
};

/// Returns the id of the run whose cases are the tasks. Its remarks say what was stored. Trials are
/// saved as they come, so an interrupt loses none.
std::int64_t tune(const campaign::Plan& plan, std::size_t variant, const TuningRequest& request,
                  store::Store& store);

}  // namespace decodebench::tuning
