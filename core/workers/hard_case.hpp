// Makes the hard inputs of one shape, gets the reference's answers, and judges a variant on them.
#pragma once

#include <filesystem>

#include "core/workers/case_workers.hpp"

namespace decodebench::workers {

/// Returns the case with a hard input's parameters applied. Throws a Failure if the workload
/// refuses.
campaign::PlannedCase changed_case(const campaign::Plan& plan, campaign::PlannedCase item,
                                   const std::string& parameters);

/// There is one implementation for plugins' tensors, and one for the arguments of Python functions.
class HardCase {
 public:
  /// All the arguments must outlive the result. `source` must be the worker of this very case.
  static std::unique_ptr<HardCase> make(const campaign::Plan& plan,
                                        const campaign::PlannedCase& item, WorkloadWorker& source);
  virtual ~HardCase() = default;

  /// Makes the input, and has the reference answer it. If the reference fails or gives values that
  /// are not finite, it tries again with fewer signs changed. Returns nullopt if that fails too.
  /// `used` holds the adjustable parameters that the variant uses.
  std::optional<InputChoice> prepare(const std::string& kind, const Values& used);
  /// Calls the variant on the input that was prepared last. Throws a Failure if it fails or is
  /// wrong.
  virtual void check(StandaloneVariant& variant, const answers::Tolerance& tolerance) = 0;
  /// Ends the reference's worker, if there is one.
  virtual void release_reference() {}
  /// Returns the file with the prepared arguments of a Python function, or else an empty path.
  [[nodiscard]] virtual std::filesystem::path arguments_file() const { return {}; }

 protected:
  HardCase(const campaign::PlannedCase& item, WorkloadWorker& source)
      : case_(item), source_(source) {}

  /// Returns whether the reference accepts this input.
  virtual bool accepts(const InputChoice& input, const Values& used) = 0;

  const campaign::PlannedCase& case_;
  WorkloadWorker& source_;
};

}  // namespace decodebench::workers
