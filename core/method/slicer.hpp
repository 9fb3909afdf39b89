// Decides whether a race's calls take turns in slices, and runs such rounds.
#pragma once

#include <functional>

#include "core/method/contestant.hpp"

namespace decodebench::method {

class Slicer {
 public:
  using Group = std::vector<std::size_t>;
  /// What the race does for it.
  struct Race {
    /// Runs the action, and retires the variant if that throws a Failure.
    std::function<void(std::size_t variant, const std::function<void(Contestant&)>&)> attempt;
    /// Is told whose fault it is that calls are paired whole, as the end of a sentence.
    std::function<void(std::size_t variant, const std::string& reason)> object;
    std::function<void(const std::string& activity)> step;
  };

  /// All but `race` must outlive it.
  Slicer(const campaign::Settings& settings, Bench& bench, std::vector<Contestant>& contestants,
         Random& random, Race race);

  /// Thrown when slices turn out to mislead. The samples taken with them are void.
  struct SlicesRejected {};

  /// Call this once the variants are warm. It may time some calls to find out.
  void decide(const Group& active);
  [[nodiscard]] bool is_on() const { return on_; }
  /// Takes one sample of each, in this order, on the inputs that were fed last. Throws Misled.
  void take_samples(const Group& order, Sample place);
  /// Times a round of whole calls, which is not stored, and holds the slices against all such
  /// rounds. Throws Misled.
  void check_against_whole_calls(const Group& active);

 private:
  /// Returns false if a variant failed.
  bool time_whole_round(const Group& active);
  [[nodiscard]] std::optional<std::size_t> find_favoured(const Group& active, double tail);
  bool passes_trials(const Group& active);
  /// None if a variant failed or waited.
  std::optional<std::vector<Seconds>> try_round(const Group& active, Seconds slice);
  /// Empty for those that failed.
  std::vector<std::optional<Timing>> run_round(const Group& order, Seconds slice);
  [[nodiscard]] bool rejects_for_waiting(const Group& group) const;

  const campaign::Settings& settings_;
  Bench& bench_;
  std::vector<Contestant>& contestants_;
  Random& random_;
  Race race_;
  bool on_ = false;
  std::map<std::size_t, TimedBothWays> times_;  // by variant
};

}  // namespace decodebench::method
