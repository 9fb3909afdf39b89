#include "core/workers/worker_bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "core/answers/buffer_checks.hpp"
#include "core/pictures/png.hpp"
#include "core/pictures/thumbnails.hpp"
#include "core/system/conditions.hpp"
#include "core/system/machine.hpp"
#include "core/system/process_state.hpp"
#include "core/workers/sliced_calls.hpp"

namespace decodebench::workers {
namespace {

std::size_t ring_capacity(const campaign::PlannedCase& item) {
  const campaign::Settings& settings = item.settings;
  if (settings.repeat_inputs) return 1;
  if (settings.arguments.given.contains("measure.input_ring")) return settings.input_ring;
  // Large tensors make calls so long that a sample seldom has two.
  constexpr std::size_t ring_bytes = 64U << 20U;
  const std::size_t slot = BufferLayout(item.problem.inputs, item.problem.outputs, 1).bytes();
  return std::clamp<std::size_t>(ring_bytes / slot, 2, settings.input_ring);
}

}  // namespace

ProcessBench::ProcessBench(const campaign::Plan& plan, const campaign::PlannedCase& item,
                           std::function<void()> on_reference)
    : plan_(plan),
      case_(item),
      on_reference_(std::move(on_reference)),
      slots_(ring_capacity(item)),
      watch_(plan, item),
      salt_(std::uint64_t{std::random_device()()} << 32U | std::random_device()()),
      lanes_(plan.variants.size()),
      traces_(plan.variants.size()) {}

Seconds ProcessBench::spent() {
  return steady_now() - began_ - (checking_ ? checking_->references.spent() : Seconds{});
}

template <class Action>
auto ProcessBench::watched(std::size_t variant, const Action& action) {
  try {
    return action();
  } catch (Failure& failure) {
    watch_.explain(planned(variant), failure);
    throw;
  }
}

void ProcessBench::renew() {
  if (!checking_) {
    checking_ = std::make_unique<Checking>(plan_, case_, slots_, [this] {
      home_.reset();
      on_reference_();
    });
    began_ = steady_now();
  }
  checking_->round.abandon();
  for (Lane& lane : lanes_) lane = {};
  // The old pages are held until the new ones are taken, or the same ones would come back.
  auto fresh = std::make_unique<SharedBuffers>(
      BufferLayout(case_.problem.inputs, case_.problem.outputs, slots_));
  fresh->prefault();
  copies_.clear();
  buffers_ = std::move(fresh);
}

std::size_t ProcessBench::check_in(std::size_t slot) const {
  return (fed_.seed + slot) % checking_->references.checks().size();
}

void ProcessBench::feed(const method::Feed& feed) {
  if (!home_) home_.emplace();
  fed_ = feed;
  // All later samples have as many, so later workers need not map the rest.
  if (feed.use == method::Feed::Use::timed) slots_ = feed.slots;
  if (case_.settings.repeat_inputs && feed.use != method::Feed::Use::check)
    fed_ = {method::Feed::Use::check, 0, feed.slots};
  const answers::References& references = checking_->references;
  std::vector<InputChoice> inputs;
  for (std::size_t slot = 0; slot < fed_.slots; ++slot) {
    // A seed has 63 bits, so that `--set seed` can name it.
    const std::uint64_t seed = fed_.use == method::Feed::Use::replay
                                   ? fed_.seed
                                   : ((fed_.seed + slot) ^ salt_) & INT64_MAX;
    inputs.push_back(fed_.use == method::Feed::Use::check
                         ? references.checks()[check_in(slot)]
                         : InputChoice{seed, noise_, !references.input_is_fragile()});
  }
  watched(plan_.baseline, [&] { checking_->source.fill(inputs); });
}

void ProcessBench::start(std::size_t variant) {
  home_.reset();
  traces_[variant] = {};
  if (planned(variant).planning_failure) throw Failure(*planned(variant).planning_failure);
  watched(variant, [&] {
    watch_.require_unchanged(planned(variant));
    lanes_[variant] = {
        open_variant(planned(variant), case_.resolved_parameters(), case_.settings, *buffers_)};
  });
}

Timing ProcessBench::run_stage(std::size_t variant, Stage stage) {
  return watched(variant, [&] { return worker(variant).call(protocol::RunStage{stage}); });
}

Notes ProcessBench::consult(std::size_t variant, bool with_memory) {
  Lane& lane = lanes_[variant];
  Notes notes = lane.worker->call(protocol::Report{.with_memory = with_memory}).notes;
  lane.was_sliced = false;
  lane.standard = checking_->judge.standard_for(planned(variant), notes);
  noise_ = std::max(noise_, checking_->judge.noise_for(*lane.standard));
  return notes;
}

std::string ProcessBench::fault_in_values(std::size_t variant, const SharedBuffers& buffers,
                                          const std::string& fault) {
  std::string wanted;
  try {
    if (!lanes_[variant].standard) consult(variant, false);
    for (std::size_t slot = 0; slot < fed_.slots && wanted.empty(); ++slot) {
      wanted =
          checking_->judge.wanted_text(*lanes_[variant].standard, slot, answer_in(buffers, slot));
      if (traces_[variant].seed) traces_[variant].seed = checking_->source.filled()[slot].seed;
    }
  } catch (const Failure&) {
    wanted.clear();  // the fault stands without it
  }
  return with_cause(fault + wanted, worker(variant));
}

void ProcessBench::judge_checks(std::size_t variant, std::span<const answers::AnswerView> answers,
                                method::Outcome& outcome, std::optional<std::string>& fault) {
  if (!lanes_[variant].standard) consult(variant, false);
  const answers::Standard& standard = *lanes_[variant].standard;
  for (std::size_t slot = 0; slot < answers.size() && !fault; ++slot) {
    const answers::AnswerView& answer = answers[slot];
    const std::size_t which = check_in(slot);
    // The reference may have turned this input down since it was fed.
    if (checking_->source.filled()[slot].noise != checking_->references.checks()[which].noise)
      continue;
    const answers::Judgement judgement = checking_->judge.on_check(standard, slot, answer, which);
    fault = judgement.fault;
    if (slot == 0 || fault) outcome.accuracy = judgement.accuracy;
    const bool shown = fault || (which == 0 && pictured_.insert(variant).second);
    if (shown && pictures::has_pictures(case_.problem)) {
      const answers::CheckAnswers* exact =
          standard.exact != nullptr ? standard.exact : standard.reference;
      outcome.thumbnails = pictures::make_thumbnails(
          case_.problem, answer.front(), exact->at(which).front(), case_.settings.full_pictures);
    }
  }
}

void ProcessBench::trace_sample(std::size_t variant, std::int64_t calls) {
  traces_[variant].calls += calls;
  traces_[variant].seed = fed_.use == method::Feed::Use::check
                              ? std::nullopt
                              : std::optional(checking_->source.filled().front().seed);
}

void ProcessBench::examine(std::size_t variant, const SharedBuffers& buffers, std::size_t slots,
                           method::Outcome& outcome) {
  const Lane& lane = lanes_[variant];
  traces_[variant].call = outcome.timing.wall;
  std::optional<std::string> fault = answers::inspect(buffers, checking_->source.buffers(), slots);
  std::vector<answers::AnswerView> answers;
  answers.reserve(slots);
  for (std::size_t slot = 0; slot < slots; ++slot) answers.push_back(answer_in(buffers, slot));
  if (fault) {
    if (!answers::is_stray_write(*fault) && !answers::is_write_to_input(*fault))
      fault = fault_in_values(variant, buffers, *fault);
  } else if (fed_.use == method::Feed::Use::check) {
    judge_checks(variant, answers, outcome, fault);
  } else if (fed_.use == method::Feed::Use::timed) {
    checking_->round.offer(variant, lane.standard.value(), answers);
  } else if (fed_.use == method::Feed::Use::replay) {
    for (std::size_t slot = 0; slot < answers.size() && !fault; ++slot)
      fault = checking_->judge.on_fresh(lane.standard.value(), slot, answers[slot]);
  }
  if (!fault) return;
  outcome.fault.emplace(Status::wrong, *fault).log = lane.worker->log();
  watch_.explain(planned(variant), *outcome.fault);
}

method::Outcome ProcessBench::sample(std::size_t variant, const protocol::TakeSample& request) {
  Lane& lane = lanes_[variant];
  protocol::TakeSample sent = request;
  if (request.every_call && lane.standard) {
    for (const double limit : lane.standard->limits) sent.limits.push_back(2 * limit);
  }
  trace_sample(variant, request.calls);
  return watched(variant, [&] {
    if (lane.was_sliced) consult(variant, false);
    answers::prime(*buffers_, checking_->source.buffers(), request.slots);
    const Seconds before = steady_now();
    method::Outcome outcome{lane.worker->call(sent)};
    lane.keeps_our_time = outcome.timing.began >= before && outcome.timing.began <= steady_now();
    examine(variant, *buffers_, request.slots, outcome);
    return outcome;
  });
}

std::string ProcessBench::obstacle_to_slicing(std::size_t variant, std::size_t rivals) const {
  if (!pauses_freely(variant) || system::holds_accelerator(lanes_[variant].worker->id()))
    return "drives a device that works on while it is stopped";
  if (!lanes_[variant].keeps_our_time) return "has a clock of its own";
  if (!SharedBuffers::fits_in_memory(buffers_->layout(), rivals))
    return "would need buffers of its own, for which there is no room";
  if (!system::examine_quota("/", system::this_machine().cores).advice.empty())
    return "would be paused when its rivals had used up the CPU quota";
  return "";
}

std::vector<method::Outcome> ProcessBench::sample_in_slices(std::span<const method::Turn> turns) {
  while (copies_.size() + 1 < turns.size()) copies_.emplace_back(*buffers_, copies_.size() + 1);
  const auto buffers_of = [&](std::size_t place) -> const SharedBuffers& {
    return place == 0 ? *buffers_ : copies_[place - 1];
  };
  std::vector<Slicing> slicings;
  for (const auto& [variant, slice] : turns) {
    answers::prime(buffers_of(slicings.size()), checking_->source.buffers(), 1);
    slicings.push_back({&worker(variant), slice});
    trace_sample(variant, 1);
    lanes_[variant].was_sliced = true;
  }
  std::vector<method::Outcome> outcomes = call_in_slices(slicings, energy_, random_);
  for (std::size_t place = 0; place < turns.size(); ++place) {
    const std::size_t variant = turns[place].variant;
    method::Outcome& outcome = outcomes[place];
    try {
      watched(variant, [&] {
        if (outcome.fault) throw Failure(*outcome.fault);
        examine(variant, buffers_of(place), 1, outcome);
      });
    } catch (const Failure& failure) {
      outcome.fault = failure;
    }
  }
  return outcomes;
}

std::map<std::size_t, Failure> ProcessBench::settle() {
  std::map<std::size_t, Failure> failures;
  if (const std::optional<std::size_t> lone = checking_->round.unopposed()) {
    // With no other answer to compare, it answers again, off the clock.
    try {
      const method::Outcome again =
          sample(*lone, {Stage::run, static_cast<std::int64_t>(fed_.slots), fed_.slots});
      if (again.fault) failures[*lone] = *again.fault;
    } catch (const Failure& failure) {
      failures[*lone] = failure;
    }
  }
  for (auto& [variant, fault] : checking_->round.settle()) {
    traces_[variant].seed = checking_->source.filled()[fault.slot].seed;
    if (lanes_[variant].worker && fault.failure.log.empty())
      fault.failure.log = worker(variant).log();
    watch_.explain(planned(variant), fault.failure);
    failures[variant] = fault.failure;
  }
  return failures;
}

Notes ProcessBench::end_warmup(std::size_t variant) {
  home_.reset();
  worker(variant).adopt_escaped_children();
  return watched(variant, [&] { return consult(variant, true); });
}

protocol::Usage ProcessBench::finish(std::size_t variant) {
  protocol::Usage usage = watched(variant, [&] {
    watch_.require_same_inputs();
    protocol::Usage last = worker(variant).call(protocol::Report{.close = true});
    // Once, since the search may have to wait.
    if (!leftovers_.contains(variant))
      leftovers_[variant] = worker(variant).call(protocol::FindLeftovers{}).remarks;
    return last;
  });
  if (lanes_[variant].was_sliced) usage.notes.spans.clear(), usage.notes.layers.clear();
  std::vector<std::string>& remarks = usage.notes.remarks;
  std::ranges::copy(leftovers_[variant], std::back_inserter(remarks));
  std::ranges::copy(planned(variant).remarks, std::back_inserter(remarks));
  if (lanes_[variant].standard && lanes_[variant].standard->exact == nullptr)
    remarks.emplace_back("no PSNR: the reference failed without the approximation");
  if (case_.settings.input && !case_.settings.repeat_inputs &&
      checking_->references.input_is_fragile()) {
    remarks.push_back(
        fmt::format("{}, so a remembered answer could pass",
                    checking_->references.checks().back().noise > 0
                        ? "the reference fails unless the input is varied only slightly"
                        : "the input was not varied"));
  }
  return usage;
}

std::string ProcessBench::debug_command(std::size_t variant, const Failure& failure) const {
  if (!is_failure(failure.status) || planned(variant).planning_failure ||
      failure.subject == changed_file)
    return "";
  return workers::debug_command(plan_, case_, planned(variant), traces_[variant]);
}

}  // namespace decodebench::workers
