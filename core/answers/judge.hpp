// Decides whether an answer is right: by the reference, or by its likeness to another answer.
#pragma once

#include "core/answers/references.hpp"

namespace decodebench::answers {

/// What one variant's answers are held to.
struct Criteria {
  Values used;
  Tolerance tolerance_rule;
  const CheckAnswers* reference = nullptr;
  const CheckAnswers* exact = nullptr;  ///< null if it cannot be had
  /// By output, the relative L2 distance from the reference that a right answer may have.
  std::vector<double> limits;
};

/// An answer is to the inputs that the source has in `slot`. Members throw a Failure if the
/// reference or the workload does.
class Judge {
 public:
  /// All must outlive it.
  Judge(const campaign::Plan& plan, const campaign::PlannedCase& item,
        workers::WorkloadWorker& source, References& references)
      : plan_(plan), case_(item), source_(source), references_(references) {}

  Criteria criteria_for(const campaign::PlannedVariant& variant, const Notes& notes);

  /// Against the answer that is known for this check input.
  Judgement judge_check_input(const Criteria& criteria, std::size_t slot, const AnswerView& answer,
                              std::size_t check);
  /// Has the reference answer this input now, and returns the fault.
  std::optional<std::string> judge_fresh_input(const Criteria& criteria, std::size_t slot,
                                               const AnswerView& answer);
  /// False if they are too far apart for both to be right.
  bool agree(std::size_t slot, const Criteria& first, const AnswerView& first_answer,
             const Criteria& second, const AnswerView& second_answer);
  /// ": got nan, wanted 1.5" for the answer's first value that is not finite. Empty if that cannot
  /// be told.
  std::string describe_not_finite(const Criteria& criteria, std::size_t slot,
                                  const AnswerView& answer);

  /// How far to vary the user's `input`, so that by this standard no answer serves for two inputs.
  [[nodiscard]] double noise_for(const Criteria& criteria) const;

 private:
  Judgement judge(const Criteria& criteria, std::size_t slot, const AnswerView& answer,
                  const Answer& reference, const Answer& exact);
  Answer reference_for(const Criteria& criteria, std::size_t slot);

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  workers::WorkloadWorker& source_;
  References& references_;
  /// By output, how far two references lie apart.
  std::map<std::pair<const CheckAnswers*, const CheckAnswers*>, std::vector<double>> gaps_;
};

}  // namespace decodebench::answers
