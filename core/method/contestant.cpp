#include "core/method/contestant.hpp"

#include <algorithm>
#include <cmath>

#include "core/stats/descriptive.hpp"

namespace decodebench::method {
namespace {

void keep_worst(std::optional<Accuracy>& worst, const Accuracy& seen) {
  if (!worst) worst = seen;
  worst->error = std::max(worst->error, seen.error);
  worst->worst_element = std::max(worst->worst_element, seen.worst_element);
  if (seen.exact_error > worst->exact_error) {
    worst->exact_error = seen.exact_error;
    worst->psnr_db = seen.psnr_db;
  }
}

void keep_largest(std::optional<std::int64_t>& worst, std::optional<std::int64_t> seen) {
  if (seen) worst = std::max(worst.value_or(0), *seen);
}

Seconds median_call(const ResultRecord& result) {
  return Seconds(stats::median(stats::seconds_of(result.samples)));
}

}  // namespace

Contestant::Contestant(std::size_t number, ResultRecord& result, const campaign::Settings& settings,
                       Bench& bench, Random& random)
    : variant_(number), result_(result), settings_(settings), bench_(bench), random_(random) {
  if (result.samples.empty()) return;
  calls_ = result.samples.back().calls;
  ring_size_ = static_cast<std::size_t>(result.input_ring.value_or(1));
  if (result.spans.empty() && result.layers.empty()) return;
  reports_ =
      std::max<std::int64_t>(1, std::ranges::count_if(result.samples, [](const Sample& sample) {
                               return sample.round == 0 && !sample.timing.sliced();
                             }));
}

void Contestant::start(std::int64_t replicate, std::size_t group_size, std::size_t check) {
  if (stages_ == nullptr) return start_without_stages(group_size);
  std::erase_if(result_.cold, [&](const ColdTime& cold) { return cold.replicate == replicate; });
  const Seconds began = bench_.spent();
  bench_.start(variant_);
  result_.start_up = bench_.spent() - began;
  for (const Stage stage : {Stage::load, Stage::plan, Stage::prepare}) {
    result_.cold.push_back(
        {replicate, std::string(name_of(stage)), stages_->run_stage(variant_, stage).wall});
  }
  const Seconds earlier_overhead = overhead_;
  const Seconds first = untimed_sample(Stage::run, 1, {SampleInputs::Purpose::check, check});
  result_.cold.push_back({replicate, "first_call", first});
  call_time_ = warm_up(first, warmup_allowance(settings_, group_size));
  // The number of calls in a sample is chosen once, so that all of a variant's samples are alike.
  if (result_.samples.empty()) {
    calls_ = calls_per_sample(settings_, call_time_ + untimed_per_call_);
    set_ring_size(ring_size_for(calls_));
  } else {
    call_time_ = median_call(result_);
    overhead_ = earlier_overhead;
  }

  const Notes notes = stages_->end_warmup(variant_);
  result_.precision = notes.precision;
  result_.used = notes.parameters;
  if (const std::size_t passed = stages_->try_hard_inputs(variant_); passed > 0)
    result_.hard_inputs = static_cast<std::int64_t>(passed);
}

void Contestant::start_without_stages(std::size_t group_size) {
  if (!std::exchange(started_, true)) {
    bench_.start(variant_);
    if (settings_.warmup != 0)
      call_time_ = untimed_sample(Stage::run, settings_.warmup.value_or(1), {});
    // Each run of a command is a new process, which leaves only the machine's caches to warm.
    const Seconds allowance = warmup_allowance(settings_, group_size) / 4;
    if (!settings_.warmup && call_time_ < allowance) call_time_ = warm_up(call_time_, allowance);
    set_ring_size(1);
  }
  if (!result_.samples.empty()) call_time_ = median_call(result_);
}

void Contestant::set_ring_size(std::size_t slots) {
  if (!result_.samples.empty()) return;
  ring_size_ = slots;
  result_.input_ring = static_cast<std::int64_t>(slots);
  calls_ = std::max(calls_, *result_.input_ring);
}

Seconds Contestant::warm_up(Seconds first_call, Seconds allowance) {
  if (settings_.warmup == 0) return first_call;
  const auto warm = [&](std::int64_t calls) {
    return untimed_sample(settings_.stage, calls,
                          {SampleInputs::Purpose::warm_up, random_(), ring_size_for(calls)});
  };
  if (settings_.warmup) return warm(*settings_.warmup);
  const auto level = result_.samples.empty() ? std::nullopt : std::optional(median_call(result_));
  const Seconds began = bench_.spent();
  std::vector<Seconds> times{first_call};
  while (!warmed_up(times, level, bench_.spent() - began, allowance)) {
    const std::int64_t calls = settings_.calls_per_sample
                                   ? 1
                                   : calls_per_sample(settings_, times.back() + untimed_per_call_);
    times.push_back(warm(calls));
  }
  return std::ranges::min(std::span(times).last(times.size() > 2 ? 2 : 1));
}

bool Contestant::is_faster_on_repeats() {
  const auto calls = static_cast<std::int64_t>(ring_size());
  if (settings_.repeat_inputs || settings_.stage != Stage::run || calls_ == calls) return false;
  // A cache may store an answer only after several uses of its input.
  const std::int64_t uses =
      std::min(calls_, std::max(4 * calls, calls_per_sample({.sample_time = settings_.sample_time},
                                                            call_time_ + untimed_per_call_)));
  const auto time_after_uses = [&](bool repeats) {
    const SampleInputs used{SampleInputs::Purpose::warm_up, random_(), ring_size_};
    untimed_sample(Stage::run, uses, used);
    // Rewrite the inputs even if they repeat, so that the CPU's caches are in the same state.
    bench_.set_inputs({SampleInputs::Purpose::warm_up, random_(), ring_size_});
    return untimed_sample(
        Stage::run, calls,
        repeats ? used : SampleInputs{SampleInputs::Purpose::warm_up, random_(), ring_size_});
  };
  const Seconds overhead = overhead_;
  const Seconds deadline = bench_.spent() + settings_.time_budget / 40;
  std::vector<double> gains;
  std::optional<bool> remembers;
  while (!remembers) {
    const Seconds fresh = time_after_uses(false);
    gains.push_back(
        std::log(std::max(fresh, Seconds(1e-9)) / std::max(time_after_uses(true), Seconds(1e-9))));
    remembers = remembers_answers(gains, bench_.spent() > deadline);
  }
  overhead_ = overhead;
  return *remembers;
}

void Contestant::avoid_repeats() {
  if (result_.samples.empty()) calls_ = static_cast<std::int64_t>(ring_size());
}

std::size_t Contestant::ring_size_for(std::int64_t calls) const {
  return stages_ == nullptr ? 1 : std::min(static_cast<std::size_t>(calls), stages_->max_slots());
}

Seconds Contestant::untimed_sample(Stage stage, std::int64_t calls, const SampleInputs& inputs) {
  bench_.set_inputs(inputs);
  return run_sample({stage, calls, inputs.slots}).wall;
}

Timing Contestant::run_sample(const protocol::TakeSample& request) {
  const Seconds began = bench_.spent();
  const SampleResult sampled = bench_.sample(variant_, request);
  overhead_ = std::max(
      bench_.spent() - began - sampled.timing.wall * static_cast<double>(request.calls), Seconds{});
  untimed_per_call_ = sampled.timing.untimed;
  return accept(sampled);
}

Timing Contestant::accept(const SampleResult& sampled) {
  wants_new_process_ = sampled.wants_new_process;
  if (sampled.accuracy) keep_worst(result_.accuracy, *sampled.accuracy);
  if (sampled.thumbnails) result_.thumbnails = sampled.thumbnails;
  if (sampled.fault) throw Failure(*sampled.fault);
  return sampled.timing;
}

void Contestant::take_sample(Sample sample, bool checks_every_call) {
  add_sample(std::move(sample),
             run_sample({settings_.stage, calls_, ring_size_, checks_every_call}));
}

void Contestant::add_sample(Sample sample, Timing timing) {
  sample.calls = calls_;
  sample.timing = std::move(timing);
  result_.samples.push_back(std::move(sample));
}

Timing Contestant::accept_sliced(const SampleResult& sampled) {
  wait_count_.waits += sampled.waits;
  wait_count_.slices += static_cast<std::int64_t>(sampled.timing.metric("slices").value_or(0));
  return accept(sampled);
}

Seconds Contestant::time_whole_call(std::uint64_t seed) {
  return untimed_sample(Stage::run, 1, {SampleInputs::Purpose::warm_up, seed});
}

Seconds Contestant::expected_call_time() const {
  return result_.samples.empty() ? call_time_ : median_call(result_);
}

void Contestant::mark_ok() {
  result_.status = Status::ok;
  result_.message.clear();
}

void Contestant::check_answers(std::size_t check) {
  const Seconds overhead = overhead_;
  bench_.set_inputs({SampleInputs::Purpose::check, check, ring_size_});
  run_sample({settings_.stage, calls_, ring_size_, true});
  overhead_ = overhead;
}

void Contestant::finish() {
  const protocol::Usage usage = bench_.finish(variant_);
  if (stages_ != nullptr) stages_->stop_worker(variant_);
  keep_largest(result_.peak_bytes, usage.peak_bytes);
  keep_largest(result_.working_bytes, usage.working_bytes);
  keep_largest(result_.threads, usage.threads);
  result_.counters = usage.notes.counters;
  result_.remarks = usage.notes.remarks;
  if (usage.notes.spans.empty() && usage.notes.layers.empty()) return;
  const auto reports = static_cast<double>(++reports_);
  for (const auto& [name, seconds] : usage.notes.layers) {
    double& mean = find_or_append(result_.layers, name);
    mean += (seconds - mean) / reports;
  }
  for (const auto& [name, seconds] : usage.notes.spans) {
    result_.spans[name] += (seconds - result_.spans[name]) / reports;
  }
}

void Contestant::record_failure(const Failure& failure) {
  out_ = true;
  // A variant that declines a case after giving samples has failed, rather than skipped it.
  const bool late = failure.status == Status::skipped && !result_.samples.empty();
  result_.status = late ? Status::error : failure.status;
  result_.message = failure.message;
  result_.log = failure.log;
  result_.mismatch = failure.mismatch;
  result_.debug_command = bench_.debug_command(variant_, failure);
}

}  // namespace decodebench::method
