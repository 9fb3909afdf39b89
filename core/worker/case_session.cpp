#include "core/worker/case_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/protocol/elements.hpp"
#include "core/worker/hard_inputs.hpp"
#include "core/worker/library.hpp"
#include "core/worker/python_tables.hpp"
#include "core/worker/variation.hpp"

namespace decodebench::worker {
namespace {

RawTensors raw_tensors_of(FileTensors& file) {
  std::vector<std::byte*> addresses;
  addresses.reserve(file.data.size());
  for (std::vector<std::byte>& data : file.data) addresses.push_back(data.data());
  return {file.specs, addresses, {}};
}

void validate_tensor(const TensorSpec& spec) {
  constexpr double max_bytes = 0x1p48;
  double bytes = spec.bits / 8.0;
  for (const std::int64_t length : spec.shape) bytes *= std::max(static_cast<double>(length), 0.0);
  if (bytes < 1 || bytes > max_bytes) {
    throw Failure(Status::error, fmt::format("tensor '{}' would have the impossible shape {}",
                                             spec.name, fmt::join(spec.shape, "x")));
  }
  with_elements(spec, {}, [](const auto& /*element*/) {});  // throws for an unsupported type
}

}  // namespace

CaseSession::CaseSession(Host& host, const protocol::Resolve& request)
    : host_(host),
      workload_(Library(request.library).workload(request.workload)),
      file_(request.input ? read_input_file(*request.input) : FileTensors{}),
      raw_file_(raw_tensors_of(file_)),
      parameters_(std::make_unique<RawArguments>(request.parameters)) {
  const dcb_case c_case = raw_case();
  dcb_problem work{};
  host_.clear_collected();
  host_.call(workload_.resolve, workload_.self, &c_case, &work);
  problem_ = host_.take_collected();
  problem_.work = work;
  problem_.has_own_comparison = extension_of<dcb_comparison>(workload_, DCB_COMPARISON) != nullptr;

  if (problem_.outputs.empty()) throw Failure(Status::error, "the workload declared no output");
  std::ranges::for_each(problem_.inputs, validate_tensor);
  std::ranges::for_each(problem_.outputs, validate_tensor);
  if (request.input) {
    if (workload_.read_inputs == nullptr) {
      for (const TensorSpec& input : problem_.inputs) match_input(file_, input);
    }
    std::vector<std::string> hashes;
    hashes.reserve(file_.data.size());
    for (const std::vector<std::byte>& data : file_.data) hashes.push_back(hash_bytes(data));
    problem_.notes.identity["input"] = hash_parts(hashes);
  }

  Arguments resolved = request.parameters;
  for (const auto& [name, value] : problem_.notes.parameters) resolved.values[name] = value;
  parameters_ = std::make_unique<RawArguments>(resolved);
  problem_.hard_inputs = list_hard_inputs(host_, workload_, raw_case());
  problem_.calls_functions = extension_of<HardCalls>(workload_, HardCalls::id) != nullptr;
}

void CaseSession::fill_inputs(const SharedBuffers& buffers, const protocol::FillInputs& request) {
  const std::vector<RawSlot> slots = raw_slots(buffers.layout(), buffers.all().data(), {});
  const dcb_case c_case = raw_case();
  for (std::size_t slot = 0; slot < request.inputs.size(); ++slot) {
    const dcb_tensors& inputs = slots.at(slot).inputs.get();
    InputChoice choice = request.inputs[slot];
    if (file_.specs.empty()) {
      host_.call(workload_.make_inputs, workload_.self, &c_case, choice.seed, &inputs);
      if (!choice.hard) continue;
    } else {
      copy_from_file(buffers, slot, inputs);
    }
    if (choice.hard) {
      make_hard(inputs, *choice.hard, choice.seed);
      choice.seed +=
          std::bit_cast<std::uint64_t>(choice.noise);  // each amount of noise is a new draw
    }
    for (std::size_t i = 0; i < problem_.inputs.size(); ++i, choice.seed += 1ULL << 32U)
      vary(problem_.inputs[i], buffers.input(slot, i), choice);
  }
}

void CaseSession::make_hard(const dcb_tensors& inputs, const HardChoice& hard, std::uint64_t seed) {
  apply_value_kinds(inputs, hard, seed);
  const dcb_case c_case = raw_case();
  if (const auto make = extension_of<dcb_hard_inputs>(workload_, DCB_HARD_INPUTS)->make)
    host_.call(make, workload_.self, &c_case, hard.kind.c_str(), &inputs);
}

void CaseSession::prepare_hard_call(const SharedBuffers& buffers,
                                    const protocol::PrepareHardCall& request) {
  const std::vector<RawSlot> slots = raw_slots(buffers.layout(), buffers.all().data(), {});
  const HardChoice& hard = request.input.hard.value();
  std::vector<std::string> fixed;
  for (const Domain& domain : hard.domains) {
    if (domain.is_fixed) fixed.push_back(domain.name);
  }
  const auto harden = [](const void* context, const dcb_tensors* arrays) {
    const auto& input = *static_cast<const InputChoice*>(context);
    apply_value_kinds(*arrays, *input.hard, input.seed);
  };
  host_.call(extension_of<HardCalls>(workload_, HardCalls::id)->prepare, hard.kind.c_str(),
             &slots.front().inputs.get(), join(fixed, ",").c_str(), +harden, &request.input,
             request.arguments_file.c_str());
}

void CaseSession::judge_hard_call(const protocol::JudgeHardCall& request) try {
  host_.clear_collected();
  host_.call(extension_of<HardCalls>(workload_, HardCalls::id)->judge, request.answer_file.c_str(),
             request.float_limit, request.integer_limit);
} catch (const Failure& failure) {
  if (!failure.bad_input) throw;
  Failure wrong(Status::wrong, failure.message);
  Texts place = host_.take_collected().notes.identity;
  wrong.mismatch.output = place["output"];
  for (const std::string& coordinate : split(place["index"], ' '))
    wrong.mismatch.index.push_back(std::stoll(coordinate));
  throw std::move(wrong);
}

Notes CaseSession::compare(const SharedBuffers& buffers, const protocol::CompareAnswers& request) {
  const std::vector<RawSlot> slots = raw_slots(buffers.layout(), buffers.all().data(), {});
  const RawSlot& candidate = slots.at(request.slot);
  const dcb_case c_case = raw_case();
  try {
    host_.call(extension_of<dcb_comparison>(workload_, DCB_COMPARISON)->compare, workload_.self,
               &c_case, &candidate.inputs.get(), &candidate.outputs.get(),
               &slots.back().outputs.get(), request.tolerance);
    return {};
  } catch (const Failure& failure) {
    if (!failure.bad_input) throw;
    return {.remarks = {failure.message}};
  }
}

protocol::Tasks CaseSession::split_into_tasks() {
  protocol::Tasks tasks;
  const auto* table = extension_of<dcb_tasks>(workload_, DCB_TASKS);
  if (table == nullptr) return tasks;
  const dcb_case c_case = raw_case();
  const auto add = [](void* context, const dcb_task* task) {
    static_cast<protocol::Tasks*>(context)->all.push_back(
        {task->name, task->workload, task->parameters, task->weight});
  };
  host_.call(table->split, workload_.self, &c_case, +add, &tasks);
  return tasks;
}

void CaseSession::copy_from_file(const SharedBuffers& buffers, std::size_t slot,
                                 const dcb_tensors& inputs) {
  if (workload_.read_inputs != nullptr) {
    const dcb_case c_case = raw_case();
    host_.call(workload_.read_inputs, workload_.self, &c_case, &inputs);
    return;
  }
  for (std::size_t i = 0; i < problem_.inputs.size(); ++i) {
    std::ranges::copy(file_.data[match_input(file_, problem_.inputs[i])],
                      buffers.input(slot, i).begin());
  }
}

}  // namespace decodebench::worker
