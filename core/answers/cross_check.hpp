// Checks a round's answers against each other. The reference is too slow to answer every input, so
// it is asked only where they disagree.
#pragma once

#include "core/answers/judge.hpp"

namespace decodebench::answers {

class CrossCheck {
 public:
  struct Fault {
    Failure failure;
    std::size_t slot = 0;
  };

  explicit CrossCheck(Judge& judge) : judge_(judge) {}

  /// A variant's answers, by slot. They are copied if they are needed later.
  void add(std::size_t variant, const Criteria& criteria, const std::vector<AnswerView>& answers);
  /// The variant that has answered, if there is no other answer to compare its own with.
  [[nodiscard]] std::optional<std::size_t> sole_variant() const;
  /// Ends the round, and returns the faults by variant.
  std::map<std::size_t, Fault> end_round();
  /// Ends it without a judgement.
  void discard_round() { distinct_.clear(), added_ = 0; }

 private:
  /// One answer, and the variants that gave it bit for bit.
  struct DistinctAnswer {
    std::vector<std::size_t> variants;
    Criteria criteria;
    std::size_t slot = 0;
    Answer answer;
    bool disputed = false;
  };

  Judge& judge_;
  std::vector<DistinctAnswer>
      distinct_;  // the first of each standard for each slot, and any that is disputed
  std::size_t added_ = 0;
};

}  // namespace decodebench::answers
