#include "core/tuning/trial_bench.hpp"

#include <algorithm>
#include <cmath>

#include "core/answers/buffer_checks.hpp"
#include "core/stats/descriptive.hpp"
#include "core/tuning/subjects.hpp"

namespace decodebench::tuning {

// A trial is not an ordinary race. A race starts new workers and computes two reference answers,
// and a search makes hundreds of trials in one worker.
TrialBench::TrialBench(const Task& task, TimeProfile& profile)
    : task_(task),
      profile_(profile),
      source_(task.plan, task.item(), 1),
      references_(task.plan, task.item(), source_, [] {}),
      judge_(task.plan, task.item(), source_, references_),
      buffers_(source_.buffers().layout()) {
  source_.fill({references_.checks().front()});
  buffers_.prefault();
}

void TrialBench::stop_workers() {
  const TimeProfile::Scope scope(profile_, Activity::building);
  default_.reset();
  candidate_.reset();
}

std::size_t TrialBench::bytes() const {
  // There are three sets of tensors: the workload's, the variants', and the reference answers.
  return 3 * buffers_.layout().bytes() +
         (default_ ? 2 * static_cast<std::size_t>(worker_bytes_) : 0);
}

Seconds TrialBench::sample(workers::Worker& worker, std::int64_t calls) {
  const Seconds call =
      worker.call(protocol::TakeSample{task_.item().settings.stage, calls, 1}).wall;
  profile_.add(Activity::trials, call * static_cast<double>(calls));
  return std::max(call, Seconds(1e-9));
}

void TrialBench::check(workers::Worker& worker) {
  if (auto fault = answers::check_buffers(buffers_, source_.buffers(), 1)) throw std::move(*fault);
  const protocol::Usage usage = worker.call(protocol::Report{});
  worker_bytes_ = std::max(worker_bytes_, usage.peak_bytes.value_or(0));
  const answers::Answer& want = [&]() -> const answers::Answer& {
    const TimeProfile::Scope scope(profile_, Activity::references);
    return references_.first_for_parameters(usage.notes.parameters);
  }();
  const answers::Criteria criteria{
      .tolerance = judge_.tolerance_for(task_.plan.variants.front(), usage.notes)};
  if (const auto fault =
          judge_.judge(criteria, 0, workers::answer_in(buffers_, 0), want, want).fault)
    throw Failure(Status::wrong, *fault);
}

void TrialBench::start(std::unique_ptr<workers::Worker>& worker,
                       const campaign::PlannedVariant& variant, Seconds timeout) {
  const campaign::PlannedCase& item = task_.item();
  {
    const TimeProfile::Scope scope(profile_, Activity::building);
    if (worker) {
      worker->call(protocol::CloseVariant{});
      worker->call(workers::request_to_open(variant, item.resolved_parameters(), item.settings));
    } else {
      worker = workers::open_variant(variant, item.resolved_parameters(), item.settings, buffers_);
    }
    worker->set_timeout(timeout);
    for (const Stage stage : {Stage::load, Stage::plan, Stage::prepare})
      worker->call(protocol::RunStage{stage});
  }
  const TimeProfile::Scope scope(profile_, Activity::checking);
  answers::prepare_buffers(buffers_, source_.buffers(), 1);
  sample(*worker, 1);
  check(*worker);
}

Trial TrialBench::measure(const Values& setting, Seconds length, bool& on_default) {
  method::RoundOrder order(2);
  // An even number of rounds lets each side go first equally often.
  const int rounds = 2 * static_cast<int>(std::clamp(length / default_call_ / 4, 1.0, 4.0));
  const auto calls =
      static_cast<std::int64_t>(std::clamp(length / (2 * rounds) / default_call_, 1.0, 1e6));
  std::vector<double> times;
  std::vector<double> speedups;
  for (int round = 0; round < rounds; ++round) {
    std::array<Seconds, 2> taken;
    for (const std::size_t side : order.next(random_)) {
      on_default = side == 0 || setting.empty();
      taken.at(side) = sample(on_default ? *default_ : *candidate_, calls);
    }
    times.push_back(taken[1].count());
    speedups.push_back(taken[0] / taken[1]);
    default_call_ = std::min(default_call_, taken[0]);
  }
  return {.setting = setting,
          .time = Seconds(stats::median(times)),
          .speedup = setting.empty() ? 1 : stats::median(speedups)};
}

Trial TrialBench::run(const Values& setting, Seconds length, double best_speedup) {
  const campaign::PlannedVariant& plain = task_.plan.variants.front();
  const Seconds limit = task_.item().settings.timeout;
  if (!default_) {
    const Seconds began = steady_now();
    start(default_, plain, limit);
    default_start_ = steady_now() - began;
    default_call_ = sample(*default_, 1);
  }
  bool on_default = false;
  try {
    // A candidate this much slower than the default has lost, so it gets a short timeout.
    if (!setting.empty())
      start(candidate_, with_winner(plain, {setting}),
            std::min(limit, 20 * default_start_ + Seconds(5)));
    Trial first = measure(setting, length, on_default);
    if (first.speedup <= best_speedup) return first;
    const Trial second = measure(setting, length, on_default);
    return second.speedup < first.speedup ? second : first;
  } catch (const Failure& failure) {
    if (on_default) throw;
    candidate_.reset();
    return {setting, failure.status, failure.message};
  }
}

}  // namespace decodebench::tuning
