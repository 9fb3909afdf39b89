// Tries a case's variants on the hard inputs that its workload offers.
#pragma once

#include <map>

#include "core/answers/judge.hpp"
#include "core/workers/hard_case.hpp"

namespace decodebench::workers {

/// What there is to say about a variant that no hard input showed to be wrong.
struct HardInputReport {
  std::size_t passed = 0;
  std::vector<std::string> remarks;
};

class HardInputs {
 public:
  /// All the arguments must outlive it. It changes the inputs that `source` holds.
  HardInputs(const campaign::Plan& plan, const campaign::PlannedCase& item, WorkloadWorker& source,
             const answers::Judge& judge)
      : plan_(plan), case_(item), source_(source), judge_(judge) {}

  /// Tries the variant in a worker of its own, since what it compiles or caches for other shapes
  /// must not change its times. `notes` are those of its ordinary calls. Throws a Failure that
  /// names the kind of input.
  HardInputReport try_variant(const campaign::PlannedVariant& variant, const Notes& notes);

  [[nodiscard]] Seconds spent() const { return spent_; }

 private:
  /// The case with one set of changed parameters, and the worker that makes its inputs.
  struct Shape {
    campaign::PlannedCase item;
    std::optional<WorkloadWorker> own_source;
    WorkloadWorker* source = nullptr;
    std::unique_ptr<HardCase> hard;
  };
  class Attempt;

  Shape& shape_for(const std::string& parameters);

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  WorkloadWorker& source_;
  const answers::Judge& judge_;
  std::map<std::string, std::unique_ptr<Shape>> shapes_;
  Seconds spent_{};
};

}  // namespace decodebench::workers
