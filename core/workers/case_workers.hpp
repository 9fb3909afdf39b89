// Starts the workers of one case: the workload's, and those that run a variant.
#pragma once

#include <memory>

#include "core/answers/workload.hpp"
#include "core/campaign/plan.hpp"
#include "core/workers/worker.hpp"

namespace decodebench::workers {

/// The worker that runs a case's workload. It makes the inputs in memory that no variant can reach.
class WorkloadWorker final : public answers::Workload {
 public:
  /// The plan and the case must outlive it. Throws a Failure if a file of the case has changed.
  WorkloadWorker(const campaign::Plan& plan, const campaign::PlannedCase& item, std::size_t slots);

  void fill(const std::vector<InputChoice>& inputs) override;
  [[nodiscard]] const std::vector<InputChoice>& filled() const override { return filled_; }
  [[nodiscard]] const SharedBuffers& buffers() const override { return buffers_; }
  std::optional<std::string> compare(std::size_t slot, const answers::AnswerView& got,
                                     const answers::AnswerView& want, double tolerance) override;
  std::unique_ptr<answers::Reference> open_reference(const Arguments& parameters,
                                                     const system::FileTrace* trace) override;

  /// Sends any request. If the worker dies on it or takes longer than `timeout`, it is replaced.
  template <class Request>
  void call_or_restart(const Request& request, Seconds timeout) try {
    worker_->set_timeout(timeout);
    worker_->call(request);
    worker_->set_timeout(usual_timeout());
  } catch (const Failure& failure) {
    recover_from(failure);
    throw;
  }

 private:
  [[nodiscard]] Seconds usual_timeout() const;
  void start();
  void recover_from(const Failure& failure);

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  SharedBuffers buffers_;
  std::optional<Worker> worker_;
  std::vector<InputChoice> filled_;
};

protocol::OpenVariant request_to_open(const campaign::PlannedVariant& variant,
                                      const Arguments& parameters,
                                      const campaign::Settings& settings);

/// Starts a worker and opens the variant in it, without running any stage.
std::unique_ptr<Worker> open_variant(const campaign::PlannedVariant& variant,
                                     const Arguments& parameters,
                                     const campaign::Settings& settings,
                                     const SharedBuffers& buffers,
                                     const system::FileTrace* trace = nullptr);

/// Appends the likely cause to the message, if the output is not finite and the variant uses fp16.
void add_overflow_hint(Failure& fault, Worker& worker);

/// Returns a view of the outputs in a slot. It is valid until the next sample.
answers::AnswerView answer_in(const SharedBuffers& buffers, std::size_t slot);

/// A variant outside any race, which has run its stages and is ready for single calls.
class StandaloneVariant final : public answers::Reference {
 public:
  StandaloneVariant(const campaign::PlannedVariant& variant, const Arguments& parameters,
                    const campaign::Settings& settings, const WorkloadWorker& source,
                    const system::FileTrace* trace = nullptr);

  /// Calls the variant on the source's first slot. Throws any fault that `check_buffers` finds.
  Timing call();
  /// Returns the outputs of the last call.
  [[nodiscard]] answers::Answer answer() const;
  Worker& worker() { return *worker_; }
  Notes notes() { return worker_->call(protocol::Report{.with_memory = false}).notes; }

  answers::Answer compute() override;
  Paths files_in_use() override { return worker_->call(protocol::ListFiles{}).files; }

 private:
  const WorkloadWorker& source_;
  SharedBuffers buffers_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace decodebench::workers
