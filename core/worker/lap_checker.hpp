// Checks the answers within one sample. Its calls cycle through a ring of slots, and one cycle is a
// lap. Each lap overwrites the answers of the one before, so the runner sees only the last.
#pragma once

#include "core/protocol/buffers.hpp"
#include "core/protocol/messages.hpp"

namespace decodebench::worker {

class LapChecker {
 public:
  /// Allocates room for the first lap's answers now if they are likely to be needed, so that the
  /// variant is not charged for it. `groups_calls` says that the user set calls_per_sample.
  LapChecker(const SharedBuffers& buffers, bool groups_calls);

  [[nodiscard]] bool has_in_place_output() const;
  /// Saves the answer of a call in the first lap. For a later call, throws a Failure if its answer
  /// differs from the saved one.
  void compare(std::int64_t call, const protocol::TakeSample& request);
  /// Prepares the outputs for a call. In-place outputs get a copy of their input, and the others
  /// are poisoned after the first lap.
  void reset_outputs(std::int64_t call, const protocol::TakeSample& request) const;

 private:
  void allocate();

  const SharedBuffers& buffers_;
  std::vector<std::string> first_answers_;  // indexed by slot, then by output
};

}  // namespace decodebench::worker
