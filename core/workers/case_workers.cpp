#include "core/workers/case_workers.hpp"

#include <fmt/core.h>

#include <cstring>

#include "core/answers/buffer_checks.hpp"

namespace decodebench::workers {

using campaign::PlannedVariant;

Failure file_failure(std::string message) {
  Failure failure(Status::error, std::move(message));
  failure.subject = changed_file;
  return failure;
}

WorkloadWorker::WorkloadWorker(const campaign::Plan& plan, const campaign::PlannedCase& item,
                               std::size_t slots)
    : buffers_(BufferLayout(item.problem.inputs, item.problem.outputs,
                            slots + (item.problem.has_own_comparison ? 1 : 0))),
      // The case's own timeout may be far too short for a workload that hashes its weights.
      worker_(std::max<Seconds>(item.settings.timeout, std::chrono::minutes(10)), {}, &buffers_,
              plan.workload.interpreter) {
  const Problem now = worker_.call(protocol::Resolve{plan.workload.library, plan.workload.name,
                                                     item.parameters, item.settings.input});
  if (now.inputs != item.problem.inputs || now.outputs != item.problem.outputs ||
      now.notes.identity != item.problem.notes.identity) {
    throw file_failure(first_changed_file(item.files).value_or("a file that the case reads") +
                       " has changed since the run began");
  }
  worker_.map_buffers();
}

void WorkloadWorker::fill(const std::vector<InputChoice>& inputs) {
  if (inputs == filled_) return;
  filled_.clear();
  try {
    worker_.call(protocol::FillInputs{inputs});
    filled_ = inputs;
  } catch (Failure& failure) {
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
  const Notes reply = worker_.call(protocol::CompareAnswers{slot, tolerance});
  return reply.remarks.empty() ? std::nullopt : std::optional(reply.remarks.front());
} catch (Failure& failure) {
  failure.status = Status::error;
  failure.message = "the workload could not compare its answer: " + failure.message;
  throw;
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
  // Starting an interpreter and importing PyTorch is no call of the variant's.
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

std::string add_overflow_hint(const std::string& fault, Worker& worker) {
  if (fault.find(answers::not_finite) == std::string::npos ||
      !worker.call(protocol::Report{}).notes.precision.starts_with("fp16")) {
    return fault;
  }
  return fault +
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
  if (const auto fault = answers::check_buffers(buffers_, source_.buffers(), 1)) {
    Failure failure(Status::wrong, add_overflow_hint(*fault, *worker_));
    failure.log = worker_->log();
    throw failure;
  }
  return timing;
}

}  // namespace decodebench::workers
