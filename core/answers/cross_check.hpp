// Checks the answers of a timed round against each other. The reference is too slow to answer every
// input, so it runs only where the variants disagree.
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

  /// Adds a variant's answers, one for each slot. Those that are needed later are copied.
  void add(std::size_t variant, const Criteria& criteria, const std::vector<AnswerView>& answers);
  /// If only one set of answers has been added in this round, returns the variant that gave it.
  [[nodiscard]] std::optional<std::size_t> sole_variant() const;
  /// Ends the round, and returns the fault of each variant that was wrong.
  std::map<std::size_t, Fault> end_round();
  void discard_round() { distinct_.clear(), added_ = 0; }

 private:
  /// One answer, and the variants that gave it bit for bit.
  struct DistinctAnswer {
    std::vector<std::size_t> variants;
    Criteria criteria;
    std::size_t slot = 0;
    Answer answer;
    bool disputed = false;  // another answer disagrees with it
  };

  Judge& judge_;
  /// For each slot, the first answer under each set of criteria, and every disputed answer.
  std::vector<DistinctAnswer> distinct_;
  std::size_t added_ = 0;
};

}  // namespace decodebench::answers
