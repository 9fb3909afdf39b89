// Compares an answer with the reference.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/protocol/descriptions.hpp"
#include "core/records/run.hpp"

namespace decodebench::runner {

/// The outputs of one call, as bytes.
using Answer = std::vector<std::string>;
/// The same, where they lie.
using AnswerView = std::vector<std::string_view>;

inline AnswerView view_of(const Answer& answer) { return {answer.begin(), answer.end()}; }

/// One element may be off by this many times the tolerance, relative to its own size or the
/// tensor's root mean square, whichever is larger.
inline constexpr double worst_element_factor = 20;

struct Judgement {
  Accuracy accuracy;
  std::optional<std::string> fault;
};

/// `reference` follows the variant's approximations and decides right from wrong. `exact` has none,
/// and gives the PSNR. With several outputs, the worst counts.
Judgement judge_answer(const Problem& problem, const AnswerView& answer, const Answer& reference,
                       const Answer& exact, double tolerance);

}  // namespace decodebench::runner
