#include "core/operations/time_left.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/stats/descriptive.hpp"

namespace decodebench::operations {
namespace {

using Basis = CaseEstimate::Basis;

/// After this many cases of a kind, their lengths are trusted more than guesses and budgets.
constexpr std::int64_t enough_cases = 3;

/// Returns the time of one call of every variant that ran.
Seconds measured_round(const CaseRecord& record) {
  Seconds round{};
  for (const ResultRecord& result : record.results) {
    if (!result.samples.empty()) round += Seconds(stats::median(stats::seconds_of(result.samples)));
  }
  return round;
}

/// Whether the case was measured to its end. One that failed says nothing about the others.
bool is_typical(const CaseRecord& record) {
  return record.stopped_by != Stop::failure && measured_round(record) > Seconds{};
}

}  // namespace

TimeLeft::TimeLeft(std::vector<CaseEstimate> estimates, Seconds now)
    : estimates_(std::move(estimates)), began_(now), updated_(now) {
  estimate_cases_from(0);
}

TimeLeft::Kind TimeLeft::kind_of(const CaseEstimate& estimate) {
  if (estimate.basis == Basis::last_run) return Kind::repeated;
  return estimate.length().is_limit ? Kind::budgeted : Kind::fixed_work;
}

CaseEstimate TimeLeft::at_measured_speed(std::size_t index) const {
  CaseEstimate estimate = estimates_[index];
  if (estimate.guessed_round == Seconds{} || calls_.cases == 0) return estimate;
  estimate.least += estimate.guessed_calls * (calls_.actual / calls_.estimated - 1);
  estimate.basis = Basis::work;
  return estimate;
}

RoughTime TimeLeft::corrected_length(std::size_t index) const {
  const CaseEstimate estimate = at_measured_speed(index);
  const auto kind = static_cast<std::size_t>(kind_of(estimate));
  RoughTime length = estimate.length();
  if (finished_of_kind_.at(kind) >= enough_cases) length.is_limit = length.is_guess = false;
  // A limit stays a limit, though a case or two ended early.
  length.time *= length.is_limit ? std::max(corrections_.at(kind), 1.0) : corrections_.at(kind);
  if (kind_of(estimate) == Kind::budgeted) length.time = std::max(length.time, estimate.least);
  return length;
}

void TimeLeft::estimate_cases_from(std::size_t first) {
  std::array<Experience, kinds> past{};
  std::array<Experience, kinds> future{};
  const auto add = [&](std::array<Experience, kinds>& sums, std::size_t index, Seconds actual) {
    const CaseEstimate estimate = at_measured_speed(index);
    Experience& sum = sums.at(static_cast<std::size_t>(kind_of(estimate)));
    sum = {sum.estimated + estimate.length().time, sum.actual + actual, sum.cases + 1};
  };
  for (const FinishedCase& item : finished_) add(past, item.index, item.length);
  for (std::size_t index = first; index < estimates_.size(); ++index) add(future, index, {});
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    const Experience& seen = past.at(kind);
    finished_of_kind_.at(kind) = seen.cases;
    corrections_.at(kind) = 1;
    if (seen.estimated == Seconds{} || future.at(kind).cases == 0) continue;
    // The finished cases count for less if they are short beside an average one that is to come.
    const Seconds average = future.at(kind).estimated / future.at(kind).cases;
    const double weight = seen.estimated / (seen.estimated + average / 4);
    corrections_.at(kind) = std::pow(seen.actual / seen.estimated, weight);
  }
  later_cases_ = {};
  for (std::size_t index = first; index < estimates_.size(); ++index)
    later_cases_ += corrected_length(index);
}

void TimeLeft::begin_case(std::size_t index, Seconds now) {
  index_ = index;
  began_ = updated_ = now;
  not_begun_ = {};
  first_.reset();
  expected_.reset();
  longest_ = corrected_length(index);
  // A case that is expected to end early may yet use its whole budget.
  if (const Seconds limit = estimates_[index].with_budget; limit > longest_->time) {
    expected_ = longest_;
    longest_ = {.time = limit, .is_limit = true, .is_guess = !estimates_[index].is_from_store()};
  }
  estimate_cases_from(index + 1);
}

void TimeLeft::end_replicate(const RaceState& race, Seconds now) {
  if (first_ && (race.replicates == 1 || race.replicates <= first_->race.replicates)) {
    // The race began again, without slices or with another pair.
    first_.reset();
    expected_.reset();
  }
  // The first replicate also warms up and computes the reference answers, so the pace is that of
  // the later ones. It is taken from the clock, which includes what the budget leaves out.
  const bool has_pace = first_.has_value();
  if (!first_) first_ = {now, race};
  const Seconds pace = has_pace ? (now - first_->time) / (race.replicates - first_->race.replicates)
                                : race.spent / race.replicates;
  const Seconds budgeted = race.spent - first_->race.spent;
  const double stretch = budgeted > Seconds{} ? (now - first_->time) / budgeted : 1;

  const std::int64_t owed = std::max<std::int64_t>(race.least_replicates - race.replicates, 0);
  const Seconds least = pace * owed;
  // A race stops at the replicate that ends nearest to its budget.
  const Seconds budget_left =
      race.budget ? (*race.budget - race.spent) * stretch + pace / 2 : Seconds{};
  const Seconds own = std::max(least, budget_left);
  const Seconds pairs = (race.spent + own) * race.later_pairs;

  const Seconds surely = has_pace ? least : Seconds{};
  if (expected_) expected_ = {std::max(expected_->time - (now - updated_), surely)};
  if (expected_ && (expected_->time == Seconds{} || race.later_pairs > 0)) expected_.reset();
  if (expected_) expected_->time = std::min(expected_->time, own);
  longest_ = {.time = own + pairs, .is_limit = race.budget || !has_pace};
  not_begun_ = std::max(surely - pace, Seconds{}) + pairs;
  updated_ = now;
}

void TimeLeft::end_case(const CaseRecord& record, Seconds now) {
  if (is_typical(record)) {
    finished_.push_back({index_, now - began_});
    const CaseEstimate& estimate = estimates_[index_];
    if (estimate.guessed_round > Seconds{}) {
      calls_ = {calls_.estimated + estimate.guessed_round, calls_.actual + measured_round(record),
                calls_.cases + 1};
    }
  }
  expected_.reset();
  longest_.reset();
  estimate_cases_from(index_ + 1);
}

void TimeLeft::begin_suite_replicate(const SuiteState& suite, Seconds now) {
  if (!std::exchange(is_in_suite_, true)) began_ = now;
  const Seconds pace = suite.replicates > 0 ? suite.spent / suite.replicates : Seconds{};
  const Seconds least = pace * suite.owed_replicates;
  const Seconds end = std::max(suite.budget, (suite.spent + least) * (suite.may_extend ? 2 : 1));
  later_cases_ = {};
  longest_ = {.time = std::max(end - suite.spent, pace),
              .is_limit = end > suite.spent + least,
              .is_guess = suite.replicates == 0};
  // Benchmarks differ too much for one slow replicate to mean that the rest are late.
  not_begun_ = {};
  updated_ = now;
}

std::optional<RoughTime> TimeLeft::at(Seconds now) const {
  if (!longest_) return later_cases_;
  // An overrun is tolerated only while it is small beside the figure that is shown.
  const Seconds tolerance = Seconds(1) + (not_begun_ + later_cases_.time) / 10;
  for (std::optional<RoughTime> left : {expected_, longest_}) {
    if (!left) continue;
    left->time -= now - updated_;
    if (!left->is_unknown && left->time + tolerance < not_begun_) continue;
    left->time = std::max(left->time, not_begun_);
    return *left += later_cases_;
  }
  return std::nullopt;
}

std::string TimeLeft::text(Seconds now) const {
  const std::optional<RoughTime> left = at(now);
  if (left && !left->is_unknown) return left->text() + " left";
  const std::string so_far =
      longest_ ? fmt::format(" ({} so far)", format_rough_time(now - began_)) : "";
  if (left) return "the time left is not known yet" + so_far;
  const bool has_later = later_cases_.time > Seconds{} && !later_cases_.is_unknown;
  return "taking longer than expected" + so_far +
         (has_later ? fmt::format(", then {} more", later_cases_.text()) : "");
}

}  // namespace decodebench::operations
