// Decides whether a race's calls take turns in slices, and runs such rounds.
#pragma once

#include <functional>

#include "core/method/contestant.hpp"

namespace decodebench::method {

class Slicer {
 public:
  using Group = std::vector<std::size_t>;
  /// Callbacks into the race.
  struct Race {
    /// Runs the action, and takes the variant out of the race if that throws a Failure.
    std::function<void(std::size_t variant, const std::function<void(Contestant&)>&)> attempt;
    /// Reports the variant that rules slices out. The reason continues a sentence about it.
    std::function<void(std::size_t variant, const std::string& reason)> reject;
    std::function<void(const std::string& activity)> step;
  };

  /// All the arguments but `race` must outlive the slicer.
  Slicer(const campaign::Settings& settings, Bench& bench, std::vector<Contestant>& contestants,
         Random& random, Race race);

  /// Thrown when slices turn out to distort the times. The sliced samples must be discarded.
  struct SlicesRejected {};

  /// Decides whether to slice, which may take some trial calls. The variants must be warm.
  void decide(const Group& active);
  [[nodiscard]] bool is_on() const { return on_; }
  /// Takes one sample of each variant, in this order, on the current inputs. Throws SlicesRejected.
  void take_samples(const Group& order, Sample place);
  /// Times a round of whole calls, which is not stored, and compares the sliced times with all such
  /// rounds. Throws SlicesRejected.
  void check_against_whole_calls(const Group& active);

 private:
  /// Returns false if a variant failed.
  bool time_whole_round(const Group& active);
  [[nodiscard]] std::optional<std::size_t> find_favoured(const Group& active, double tail);
  bool passes_trials(const Group& active);
  /// Times a trial round. Returns nullopt if a variant failed or waited.
  std::optional<std::vector<Seconds>> try_round(const Group& active, Seconds slice);
  /// Returns each variant's time, or nullopt for one that failed.
  std::vector<std::optional<Timing>> run_round(const Group& order, Seconds slice);
  [[nodiscard]] bool rejects_for_waiting(const Group& group) const;

  const campaign::Settings& settings_;
  Bench& bench_;
  Slices* slices_ = bench_.slices();
  std::vector<Contestant>& contestants_;
  Random& random_;
  Race race_;
  bool on_ = false;
  std::map<std::size_t, TimedBothWays> times_;  // by variant
};

}  // namespace decodebench::method
