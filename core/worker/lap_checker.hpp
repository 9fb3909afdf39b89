// A sample's calls go round a ring of slots, so each lap overwrites the answers of the one before.
// This looks at them in between, and readies the outputs for the next.
#pragma once

#include "core/protocol/buffers.hpp"
#include "core/protocol/messages.hpp"

namespace decodebench::worker {

class LapChecker {
 public:
  /// Takes its memory now if it is likely to need it, so that the variant is not charged for it.
  LapChecker(const SharedBuffers& buffers, bool will_group);

  [[nodiscard]] bool in_place() const;
  /// Throws a Failure if the answer of this call is not that of the first on its input.
  void compare(std::int64_t call, const protocol::TakeSample& request);
  /// Poisons the outputs of this call, or gives those that are in place their input.
  void ready(std::int64_t call, const protocol::TakeSample& request) const;

 private:
  void make_room();

  const SharedBuffers& buffers_;
  std::vector<std::string> first_;  // by slot, then output
};

}  // namespace decodebench::worker
