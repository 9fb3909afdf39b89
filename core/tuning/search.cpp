#include "core/tuning/search.hpp"

#include <algorithm>
#include <cmath>

namespace decodebench::tuning {
namespace {

constexpr std::size_t first_random_trials = 6;
constexpr double epsilon = 0.05;  // the share of trials that are chosen at random
constexpr std::size_t population = 48;
constexpr std::size_t generations = 4;
constexpr std::size_t patience = 48;

}  // namespace

bool Search::is_finished() const {
  return is_exhausted() || (scores_.size() > patience && recent_gain(patience) < 0.01);
}

double Search::recent_gain(std::size_t trials) const {
  if (best_so_far_.empty()) return 0;
  return best_so_far_.back() -
         (best_so_far_.size() > trials ? best_so_far_[best_so_far_.size() - 1 - trials] : 0);
}

double Search::expected_gain() const {
  constexpr std::size_t recent = 16;
  // The second term shrinks with each trial but stays positive, so no unfinished task starves.
  return recent_gain(recent) / recent + 0.3 / static_cast<double>(scores_.size() + 4);
}

void Search::record(std::size_t index, std::optional<double> speedup) {
  const std::optional<double> score = scores_[index] =
      speedup ? std::optional(std::log(*speedup)) : std::nullopt;
  best_so_far_.push_back(
      std::max(best_so_far_.empty() ? 0 : best_so_far_.back(), score.value_or(0)));
}

CostModel Search::model() const {
  double worst = 0;
  for (const auto& [index, score] : scores_) worst = std::min(worst, score.value_or(0));
  std::vector<Observation> all;
  all.reserve(scores_.size());
  for (const auto& [index, score] : scores_)
    all.push_back({space_.points[index], score.value_or(worst)});
  return {space_, std::move(all)};
}

std::optional<Search::Best> Search::best() const {
  std::optional<CostModel> fitted;
  if (space_.points.size() > small && scores_.size() > first_random_trials) fitted.emplace(model());
  std::optional<Best> best;
  double highest = 0;
  for (const auto& [index, score] : scores_) {
    if (!score) continue;
    const double likely =
        fitted ? std::min(*score, fitted->predict(space_.points[index]).score) : *score;
    if (best && likely <= highest) continue;
    best = {index, std::exp(*score)};
    highest = likely;
  }
  return best;
}

std::size_t Search::any_untried() {
  std::size_t index = random_() % (space_.points.size() - scores_.size());
  for (const auto& [tried, score] : scores_) index += tried <= index ? 1 : 0;
  return index;
}

/// Returns a setting with a value of an unordered knob, such as an algorithm, that no trial has
/// had. The model can infer nothing about such a value, however few settings have it.
std::optional<std::size_t> Search::with_untried_category() {
  for (std::size_t knob = 0; knob < space_.knobs.size(); ++knob) {
    if (space_.knobs[knob].is_ordered()) continue;
    std::vector<bool> seen(space_.knobs[knob].values.size());
    for (const auto& [index, score] : scores_) seen[space_.points[index][knob]] = true;
    const std::size_t start = random_() % space_.points.size();
    for (std::size_t i = 0; i < space_.points.size(); ++i) {
      const std::size_t index = (start + i) % space_.points.size();
      if (!seen[space_.points[index][knob]]) return index;
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> Search::crossover(std::size_t parent, std::size_t other) {
  Point child = space_.points[parent];
  for (std::size_t knob = 0; knob < child.size(); ++knob) {
    if (random_() % 4 == 0) child[knob] = space_.points[other][knob];
  }
  const std::size_t knob = random_() % child.size();
  child[knob] = random_() % space_.knobs[knob].values.size();
  const auto found = std::ranges::lower_bound(space_.points, child);
  if (found == space_.points.end() || *found != child) return std::nullopt;
  return found - space_.points.begin();
}

std::optional<std::size_t> Search::evolve() {
  const CostModel fitted = model();
  std::map<std::size_t, double> upper_bounds;
  std::vector<std::size_t> generation_members;
  const auto admit = [&](std::size_t index) {
    if (upper_bounds.contains(index)) return;
    const CostModel::Prediction prediction = fitted.predict(space_.points[index]);
    upper_bounds[index] = prediction.score + prediction.deviation;
    generation_members.push_back(index);
  };
  const auto upper_bound = [&](std::size_t index) { return upper_bounds.at(index); };
  for (const auto& [index, score] : scores_) admit(index);
  for (std::size_t i = 0; i < population; ++i) admit(any_untried());
  for (std::size_t generation = 0; generation < generations; ++generation) {
    std::ranges::stable_sort(generation_members, std::greater(), upper_bound);
    const std::size_t parents = std::min(generation_members.size(), population / 3);
    generation_members.resize(parents);
    for (std::size_t i = 0; i < 2 * population; ++i) {
      const std::size_t parent = generation_members[random_() % parents];
      if (const auto child = crossover(parent, generation_members[random_() % parents]))
        admit(*child);
    }
  }
  std::erase_if(upper_bounds, [&](const auto& entry) { return scores_.contains(entry.first); });
  if (upper_bounds.empty()) return std::nullopt;
  return std::ranges::max_element(upper_bounds, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

std::size_t Search::next() {
  if (space_.points.size() <= small || scores_.size() < first_random_trials) return any_untried();
  if (const std::optional<std::size_t> index = with_untried_category()) return *index;
  const bool explores = static_cast<double>(random_() >> 11U) * 0x1p-53 < epsilon;
  const std::optional<std::size_t> bred = explores ? std::nullopt : evolve();
  return bred ? *bred : any_untried();
}

}  // namespace decodebench::tuning
