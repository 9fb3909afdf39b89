// Decides whether an answer is right, by comparing it with the reference or with another answer.
#pragma once

#include "core/answers/references.hpp"

namespace decodebench::answers {

/// What one variant's answers are compared with, and how closely.
struct Criteria {
  Values used;  ///< the adjustable parameters that the variant used
  Tolerance tolerance;
  const CheckAnswers* reference = nullptr;
  const CheckAnswers* exact = nullptr;  ///< null if the reference failed without approximation
  /// For each output, the relative L2 distance from the reference that a right answer may have.
  std::vector<double> limits;
};

/// Each answer belongs to the inputs that the workload holds in `slot`. Members throw a Failure if
/// the reference or the workload fails.
class Judge {
 public:
  /// All the arguments must outlive the judge.
  Judge(const campaign::Plan& plan, const campaign::PlannedCase& item, Workload& workload,
        References& references)
      : plan_(plan), case_(item), workload_(workload), references_(references) {}

  /// Returns the tolerance for the precision that the variant reports in `notes`.
  [[nodiscard]] Tolerance tolerance_for(const campaign::PlannedVariant& variant,
                                        const Notes& notes) const;
  /// Returns a variant's criteria, and computes the reference answers that they need.
  Criteria criteria_for(const campaign::PlannedVariant& variant, const Notes& notes);

  Judgement judge(const Criteria& criteria, std::size_t slot, const AnswerView& answer,
                  const Answer& reference, const Answer& exact);
  /// Judges the answer to check input number `check`.
  Judgement judge_check_input(const Criteria& criteria, std::size_t slot, const AnswerView& answer,
                              std::size_t check);
  /// Runs the reference on any input, and returns why `answer` is wrong, if it is.
  std::optional<Failure> judge_fresh_input(const Criteria& criteria, std::size_t slot,
                                           const AnswerView& answer);
  /// Whether two answers are close enough that both could be right.
  bool agree(std::size_t slot, const Criteria& first, const AnswerView& first_answer,
             const Criteria& second, const AnswerView& second_answer);

  /// Returns text such as ": got nan, wanted 1.5" for the answer's first value that is not finite.
  /// Returns an empty string if there is none, or the reference fails.
  std::string describe_not_finite(const Criteria& criteria, std::size_t slot,
                                  const AnswerView& answer);
  /// Returns the noise to add to the user's `input`, so that no answer passes for two inputs.
  [[nodiscard]] double noise_for(const Criteria& criteria) const;

 private:
  Answer reference_for(const Criteria& criteria, std::size_t slot);

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  Workload& workload_;
  References& references_;
  /// For each pair of references, the distance between them in each output.
  std::map<std::pair<const CheckAnswers*, const CheckAnswers*>, std::vector<double>> gaps_;
};

}  // namespace decodebench::answers
