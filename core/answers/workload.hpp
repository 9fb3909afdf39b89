// What checking needs from plugin code. Worker processes implement it, and the tests fake it.
#pragma once

#include <memory>

#include "core/answers/accuracy.hpp"
#include "core/protocol/buffers.hpp"
#include "core/system/file_trace.hpp"

namespace decodebench::answers {

/// A reference variant that is open, and ready for calls.
class Reference {
 public:
  virtual ~Reference() = default;
  /// Calls the variant on the inputs in the workload's first slot, and returns its answer.
  virtual Answer compute() = 0;
  /// Lists the libraries that it has loaded, and the files that it says it has read.
  virtual Paths files_in_use() = 0;
};

/// One case's workload. Its members throw a Failure if the plugin fails.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Makes one set of inputs for each slot, starting at the first.
  virtual void fill(const std::vector<InputChoice>& inputs) = 0;
  /// Returns the choices from which the slots were last filled.
  [[nodiscard]] virtual const std::vector<InputChoice>& filled() const = 0;
  [[nodiscard]] virtual const SharedBuffers& buffers() const = 0;
  /// Runs the workload's own comparison on the inputs in `slot`. Returns what is wrong with `got`.
  virtual std::optional<std::string> compare(std::size_t slot, const AnswerView& got,
                                             const AnswerView& want, double tolerance) = 0;
  /// Opens the reference variant. `trace`, unless it is null, records the files that it uses.
  virtual std::unique_ptr<Reference> open_reference(const Arguments& parameters,
                                                    const system::FileTrace* trace) = 0;
};

}  // namespace decodebench::answers
