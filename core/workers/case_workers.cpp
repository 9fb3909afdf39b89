#include "core/workers/case_workers.hpp"

#include <fmt/core.h>

#include <cstring>

#include "core/answers/buffer_checks.hpp"

namespace decodebench::workers {

using campaign::PlannedVariant;

WorkloadWorker::WorkloadWorker(const campaign::Plan& plan, const campaign::PlannedCase& item,
                               std::size_t slots)
    : plan_(plan),
      case_(item),
      buffers_(BufferLayout(item.problem.inputs, item.problem.outputs,
                            slots + (item.problem.has_own_comparison ? 1 : 0))) {
  start();
}

Seconds WorkloadWorker::usual_timeout() const {
  // The case's own timeout may be far too short for a workload that hashes its weights.
  return std::max<Seconds>(case_.settings.timeout, std::chrono::minutes(10));
}

void WorkloadWorker::start() {
  worker_.emplace(usual_timeout(), Texts{}, &buffers_, plan_.workload.interpreter);
  const Problem now = worker_->call(protocol::Resolve{plan_.workload.library, plan_.workload.name,
                                                      case_.parameters, case_.settings.input});
  if (now.inputs != case_.problem.inputs || now.outputs != case_.problem.outputs ||
      now.notes.identity != case_.problem.notes.identity) {
    throw Failure(Status::error,
                  first_changed_file(case_.files).value_or("a file that the case reads") +
                      " has changed since the run began",
                  Failure::Kind::changed_file);
  }
  worker_->map_buffers();
}

void WorkloadWorker::recover_from(const Failure& failure) {
  worker_->set_timeout(usual_timeout());
  const bool may_be_gone = failure.status == Status::crashed || failure.status == Status::timeout ||
                           failure.status == Status::out_of_memory;
  if (may_be_gone) start();
}

void WorkloadWorker::fill(const std::vector<InputChoice>& inputs) {
  if (inputs == filled_) return;
  filled_.clear();
  try {
    worker_->call(protocol::FillInputs{inputs});
    filled_ = inputs;
  } catch (Failure& failure) {
    if (failure.status == Status::skipped && inputs.front().hard) throw;
    failure.status = Status::error;
    failure.message = "the workload could not make inputs: " + failure.message;
    throw;
  }
}

std::optional<std::string> WorkloadWorker::compare(std::size_t slot, const answers::AnswerView& got,
                                                   const answers::AnswerView& want,
                                                   double tolerance) try {
  for (std::size_t i = 0; i < got.size(); ++i) {
    std::memcpy(buffers_.output(slot, i).data(), got[i].data(), got[i].size());
    std::memcpy(buffers_.output(buffers_.layout().slots() - 1, i).data(), want[i].data(),
                want[i].size());
  }
  const Notes reply = worker_->call(protocol::CompareAnswers{slot, tolerance});
  return reply.remarks.empty() ? std::nullopt : std::optional(reply.remarks.front());
} catch (Failure& failure) {
  failure.status = Status::error;
  failure.message = "the workload could not compare its answer: " + failure.message;
  throw;
}

std::unique_ptr<answers::Reference> WorkloadWorker::open_reference(const Arguments& parameters,
                                                                   const system::FileTrace* trace) {
  // The reference is written to be plain rather than fast, so it gets a longer timeout.
  campaign::Settings settings = case_.settings;
  settings.timeout = std::max<Seconds>(10 * settings.timeout, std::chrono::minutes(10));
  settings.cold_cache = false;
  PlannedVariant variant = plan_.reference_of(case_);
  if (!case_.problem.calls_functions) variant.env["DECODEBENCH_WATCH_FILES"] = "1";
  return std::make_unique<StandaloneVariant>(variant, parameters, settings, *this, trace);
}

protocol::OpenVariant request_to_open(const PlannedVariant& variant, const Arguments& parameters,
                                      const campaign::Settings& settings) {
  Arguments arguments = settings.arguments;
  for (const auto& [name, value] : variant.device.notes.counters) {
    arguments.values["device." + name] = value;
  }
  arguments.values.insert(variant.tuned.begin(), variant.tuned.end());
  return {.library = variant.info.library,
          .workload = variant.info.workload,
          .name = variant.info.name,
          .parameters = parameters,
          .options = variant.options,
          .settings = arguments,
          .cold_cache = settings.cold_cache};
}

std::unique_ptr<Worker> open_variant(const PlannedVariant& variant, const Arguments& parameters,
                                     const campaign::Settings& settings,
                                     const SharedBuffers& buffers, const system::FileTrace* trace) {
  // The case's timeout is for calls, and may be too short to start Python and import PyTorch.
  const Seconds start_timeout = variant.info.interpreter.empty()
                                    ? settings.timeout
                                    : std::max<Seconds>(settings.timeout, std::chrono::minutes(2));
  auto worker = std::make_unique<Worker>(start_timeout, variant.process_env(), &buffers,
                                         variant.info.interpreter, trace);
  worker->call(protocol::OpenDevice{variant.device.choice});
  worker->map_buffers();
  worker->call(request_to_open(variant, parameters, settings));
  worker->set_timeout(settings.timeout);
  return worker;
}

void add_overflow_hint(Failure& fault, Worker& worker) {
  if (fault.kind == Failure::Kind::not_finite &&
      worker.call(protocol::Report{}).notes.precision.starts_with("fp16"))
    fault.message +=
        "; that suggests an overflow, as fp16 ends at 65504: use bf16, which has fp32's range";
}

answers::AnswerView answer_in(const SharedBuffers& buffers, std::size_t slot) {
  answers::AnswerView answer;
  for (std::size_t i = 0; i < buffers.layout().outputs().size(); ++i) {
    answer.push_back(as_string_view(buffers.output(slot, i)));
  }
  return answer;
}

StandaloneVariant::StandaloneVariant(const PlannedVariant& variant, const Arguments& parameters,
                                     const campaign::Settings& settings,
                                     const WorkloadWorker& source, const system::FileTrace* trace)
    : source_(source),
      buffers_(
          BufferLayout(source.buffers().layout().inputs(), source.buffers().layout().outputs(), 1)),
      worker_(open_variant(variant, parameters, settings, buffers_, trace)) {
  for (const Stage stage : {Stage::load, Stage::plan, Stage::prepare}) {
    worker_->call(protocol::RunStage{stage});
  }
}

answers::Answer StandaloneVariant::answer() const {
  return answers::copy_of(answer_in(buffers_, 0));
}

Timing StandaloneVariant::call() {
  answers::prepare_buffers(buffers_, source_.buffers(), 1);
  const Timing timing = worker_->call(protocol::TakeSample{});
  if (std::optional<Failure> fault = answers::check_buffers(buffers_, source_.buffers(), 1)) {
    add_overflow_hint(*fault, *worker_);
    fault->log = worker_->log();
    throw std::move(*fault);
  }
  return timing;
}

answers::Answer StandaloneVariant::compute() {
  call();
  return answer();
}

}  // namespace decodebench::workers
