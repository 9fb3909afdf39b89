#include "core/tuning/progress.hpp"

#include <algorithm>

#include "core/stats/descriptive.hpp"

namespace decodebench::tuning {
namespace {

std::optional<std::size_t> index_of(const Space& space, const Values& setting) {
  Point point;
  for (const Knob& knob : space.knobs) {
    if (!setting.contains(knob.name)) return std::nullopt;
    point.push_back(std::ranges::find(knob.values, setting.at(knob.name)) - knob.values.begin());
  }
  const auto found = std::ranges::lower_bound(space.points, point);
  if (found == space.points.end() || *found != point) return std::nullopt;
  return found - space.points.begin();
}

}  // namespace

TaskProgress::TaskProgress(const Task& task, std::uint64_t seed, bool exhaustive)
    : task_(&task), search_(task.space, seed), exhaustive_(exhaustive) {}

void TaskProgress::add(const Trial& trial) {
  const bool right = trial.status == Status::ok;
  if (!trial.setting.empty()) {
    const std::optional<std::size_t> index = index_of(search_.space(), trial.setting);
    if (!index) return;
    search_.record(*index, right ? std::optional(trial.speedup) : std::nullopt);
  }
  ++trials_;
  failures_ += is_failure(trial.status) ? 1 : 0;
  if (!right) return;
  if (!trial.setting.empty()) tried_.emplace_back(trial.setting, trial.speedup);
  default_times_.push_back(trial.time.count() * trial.speedup);
  best_speedup_ = std::max(best_speedup_, trial.speedup);
}

Values TaskProgress::next_setting() {
  return default_times_.empty() ? Values{} : search_.space().setting(search_.next());
}

bool TaskProgress::is_finished() const {
  return failure_ || (!default_times_.empty() &&
                      (exhaustive_ ? search_.is_exhausted() : search_.is_finished()));
}

std::optional<Seconds> TaskProgress::default_time() const {
  return default_times_.empty() ? std::nullopt
                                : std::optional(Seconds(stats::median(default_times_)));
}

std::optional<Seconds> TaskProgress::best_time() const {
  return default_times_.empty() ? std::nullopt : std::optional(*default_time() / best_speedup_);
}

std::optional<Values> TaskProgress::best_setting() const {
  const std::optional<Search::Best> best = failure_ ? std::nullopt : search_.best();
  if (!best || best->speedup <= 1 + task_->item().settings.threshold_percent / 100)
    return std::nullopt;
  return search_.space().setting(best->index);
}

double TaskProgress::expected_saving() const {
  return task_->weight * best_time().value_or(Seconds{}).count() * search_.expected_gain();
}

TaskProgress* most_promising(std::span<TaskProgress> tasks) {
  TaskProgress* best = nullptr;
  for (TaskProgress& task : tasks) {
    if (task.is_finished()) continue;
    if (!task.default_time()) return &task;
    if (best == nullptr || task.expected_saving() > best->expected_saving()) best = &task;
  }
  return best;
}

}  // namespace decodebench::tuning
