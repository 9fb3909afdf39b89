// The workers of one case: the one that makes inputs, and those that run a variant.
#pragma once

#include <memory>

#include "core/answers/accuracy.hpp"
#include "core/campaign/plan.hpp"
#include "core/workers/worker.hpp"

namespace decodebench::workers {

/// The subject of a Failure that is no plugin's fault.
inline constexpr const char* changed_file = "a changed file";
Failure file_failure(std::string message);

/// Has the workload make inputs, in memory that no variant can reach, and compare answers.
class WorkloadWorker {
 public:
  WorkloadWorker(const campaign::Plan& plan, const campaign::PlannedCase& item, std::size_t slots);

  /// One for each slot, from the first.
  void fill(const std::vector<InputChoice>& inputs);
  [[nodiscard]] const std::vector<InputChoice>& filled() const { return filled_; }
  [[nodiscard]] const SharedBuffers& buffers() const { return buffers_; }
  /// For a workload with its own comparison: what is wrong with `got`, for this slot's inputs.
  std::optional<std::string> compare(std::size_t slot, const answers::AnswerView& got,
                                     const answers::AnswerView& want, double tolerance);

 private:
  SharedBuffers buffers_;
  Worker worker_;
  std::vector<InputChoice> filled_;
};

protocol::OpenVariant request_to_open(const campaign::PlannedVariant& variant,
                                      const Arguments& parameters,
                                      const campaign::Settings& settings);

/// A worker in which the variant is open, and has run no stage.
std::unique_ptr<Worker> open_variant(const campaign::PlannedVariant& variant,
                                     const Arguments& parameters,
                                     const campaign::Settings& settings,
                                     const SharedBuffers& buffers,
                                     const system::FileTrace* trace = nullptr);

/// What `inspect` found, and the likely cause where the variant's precision suggests one.
std::string add_overflow_hint(const std::string& fault, Worker& worker);

/// Valid until the next sample.
answers::AnswerView answer_in(const SharedBuffers& buffers, std::size_t slot);

/// A variant outside any race, taken through its stages and ready for single calls.
class StandaloneVariant {
 public:
  StandaloneVariant(const campaign::PlannedVariant& variant, const Arguments& parameters,
                    const campaign::Settings& settings, const WorkloadWorker& source,
                    const system::FileTrace* trace = nullptr);

  /// Calls it on the source's first slot. Throws a Failure if the output is visibly wrong.
  Timing call();
  [[nodiscard]] answers::Answer answer() const;
  Paths files_in_use() { return worker_->call(protocol::ListFiles{}).files; }
  Notes notes() { return worker_->call(protocol::Report{.with_memory = false}).notes; }

 private:
  const WorkloadWorker& source_;
  SharedBuffers buffers_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace decodebench::workers
