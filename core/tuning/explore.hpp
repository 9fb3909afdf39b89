// Runs the search. It gives trials to the tasks with the most to gain, until the budget is spent.
#pragma once

#include "core/store/store.hpp"
#include "core/tuning/progress.hpp"
#include "core/tuning/request.hpp"
#include "core/tuning/time_profile.hpp"

namespace decodebench::tuning {

/// Continues from the stored trials, and calls `on_trial` after each new one. Returns the tasks'
/// best weighted time after each trial.
std::vector<Tuning::Step> explore(std::span<TaskProgress> tasks, const TuningRequest& request,
                                  store::Store& store, TimeProfile& profile,
                                  const std::function<bool()>& is_out_of_time,
                                  const std::function<void()>& on_trial);

}  // namespace decodebench::tuning
