// Compares an answer with the reference.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/protocol/difference.hpp"
#include "core/protocol/messages.hpp"
#include "core/records/run.hpp"

namespace decodebench::answers {

/// The outputs of one call, as bytes.
using Answer = std::vector<std::string>;
/// The outputs of one call, viewed in place in the shared buffers.
using AnswerView = std::vector<std::string_view>;

inline AnswerView view_of(const Answer& answer) { return {answer.begin(), answer.end()}; }
inline Answer copy_of(const AnswerView& answer) { return {answer.begin(), answer.end()}; }

/// How close to the reference an answer must be.
struct Tolerance {
  double relative_l2 = 0;
  bool set_by_case = false;  ///< whether the case sets it, rather than the workload
  std::optional<double> min_psnr_db;
};

/// Returns the relative L2 error that one output may have. Integers are keys, indices or counts,
/// which must be equal, unless the workload or the case shows them to be quantities.
double limit_for(const Problem& problem, std::size_t output, const Tolerance& tolerance);

/// Returns the range that a PSNR is based on: the workload's declared one, or else the values'.
double range_for(const Problem& problem, std::size_t output, std::string_view values);

struct Judgement {
  std::optional<Accuracy> accuracy;  ///< nullopt if the workload compares answers itself
  std::optional<std::string> fault;  ///< why the answer is wrong
  Mismatch mismatch = {};

  /// Returns the fault as a Failure with the status `wrong`.
  [[nodiscard]] std::optional<Failure> failure() const;
};

/// Judges an answer. `reference` was computed with the parameters that the variant used, and
/// decides right from wrong. `exact` was computed without approximation, and gives the PSNR. With
/// several outputs, the worst counts.
Judgement judge_answer(const Problem& problem, const AnswerView& answer, const Answer& reference,
                       const Answer& exact, const Tolerance& tolerance);

}  // namespace decodebench::answers
