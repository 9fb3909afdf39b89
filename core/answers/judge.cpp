#include "core/answers/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace decodebench::answers {

Tolerance Judge::tolerance_for(const campaign::PlannedVariant& variant, const Notes& notes) const {
  if (case_.settings.tolerance) return {*case_.settings.tolerance, true, variant.min_psnr_db};
  const auto found = plan_.workload.tolerances.find(notes.precision);
  if (found == plan_.workload.tolerances.end()) {
    throw Failure(Status::error,
                  fmt::format("{} has no tolerance for precision '{}'; give the case a 'tolerance'",
                              plan_.workload.name, notes.precision));
  }
  return {found->second, false, variant.min_psnr_db};
}

Criteria Judge::criteria_for(const campaign::PlannedVariant& variant, const Notes& notes) {
  if (variant.min_psnr_db && case_.problem.has_own_comparison) {
    throw Failure(
        Status::error,
        fmt::format("min_psnr_db does not apply, since {} compares answers in its own way",
                    plan_.workload.name));
  }
  Criteria criteria{.used = notes.parameters,
                    .tolerance = tolerance_for(variant, notes),
                    .reference = &references_.for_parameters(notes.parameters)};
  try {
    criteria.exact = plan_.exact_parameters.empty() ? criteria.reference : &references_.exact();
  } catch (const Failure&) {
    // The picture may be too large to decode untiled. The answer can be checked without that.
    criteria.exact = nullptr;
  }
  const Problem& problem = case_.problem;
  for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
    double& limit = criteria.limits.emplace_back(limit_for(problem, i, criteria.tolerance));
    if (!variant.min_psnr_db) continue;
    const std::string& want = criteria.reference->front()[i];
    const double size =
        difference(problem.outputs[i], std::string(want.size(), '\0'), want).root_mean_square;
    const double allowed = range_for(problem, i, want) * std::pow(10, -*variant.min_psnr_db / 20);
    limit = std::max(limit, size > 0 ? allowed / size : allowed);
  }
  return criteria;
}

Judgement Judge::judge(const Criteria& criteria, std::size_t slot, const AnswerView& answer,
                       const Answer& reference, const Answer& exact) {
  if (case_.problem.has_own_comparison)
    return {.fault = workload_.compare(slot, answer, view_of(reference),
                                       criteria.tolerance.relative_l2)};
  Judgement judgement = judge_answer(case_.problem, answer, reference, exact, criteria.tolerance);
  if (criteria.exact == nullptr) judgement.accuracy->exact_error = judgement.accuracy->psnr_db = {};
  return judgement;
}

Judgement Judge::judge_check_input(const Criteria& criteria, std::size_t slot,
                                   const AnswerView& answer, std::size_t check) {
  const CheckAnswers& exact = *(criteria.exact != nullptr ? criteria.exact : criteria.reference);
  const auto judge_now = [&] {
    return judge(criteria, slot, answer, criteria.reference->at(check), exact.at(check));
  };
  Judgement judgement = judge_now();
  // A cached reference answer may be stale, so it is recomputed before a variant is blamed.
  if (judgement.fault && references_.recompute(criteria.used)) judgement = judge_now();
  constexpr double coarsest_rounding = 0.05;
  if (judgement.fault && case_.problem.calls_functions &&
      criteria.tolerance.relative_l2 < judgement.accuracy->error &&
      judgement.accuracy->error < coarsest_rounding)
    *judgement.fault += ". If it computes in fewer bits on purpose, raise 'tolerance'";
  if (!case_.settings.input) return judgement;
  if (judgement.fault && references_.checks()[check].varies_integers) {
    *judgement.fault +=
        ". This was a variation of the input; if that can make it invalid, set "
        "'measure.vary_input: false'";
  }
  // The answers to the two check inputs may lie within the tolerance of each other. An answer that
  // is much closer to the other input's is therefore wrong too. Small outputs are exempt, since
  // rounding alone could do that to them.
  if (references_.limits_input_noise() || !judgement.accuracy) return judgement;
  for (std::size_t i = 0; i < answer.size() && !judgement.fault; ++i) {
    const TensorSpec& spec = case_.problem.outputs[i];
    const std::string& want = criteria.reference->at(check)[i];
    const Difference error = difference(spec, answer[i], want);
    if (4 * difference(spec, answer[i], criteria.reference->at(1 - check)[i]).relative_l2 <
            error.relative_l2 &&
        spec.size() >= 16) {
      judgement.fault = fmt::format(
          "this is the answer to an earlier input; at {}: got {}, wanted {}",
          element_name(spec, error.worst_index), element_text(spec, answer[i], error.worst_index),
          element_text(spec, want, error.worst_index));
      judgement.mismatch = mismatch_at(spec, error.worst_index);
    }
  }
  return judgement;
}

Answer Judge::reference_for(const Criteria& criteria, std::size_t slot) {
  const InputChoice input = workload_.filled().at(slot);
  for (std::size_t check = 0; check < references_.checks().size(); ++check) {
    if (references_.checks()[check].seed == input.seed) return criteria.reference->at(check);
  }
  return references_.answer_to(input, criteria.used);
}

std::optional<Failure> Judge::judge_fresh_input(const Criteria& criteria, std::size_t slot,
                                                const AnswerView& answer) {
  const Answer reference = reference_for(criteria, slot);
  const Judgement first = judge(criteria, slot, answer, reference, reference);
  if (!first.fault || !criteria.tolerance.min_psnr_db || criteria.exact == nullptr ||
      criteria.exact == criteria.reference)
    return first.failure();
  const InputChoice input = workload_.filled().at(slot);
  return judge(criteria, slot, answer, reference,
               references_.answer_to(input, plan_.exact_parameters))
      .failure();
}

bool Judge::agree(std::size_t slot, const Criteria& first, const AnswerView& first_answer,
                  const Criteria& second, const AnswerView& second_answer) {
  const std::vector<TensorSpec>& outputs = case_.problem.outputs;
  if (case_.problem.has_own_comparison) {
    // Compare both ways, since the workload's comparison may ignore `want`.
    const double tolerance = first.tolerance.relative_l2 + second.tolerance.relative_l2;
    return !workload_.compare(slot, first_answer, second_answer, tolerance) &&
           !workload_.compare(slot, second_answer, first_answer, tolerance);
  }
  std::vector<double>& gaps = gaps_[{first.reference, second.reference}];
  for (std::size_t i = gaps.size(); i < outputs.size(); ++i) {
    gaps.push_back(difference(outputs[i], second.reference->front()[i], first.reference->front()[i])
                       .relative_l2);
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const double limit = first.limits[i] + second.limits[i] + 2 * gaps[i];
    if (difference(outputs[i], second_answer[i], first_answer[i]).exceeds(limit)) return false;
  }
  return true;
}

std::string Judge::describe_not_finite(const Criteria& criteria, std::size_t slot,
                                       const AnswerView& answer) try {
  for (std::size_t i = 0; i < answer.size(); ++i) {
    const TensorSpec& spec = case_.problem.outputs[i];
    if (const std::optional<std::size_t> place = first_not_finite(spec, answer[i])) {
      return ": got " + element_text(spec, answer[i], *place) + ", wanted " +
             element_text(spec, reference_for(criteria, slot)[i], *place);
    }
  }
  return "";
} catch (const Failure&) {
  return "";
}

double Judge::noise_for(const Criteria& criteria) const {
  if (!case_.settings.input || references_.limits_input_noise())
    return references_.checks().back().noise;
  // Choose enough noise to move the answer twice as far as two right answers may lie apart. The two
  // check inputs show how far strong noise moves it.
  double noise = HUGE_VAL;
  for (std::size_t i = 0; i < case_.problem.outputs.size(); ++i) {
    const double moved = difference(case_.problem.outputs[i], criteria.reference->back()[i],
                                    criteria.reference->front()[i])
                             .relative_l2;
    if (moved > 0) noise = std::min(noise, strong_noise * 4 * criteria.limits[i] / moved);
  }
  constexpr double most = 0.5;
  return std::clamp(noise, slight_noise, most);
}

}  // namespace decodebench::answers
