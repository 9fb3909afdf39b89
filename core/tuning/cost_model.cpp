#include "core/tuning/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/stats/descriptive.hpp"

namespace decodebench::tuning {
namespace {

/// Fitting takes cubic time, so only this many of the best observations are used.
constexpr std::size_t most_observations = 200;
/// The share of the scores' variance that is attributed to measurement noise.
constexpr double noise = 0.08;

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

CostModel::CostModel(const Space& space, std::vector<Observation> observations)
    : observations_(std::move(observations)) {
  for (const Knob& knob : space.knobs) {
    std::vector<double>& by_distance = similarity_.emplace_back(1, 1.0);
    const auto count = static_cast<double>(knob.values.size());
    for (std::size_t distance = 1; distance < knob.values.size(); ++distance) {
      by_distance.push_back(knob.is_ordered() ? std::exp(-2 * static_cast<double>(distance) / count)
                                              : 0.5);
    }
  }
  std::ranges::stable_sort(observations_, std::greater(), &Observation::score);
  observations_.resize(std::min(observations_.size(), most_observations));

  // Clip the worst scores, which say little about where the best is and would swamp the rest.
  const double floor = observations_[observations_.size() * 3 / 4].score;
  for (const Observation& one : observations_) solved_scores_.push_back(std::max(one.score, floor));
  mean_ = stats::mean(solved_scores_);
  spread_ = stats::deviation(solved_scores_);
  for (double& score : solved_scores_) score -= mean_;

  for (const Observation& one : observations_) {
    std::vector<double> row(cholesky_.size());
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] = similarity(one.point, observations_[i].point);
    solve(row);
    row.push_back(std::sqrt(1 + noise - dot(row, row)));
    cholesky_.push_back(std::move(row));
  }
  solve(solved_scores_);
}

double CostModel::similarity(const Point& a, const Point& b) const {
  double sum = 0;
  double product = 1;
  for (std::size_t knob = 0; knob < a.size(); ++knob) {
    const double own = similarity_[knob][std::max(a[knob], b[knob]) - std::min(a[knob], b[knob])];
    sum += own;
    product *= own;
  }
  return (sum / static_cast<double>(a.size()) + product) / 2;
}

void CostModel::solve(std::span<double> values) const {
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = (values[i] - dot(values.first(i), cholesky_[i])) / cholesky_[i][i];
  }
}

CostModel::Prediction CostModel::predict(const Point& point) const {
  std::vector<double> row(observations_.size());
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = similarity(point, observations_[i].point);
  solve(row);
  return {mean_ + dot(row, solved_scores_), spread_ * std::sqrt(std::max(1 - dot(row, row), 0.0))};
}

}  // namespace decodebench::tuning
