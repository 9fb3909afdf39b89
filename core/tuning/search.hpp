// Chooses one task's next setting. It does no measuring.
#pragma once

#include <map>
#include <optional>
#include <random>

#include "core/tuning/cost_model.hpp"

namespace decodebench::tuning {

/// Settings are numbered as the space's points are.
class Search {
 public:
  /// A space of at most this many settings is searched exhaustively.
  static constexpr std::size_t small = 32;

  Search(Space space, std::uint64_t seed) : space_(std::move(space)), random_(seed) {}

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] bool is_exhausted() const { return scores_.size() == space_.points.size(); }
  /// Whether the space is exhausted, or many trials in a row have gained nothing.
  [[nodiscard]] bool is_finished() const;

  /// Returns a setting that has not been tried. The search must not be exhausted.
  std::size_t next();
  /// Records a trial's speedup over the default setting, or nullopt if the trial failed.
  void record(std::size_t index, std::optional<double> speedup);

  struct Best {
    std::size_t index = 0;
    double speedup = 0;
  };
  /// Returns the best setting tried. In a large space the fastest trial was usually lucky, so each
  /// score is capped by the model's prediction.
  [[nodiscard]] std::optional<Best> best() const;
  /// Estimates the share of the task's time that one more trial will save.
  [[nodiscard]] double expected_gain() const;

 private:
  [[nodiscard]] CostModel model() const;
  std::size_t any_untried();
  std::optional<std::size_t> with_untried_category();
  std::optional<std::size_t> crossover(std::size_t parent, std::size_t other);
  /// Runs a genetic search on the model for the untried setting with the highest upper bound.
  std::optional<std::size_t> evolve();
  /// Returns what the best score has gained over the last `trials`.
  [[nodiscard]] double recent_gain(std::size_t trials) const;

  Space space_;
  std::mt19937_64 random_;
  std::map<std::size_t, std::optional<double>> scores_;
  std::vector<double> best_so_far_;  // after each trial; the default scores 0
};

}  // namespace decodebench::tuning
