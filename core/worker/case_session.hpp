// Calls a workload for one case: resolves it, makes its inputs, and compares its answers.
#pragma once

#include <memory>

#include "core/worker/host.hpp"
#include "core/worker/input_file.hpp"
#include "core/worker/marshal.hpp"

namespace decodebench::worker {

class CaseSession {
 public:
  CaseSession(Host& host, const protocol::Resolve& request);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  void fill_inputs(const SharedBuffers& buffers, const protocol::FillInputs& request);
  /// Runs the workload's own comparison. A mismatch is returned as the only remark.
  Notes compare(const SharedBuffers& buffers, const protocol::CompareAnswers& request);
  void prepare_hard_call(const SharedBuffers& buffers, const protocol::PrepareHardCall& request);
  void judge_hard_call(const protocol::JudgeHardCall& request);
  protocol::Tasks split_into_tasks();

 private:
  [[nodiscard]] dcb_case raw_case() const { return {parameters_->get(), raw_file_.get()}; }
  void make_hard(const dcb_tensors& inputs, const HardChoice& hard, std::uint64_t seed);
  void copy_from_file(const SharedBuffers& buffers, std::size_t slot, const dcb_tensors& inputs);

  Host& host_;
  const dcb_workload& workload_;
  FileTensors file_;
  RawTensors raw_file_;
  std::unique_ptr<RawArguments> parameters_;
  Problem problem_;
};

}  // namespace decodebench::worker
