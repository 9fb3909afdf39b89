#include "core/answers/accuracy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/protocol/elements.hpp"

namespace decodebench::answers {
namespace {

bool has_range(const Problem& problem) {
  return problem.work.output_high > problem.work.output_low;
}

std::string fault_text(const TensorSpec& spec, const Difference& error, double limit,
                       std::string_view got, std::string_view want) {
  const std::string place = element_name(spec, error.worst_index);
  const std::string values =
      fmt::format("got {}, wanted {}", element_text(spec, got, error.worst_index),
                  element_text(spec, want, error.worst_index));
  if (limit == 0 && !spec.is_float())
    return fmt::format("integers must be equal; worst at {}: {}", place, values);
  if (error.relative_l2 <= limit) {
    return fmt::format("{} is off by {:.2g}, limit {:.2g} for one value: {}", place, error.worst,
                       worst_element_factor * limit, values);
  }
  return fmt::format("error {:.2g}, limit {:.2g}; worst at {}: {}", error.relative_l2, limit, place,
                     values);
}

std::string psnr_text(double psnr, const Tolerance& tolerance) {
  // Below this PSNR, the answer is a different picture rather than an approximation.
  constexpr double min_approximation_psnr = 15;
  std::string figure = fmt::format(". Its PSNR is {:.1f} dB", psnr);
  if (tolerance.min_psnr_db)
    return figure + fmt::format(", under its min_psnr_db of {}", *tolerance.min_psnr_db);
  if (!(psnr >= min_approximation_psnr)) return figure;
  return figure + fmt::format("; if it approximates on purpose, give the variant 'min_psnr_db: {}'",
                              std::floor(psnr) - 2);
}

}  // namespace

std::optional<Failure> Judgement::failure() const {
  if (!fault) return std::nullopt;
  Failure wrong(Status::wrong, *fault);
  wrong.mismatch = mismatch;
  return wrong;
}

double limit_for(const Problem& problem, std::size_t output, const Tolerance& tolerance) {
  const TensorSpec& spec = problem.outputs[output];
  const bool meant_for_integers = std::ranges::none_of(problem.outputs, &TensorSpec::is_float) &&
                                  (spec.bits == 8 || tolerance.set_by_case);
  const bool is_quantity = spec.is_float() || (output == 0 && has_range(problem));
  return is_quantity || meant_for_integers ? tolerance.relative_l2 : 0;
}

double range_for(const Problem& problem, std::size_t output, std::string_view values) {
  if (has_range(problem)) return problem.work.output_high - problem.work.output_low;
  return with_elements(problem.outputs[output], std::as_bytes(std::span(values)),
                       [](const auto& element) {
                         double low = element(0);
                         double high = low;
                         for (std::size_t i = 0; i < element.all.size(); ++i) {
                           low = std::min(low, element(i));
                           high = std::max(high, element(i));
                         }
                         return high - low;
                       });
}

Judgement judge_answer(const Problem& problem, const AnswerView& answer, const Answer& reference,
                       const Answer& exact, const Tolerance& tolerance) {
  Accuracy accuracy{.tolerance = tolerance.relative_l2, .exact_error = 0};
  std::optional<std::string> fault;
  Mismatch mismatch;
  for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
    const TensorSpec& spec = problem.outputs[i];
    const Difference error = difference(spec, answer[i], reference[i]);
    accuracy.error = std::max(accuracy.error, error.relative_l2);
    accuracy.worst_element = std::max(accuracy.worst_element, error.worst);

    const Difference exact_error =
        &exact == &reference ? error : difference(spec, answer[i], exact[i]);
    std::optional<double> psnr;
    if ((has_range(problem) || tolerance.min_psnr_db) && exact_error.root_mean_square > 0)
      psnr = 20 * std::log10(range_for(problem, i, exact[i]) / exact_error.root_mean_square);
    if (exact_error.relative_l2 > accuracy.exact_error) {
      accuracy.exact_error = exact_error.relative_l2;
      accuracy.psnr_db = psnr;
    }

    const double limit = limit_for(problem, i, tolerance);
    const bool allowed = tolerance.min_psnr_db && psnr.value_or(HUGE_VAL) >= *tolerance.min_psnr_db;
    if (fault || allowed || !error.exceeds(limit)) continue;
    fault = fault_text(spec, error, limit, answer[i], reference[i]);
    mismatch = mismatch_at(spec, first_wrong_element(spec, answer[i], reference[i], limit));
    if (psnr && (limit > 0 || tolerance.min_psnr_db)) *fault += psnr_text(*psnr, tolerance);
  }
  return {accuracy, fault, mismatch};
}

}  // namespace decodebench::answers
