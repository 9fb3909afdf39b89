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

using Purpose = method::SampleInputs::Purpose;

/// Returns the most inputs that a sample of this case may rotate through.
std::size_t ring_capacity(const campaign::PlannedCase& item) {
  const campaign::Settings& settings = item.settings;
  if (settings.repeat_inputs) return 1;
  if (settings.arguments.given.contains("measure.input_ring")) return settings.input_ring;
  // Cap the ring's memory. Large tensors make long calls, so their samples need few inputs.
  constexpr std::size_t ring_bytes = 64U << 20U;
  const std::size_t slot = BufferLayout(item.problem.inputs, item.problem.outputs, 1).bytes();
  return std::clamp<std::size_t>(ring_bytes / slot, 2, settings.input_ring);
}

}  // namespace

WorkerBench::WorkerBench(const campaign::Plan& plan, const campaign::PlannedCase& item,
                         std::function<void()> on_reference)
    : plan_(plan),
      case_(item),
      on_reference_(std::move(on_reference)),
      slots_(ring_capacity(item)),
      watch_(plan, item),
      salt_(std::uint64_t{std::random_device()()} << 32U | std::random_device()()),
      states_(plan.variants.size()),
      histories_(plan.variants.size()) {}

Seconds WorkerBench::spent() {
  const Seconds on_checks =
      checker_ ? checker_->references.spent() + checker_->hard_inputs.spent() : Seconds{};
  return steady_now() - began_ - on_checks;
}

template <class Action>
auto WorkerBench::watched(std::size_t variant, const Action& action) {
  try {
    return action();
  } catch (Failure& failure) {
    watch_.explain(planned(variant), failure);
    throw;
  }
}

void WorkerBench::begin_replicate() {
  if (!checker_) {
    checker_ = std::make_unique<Checker>(plan_, case_, slots_, [this] {
      pinned_core_.reset();
      on_reference_();
    });
    began_ = steady_now();
  }
  checker_->round.discard_round();
  for (VariantState& state : states_) state = {};
  // Allocate the new buffers before freeing the old, so that they get other physical pages.
  auto fresh = std::make_unique<SharedBuffers>(
      BufferLayout(case_.problem.inputs, case_.problem.outputs, slots_));
  fresh->prefault();
  copies_.clear();
  buffers_ = std::move(fresh);
}

std::size_t WorkerBench::check_in(std::size_t slot) const {
  return (inputs_.seed + slot) % checker_->references.checks().size();
}

void WorkerBench::set_inputs(const method::SampleInputs& inputs) {
  if (!pinned_core_) pinned_core_.emplace();
  inputs_ = inputs;
  // Every later sample uses this many slots, so later workers need not map the rest.
  if (inputs.purpose == Purpose::timed) slots_ = inputs.slots;
  if (case_.settings.repeat_inputs && inputs.purpose != Purpose::check)
    inputs_ = {Purpose::check, 0, inputs.slots};
  const answers::References& references = checker_->references;
  std::vector<InputChoice> choices;
  for (std::size_t slot = 0; slot < inputs_.slots; ++slot) {
    // A seed has 63 bits, so that `--set seed` can name it.
    const std::uint64_t seed = inputs_.purpose == Purpose::replay
                                   ? inputs_.seed
                                   : ((inputs_.seed + slot) ^ salt_) & INT64_MAX;
    choices.push_back(inputs_.purpose == Purpose::check
                          ? references.checks()[check_in(slot)]
                          : InputChoice{seed, noise_, !references.limits_input_noise()});
  }
  watched(plan_.baseline, [&] { checker_->source.fill(choices); });
}

void WorkerBench::start(std::size_t variant) {
  pinned_core_.reset();
  histories_[variant] = {};
  if (planned(variant).planning_failure) throw Failure(*planned(variant).planning_failure);
  watched(variant, [&] {
    watch_.require_unchanged(planned(variant));
    states_[variant] = {
        open_variant(planned(variant), case_.resolved_parameters(), case_.settings, *buffers_)};
  });
}

Timing WorkerBench::run_stage(std::size_t variant, Stage stage) {
  return watched(variant, [&] { return worker(variant).call(protocol::RunStage{stage}); });
}

Notes WorkerBench::update_criteria(std::size_t variant, bool with_memory) {
  VariantState& state = states_[variant];
  Notes notes = state.worker->call(protocol::Report{.with_memory = with_memory}).notes;
  state.was_sliced = false;
  state.notes = notes;
  state.criteria = checker_->judge.criteria_for(planned(variant), notes);
  noise_ = std::max(noise_, checker_->judge.noise_for(*state.criteria));
  return notes;
}

void WorkerBench::explain_bad_value(std::size_t variant, const SharedBuffers& buffers,
                                    Failure& fault) {
  std::string wanted;
  try {
    if (!states_[variant].criteria) update_criteria(variant, false);
    for (std::size_t slot = 0; slot < inputs_.slots && wanted.empty(); ++slot) {
      wanted = checker_->judge.describe_not_finite(*states_[variant].criteria, slot,
                                                   answer_in(buffers, slot));
      if (histories_[variant].seed) histories_[variant].seed = checker_->source.filled()[slot].seed;
    }
  } catch (const Failure&) {
    wanted.clear();  // the message is still true without the wanted value
  }
  fault.message += wanted;
  add_overflow_hint(fault, worker(variant));
}

void WorkerBench::judge_checks(std::size_t variant, std::span<const answers::AnswerView> answers,
                               method::SampleResult& sampled) {
  std::optional<Failure>& fault = sampled.fault;
  if (!states_[variant].criteria) update_criteria(variant, false);
  const answers::Criteria& criteria = *states_[variant].criteria;
  for (std::size_t slot = 0; slot < answers.size() && !fault; ++slot) {
    const answers::AnswerView& answer = answers[slot];
    const std::size_t check = check_in(slot);
    // The reference may have rejected this input by now, and moved to one with less noise.
    if (checker_->source.filled()[slot].noise != checker_->references.checks()[check].noise)
      continue;
    const answers::Judgement judgement =
        checker_->judge.judge_check_input(criteria, slot, answer, check);
    fault = judgement.failure();
    if (slot == 0 || fault) sampled.accuracy = judgement.accuracy;
    const bool shown = fault || (check == 0 && with_thumbnails_.insert(variant).second);
    if (shown && pictures::has_pictures(case_.problem)) {
      const answers::CheckAnswers* exact =
          criteria.exact != nullptr ? criteria.exact : criteria.reference;
      sampled.thumbnails = pictures::make_thumbnails(
          case_.problem, answer.front(), exact->at(check).front(), case_.settings.full_pictures);
    }
  }
}

void WorkerBench::record_history(std::size_t variant, std::int64_t calls) {
  histories_[variant].calls += calls;
  histories_[variant].seed = inputs_.purpose == Purpose::check
                                 ? std::nullopt
                                 : std::optional(checker_->source.filled().front().seed);
}

void WorkerBench::check_sample(std::size_t variant, const SharedBuffers& buffers, std::size_t slots,
                               method::SampleResult& sampled) {
  const VariantState& state = states_[variant];
  histories_[variant].call = sampled.timing.wall;
  std::optional<Failure>& fault = sampled.fault =
      answers::check_buffers(buffers, checker_->source.buffers(), slots);
  std::vector<answers::AnswerView> answers;
  answers.reserve(slots);
  for (std::size_t slot = 0; slot < slots; ++slot) answers.push_back(answer_in(buffers, slot));
  if (fault) {
    if (fault->kind != Failure::Kind::out_of_bounds_write &&
        fault->kind != Failure::Kind::input_modified)
      explain_bad_value(variant, buffers, *fault);
  } else if (inputs_.purpose == Purpose::check) {
    judge_checks(variant, answers, sampled);
  } else if (inputs_.purpose == Purpose::timed) {
    checker_->round.add(variant, state.criteria.value(), answers);
  } else if (inputs_.purpose == Purpose::replay) {
    for (std::size_t slot = 0; slot < answers.size() && !fault; ++slot)
      fault = checker_->judge.judge_fresh_input(state.criteria.value(), slot, answers[slot]);
  }
  if (!fault) return;
  fault->log = state.worker->log();
  watch_.explain(planned(variant), *fault);
}

method::SampleResult WorkerBench::sample(std::size_t variant, const protocol::TakeSample& request) {
  VariantState& state = states_[variant];
  protocol::TakeSample sent = request;
  if (request.every_call && state.criteria) {
    for (const double limit : state.criteria->limits) sent.limits.push_back(2 * limit);
  }
  record_history(variant, request.calls);
  return watched(variant, [&] {
    if (state.was_sliced) update_criteria(variant, false);
    answers::prepare_buffers(*buffers_, checker_->source.buffers(), request.slots);
    const Seconds before = steady_now();
    method::SampleResult sampled{state.worker->call(sent)};
    state.uses_host_clock = sampled.timing.began >= before && sampled.timing.began <= steady_now();
    check_sample(variant, *buffers_, request.slots, sampled);
    return sampled;
  });
}

std::string WorkerBench::obstacle_to_slicing(std::size_t variant, std::size_t group_size) const {
  if (!can_pause_clock(variant) || system::holds_accelerator(states_[variant].worker->id()))
    return "drives a device that works on while it is stopped";
  if (!states_[variant].uses_host_clock) return "has a clock of its own";
  if (!SharedBuffers::fits_in_memory(buffers_->layout(), group_size))
    return "would need buffers of its own, for which there is no room";
  if (!system::check_quota("/", system::this_machine().cores).advice.empty())
    return "would be paused when its rivals had used up the CPU quota";
  return "";
}

std::vector<method::SampleResult> WorkerBench::sample_in_slices(
    std::span<const method::Turn> turns) {
  while (copies_.size() + 1 < turns.size()) copies_.emplace_back(*buffers_, copies_.size() + 1);
  const auto buffers_of = [&](std::size_t copy) -> const SharedBuffers& {
    return copy == 0 ? *buffers_ : copies_[copy - 1];
  };
  std::vector<WorkerTurn> worker_turns;
  for (const auto& [variant, slice] : turns) {
    answers::prepare_buffers(buffers_of(worker_turns.size()), checker_->source.buffers(), 1);
    worker_turns.push_back({&worker(variant), slice});
    record_history(variant, 1);
    states_[variant].was_sliced = true;
  }
  std::vector<method::SampleResult> results = call_in_slices(worker_turns, energy_, random_);
  for (std::size_t copy = 0; copy < turns.size(); ++copy) {
    const std::size_t variant = turns[copy].variant;
    method::SampleResult& sampled = results[copy];
    try {
      watched(variant, [&] {
        if (sampled.fault) throw Failure(*sampled.fault);
        check_sample(variant, buffers_of(copy), 1, sampled);
      });
    } catch (const Failure& failure) {
      sampled.fault = failure;
    }
  }
  return results;
}

std::map<std::size_t, Failure> WorkerBench::end_round() {
  std::map<std::size_t, Failure> failures;
  if (const std::optional<std::size_t> lone = checker_->round.sole_variant()) {
    // A lone variant's answer is compared with a second, untimed one of its own.
    try {
      const method::SampleResult again =
          sample(*lone, {Stage::run, static_cast<std::int64_t>(inputs_.slots), inputs_.slots});
      if (again.fault) failures[*lone] = *again.fault;
    } catch (const Failure& failure) {
      failures[*lone] = failure;
    }
  }
  for (auto& [variant, fault] : checker_->round.end_round()) {
    histories_[variant].seed = checker_->source.filled()[fault.slot].seed;
    if (states_[variant].worker && fault.failure.log.empty())
      fault.failure.log = worker(variant).log();
    watch_.explain(planned(variant), fault.failure);
    failures[variant] = fault.failure;
  }
  return failures;
}

Notes WorkerBench::end_warmup(std::size_t variant) {
  pinned_core_.reset();
  worker(variant).adopt_escaped_children();
  return watched(variant, [&] { return update_criteria(variant, true); });
}

const HardInputReport& WorkerBench::hard_input_report(std::size_t variant) {
  if (!hard_reports_.contains(variant)) {
    pinned_core_.reset();
    hard_reports_[variant] = watched(variant, [&] {
      return checker_->hard_inputs.try_variant(planned(variant), states_[variant].notes);
    });
  }
  return hard_reports_.at(variant);
}

protocol::Usage WorkerBench::finish(std::size_t variant) {
  protocol::Usage usage = watched(variant, [&] {
    watch_.require_same_inputs();
    protocol::Usage last = worker(variant).call(protocol::Report{.close = true});
    // The search for leftovers may have to wait, so it runs only once for each variant.
    if (!leftovers_.contains(variant))
      leftovers_[variant] = worker(variant).call(protocol::FindLeftovers{}).remarks;
    return last;
  });
  if (states_[variant].was_sliced) usage.notes.spans.clear(), usage.notes.layers.clear();
  std::vector<std::string>& remarks = usage.notes.remarks;
  std::ranges::copy(leftovers_[variant], std::back_inserter(remarks));
  std::ranges::copy(planned(variant).remarks, std::back_inserter(remarks));
  if (hard_reports_.contains(variant))
    std::ranges::copy(hard_reports_.at(variant).remarks, std::back_inserter(remarks));
  if (states_[variant].criteria && states_[variant].criteria->exact == nullptr)
    remarks.emplace_back("no PSNR: the reference failed without the approximation");
  if (case_.settings.input && !case_.settings.repeat_inputs &&
      checker_->references.limits_input_noise()) {
    remarks.push_back(
        fmt::format("{}, so a remembered answer could pass",
                    checker_->references.checks().back().noise > 0
                        ? "the reference fails unless the input is varied only slightly"
                        : "the input was not varied"));
  }
  return usage;
}

std::string WorkerBench::debug_command(std::size_t variant, const Failure& failure) const {
  if (!is_failure(failure.status) || planned(variant).planning_failure ||
      failure.kind == Failure::Kind::changed_file)
    return "";
  const std::string& kind = failure.mismatch.input_kind;
  return workers::debug_command(
      plan_, case_, planned(variant),
      kind.empty() ? histories_[variant] : CallHistory{.hard_input = kind});
}

}  // namespace decodebench::workers
