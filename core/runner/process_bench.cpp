#include "core/runner/process_bench.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/pictures/png.hpp"
#include "core/pictures/thumbnails.hpp"
#include "core/runner/inspection.hpp"

namespace decodebench::runner {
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
      lanes_(plan.variants.size()) {}

void ProcessBench::renew() {
  if (!source_) {
    source_ = std::make_unique<InputSource>(plan_, case_, slots_);
    references_ = std::make_unique<References>(plan_, case_, *source_, on_reference_);
    began_ = steady_now();
  }
  for (Lane& lane : lanes_) lane = {};
  // The old pages are held until the new ones are taken, or the same ones would come back.
  auto fresh = std::make_unique<SharedBuffers>(source_->buffers().layout());
  fresh->touch();
  buffers_ = std::move(fresh);
}

void ProcessBench::feed(const Feed& feed) {
  if (!home_) home_.emplace();
  protocol::FillInputs request;
  for (std::size_t slot = 0; slot < feed.slots; ++slot) {
    request.seeds.push_back(case_.settings.repeat_inputs ? check_seeds[0] : feed.seed + slot);
  }
  if (feed.check) request.seeds[feed.check->slot] = check_seeds.at(feed.check->which);
  source_->fill(request);
  check_ = feed.check;
}

void ProcessBench::start(std::size_t variant) {
  home_.reset();
  const campaign::PlannedVariant& planned = plan_.variants_of(case_)[variant];
  if (planned.unloadable) throw Failure(*planned.unloadable);
  // Each replicate loads the library anew, and must not mix two builds in one result.
  std::error_code ignored;
  if (!std::filesystem::exists(planned.info.library, ignored) ||
      hash_file(planned.info.library) != planned.library_hash) {
    throw Failure(Status::error, planned.info.library + " was rebuilt or removed during the run");
  }
  lanes_[variant].worker =
      open_variant(planned, case_.resolved_parameters(), case_.settings, *buffers_);
}

Timing ProcessBench::run_stage(std::size_t variant, Stage stage) {
  return lanes_[variant].worker->call(protocol::RunStage{stage});
}

Outcome ProcessBench::sample(std::size_t variant, const protocol::TakeSample& request) {
  const Lane& lane = lanes_[variant];
  prime(*buffers_, source_->buffers(), request.slots);
  Outcome outcome;
  outcome.timing = lane.worker->call(request);
  std::optional<std::string> fault = inspect(*buffers_, source_->buffers(), request.slots);
  if (!fault && check_) {
    const AnswerView answer = answer_in(*buffers_, check_->slot);
    const Answer& exact = (lane.exact != nullptr ? lane.exact : lane.reference)->at(check_->which);
    const Judgement judgement = judge_answer(
        case_.problem, answer, lane.reference->at(check_->which), exact, lane.tolerance);
    const bool shown = judgement.fault || (check_->which == 0 && pictured_.insert(variant).second);
    if (shown && pictures::has_pictures(case_.problem)) {
      outcome.thumbnails = pictures::make_thumbnails(case_.problem, answer.front(), exact.front());
    }
    outcome.accuracy = judgement.accuracy;
    if (lane.exact == nullptr) outcome.accuracy->exact_error = outcome.accuracy->psnr_db = {};
    fault = judgement.fault;
  }
  if (fault)
    outcome.fault.emplace(Status::wrong, with_cause(*fault, *lane.worker)).log = lane.worker->log();
  return outcome;
}

Notes ProcessBench::end_warmup(std::size_t variant) {
  home_.reset();
  Lane& lane = lanes_[variant];
  Notes notes = lane.worker->call(protocol::Report{}).notes;
  lane.tolerance = references_->tolerance_for(notes.precision);
  const Seconds before = steady_now();
  lane.reference = &references_->following(notes.parameters);
  try {
    lane.exact = plan_.exact_parameters.empty() ? lane.reference : &references_->exact();
  } catch (const Failure&) {
    // A picture may be tiled because it cannot be decoded whole. It can still be checked.
    lane.exact = nullptr;
  }
  began_ += steady_now() - before;
  return notes;
}

protocol::Usage ProcessBench::finish(std::size_t variant) {
  Worker& worker = *lanes_[variant].worker;
  protocol::Usage usage = worker.call(protocol::Report{.close = true});
  // Once, since the search may have to wait.
  if (!leftovers_.contains(variant)) {
    leftovers_[variant] = worker.call(protocol::FindLeftovers{}).remarks;
  }
  std::ranges::copy(leftovers_[variant], std::back_inserter(usage.notes.remarks));
  std::ranges::copy(plan_.variants_of(case_)[variant].remarks,
                    std::back_inserter(usage.notes.remarks));
  usage.log = worker.log();
  if (lanes_[variant].exact == nullptr) {
    usage.notes.remarks.emplace_back("no PSNR: the reference failed without the approximation");
  }
  return usage;
}

}  // namespace decodebench::runner
