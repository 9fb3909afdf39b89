// Predicts a setting's score from the trials so far, with a Gaussian process. Its kernel is the
// average of an additive and a multiplicative kernel over the knobs.
#pragma once

#include <span>

#include "core/tuning/space.hpp"

namespace decodebench::tuning {

struct Observation {
  Point point;
  double score = 0;  ///< the logarithm of a speedup
};

class CostModel {
 public:
  struct Prediction {
    double score = 0;
    double deviation = 0;  ///< the standard deviation of the score
  };

  /// There must be at least one observation.
  CostModel(const Space& space, std::vector<Observation> observations);

  [[nodiscard]] Prediction predict(const Point& point) const;

 private:
  [[nodiscard]] double similarity(const Point& a, const Point& b) const;
  /// Solves with the first values.size() rows of the Cholesky factor, in place.
  void solve(std::span<double> values) const;

  std::vector<std::vector<double>> similarity_;  // by knob, then by the distance between two values
  std::vector<Observation> observations_;
  std::vector<std::vector<double>> cholesky_;
  std::vector<double> solved_scores_;
  double mean_ = 0;
  double spread_ = 0;
};

}  // namespace decodebench::tuning
