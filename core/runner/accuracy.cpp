#include "core/runner/accuracy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/protocol/elements.hpp"
#include "core/runner/inspection.hpp"

namespace decodebench::runner {
namespace {

struct Difference {
  double relative_l2 = 0;
  double root_mean_square = 0;
  double worst = 0;
  std::size_t worst_at = 0;
};

template <class Elements>
Difference difference(std::size_t count, const Elements& got, const Elements& want) {
  // One vectorised pass makes the sums, and notes the largest difference in each block.
  constexpr std::size_t block = 256;
  std::vector<double> largest;
  double energy = 0;
  double squares = 0;
  for (std::size_t first = 0; first < count; first += block) {
    const std::size_t end = std::min(count, first + block);
    double most = 0;
#pragma omp simd reduction(+ : energy, squares) reduction(max : most)
    for (std::size_t i = first; i < end; ++i) {
      const double off = std::abs(got(i) - want(i));
      energy += want(i) * want(i);
      squares += off * off;
      most = off > most ? off : most;
    }
    largest.push_back(most);
  }
  // Against all zeros, the error is absolute.
  const double scale = energy > 0 ? std::sqrt(energy / static_cast<double>(count)) : 1;
  Difference result;
  result.root_mean_square = std::sqrt(squares / static_cast<double>(count));
  result.relative_l2 = result.root_mean_square / scale;
  for (std::size_t first = 0; first < count; first += block) {
    if (largest[first / block] <= result.worst * scale) continue;
    for (std::size_t i = first; i < std::min(count, first + block); ++i) {
      const double off = std::abs(got(i) - want(i));
      const double size = std::max(std::abs(want(i)), scale);
      if (off > result.worst * size) {
        result.worst = off / size;
        result.worst_at = i;
      }
    }
  }
  return result;
}

Difference compare(const TensorSpec& spec, std::string_view got, std::string_view want) {
  return with_elements(spec, std::as_bytes(std::span(got)), [&]<class Reader>(const Reader& ours) {
    return difference(spec.size(), ours, Reader(std::as_bytes(std::span(want))));
  });
}

}  // namespace

Judgement judge_answer(const Problem& problem, const AnswerView& answer, const Answer& reference,
                       const Answer& exact, double tolerance) {
  Judgement judgement;
  Accuracy& accuracy = judgement.accuracy;
  accuracy.tolerance = tolerance;
  accuracy.exact_error = 0;
  const double range = problem.work.output_high - problem.work.output_low;
  for (std::size_t i = 0; i < problem.outputs.size(); ++i) {
    const TensorSpec& spec = problem.outputs[i];
    const Difference off = compare(spec, answer[i], reference[i]);
    accuracy.error = std::max(accuracy.error, off.relative_l2);
    accuracy.worst_element = std::max(accuracy.worst_element, off.worst);
    if (!(off.relative_l2 <= tolerance)) {
      judgement.fault = fmt::format("error {:.2g}, limit {:.2g}; worst at {}", off.relative_l2,
                                    tolerance, element_name(spec, off.worst_at));
    } else if (off.worst > worst_element_factor * tolerance) {
      judgement.fault = fmt::format("{} is off by {:.2g}, limit {:.2g} for one value",
                                    element_name(spec, off.worst_at), off.worst,
                                    worst_element_factor * tolerance);
    }

    const Difference lost = &exact == &reference ? off : compare(spec, answer[i], exact[i]);
    if (lost.relative_l2 > accuracy.exact_error) {
      accuracy.exact_error = lost.relative_l2;
      if (range > 0) accuracy.psnr_db = 20 * std::log10(range / lost.root_mean_square);
    }
  }
  return judgement;
}

}  // namespace decodebench::runner
