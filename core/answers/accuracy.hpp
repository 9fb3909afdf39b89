// Compares an answer with the reference.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/protocol/difference.hpp"
#include "core/records/run.hpp"

namespace decodebench::answers {

/// The outputs of one call, as bytes.
using Answer = std::vector<std::string>;
/// The same, where they lie.
using AnswerView = std::vector<std::string_view>;

inline AnswerView view_of(const Answer& answer) { return {answer.begin(), answer.end()}; }
inline Answer copy_of(const AnswerView& answer) { return {answer.begin(), answer.end()}; }

/// How near an answer must be.
struct Tolerance {
  double tolerance = 0;
  bool set_by_case = false;  ///< and not by the workload
  std::optional<double> min_psnr_db;
};

/// The tolerance for one output. Integers are keys, indices or counts, which must be equal, unless
/// the workload or the case shows them to be quantities.
double limit_for(const Problem& problem, std::size_t output, const Tolerance& tolerance_rule);

/// The range that a PSNR goes by: the workload's, or else that of the values.
double range_for(const Problem& problem, std::size_t output, std::string_view values);

struct Judgement {
  std::optional<Accuracy> accuracy;  ///< none where the workload does the comparing
  std::optional<std::string> fault;
};

/// `reference` follows the parameters that the variant used, and decides right from wrong. `exact`
/// has no approximation, and gives the PSNR. With several outputs, the worst counts.
Judgement judge_answer(const Problem& problem, const AnswerView& answer, const Answer& reference,
                       const Answer& exact, const Tolerance& tolerance_rule);

}  // namespace decodebench::answers
