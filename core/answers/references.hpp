// Computes the reference variant's answers for one case, and caches those to the check inputs.
#pragma once

#include <array>
#include <functional>
#include <set>

#include "core/answers/workload.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::answers {

/// The seeds of the two check inputs. They are fixed, so that their reference answers can be cached
/// across runs. No timed sample uses them, since a variant could cache those answers too.
inline constexpr std::array<std::uint64_t, 2> check_seeds{0x636865636b31, 0x636865636b32};

/// The least noise added to the user's `input` that still tells two answers in fp32 apart.
inline constexpr double slight_noise = 0.01;
/// Enough noise to tell two answers apart at any tolerance.
inline constexpr double strong_noise = 0.3;

/// One answer for each check input, in order.
using CheckAnswers = std::vector<Answer>;

/// Members that return answers throw a Failure if the reference fails. They leave the workload's
/// inputs as they were. `used` is the adjustable parameters that a variant says it used.
class References {
 public:
  /// `on_compute` is called before the reference variant is started.
  References(const campaign::Plan& plan, const campaign::PlannedCase& item, Workload& workload,
             std::function<void()> on_compute);

  [[nodiscard]] const std::vector<InputChoice>& checks() const { return checks_; }
  /// Whether the user's `input` is varied only slightly or not at all, because the case asks for
  /// that or the reference has failed on more noise.
  [[nodiscard]] bool limits_input_noise() const { return !checks_[1].varies_integers; }

  /// Returns the answers to the check inputs.
  const CheckAnswers& for_parameters(const Values& used) { return answers(used, checks_.size()); }
  /// Returns the answer to the first check input, without computing the second.
  const Answer& first_for_parameters(const Values& used) { return answers(used, 1).front(); }
  /// Returns the answers to the check inputs, computed without any approximation.
  const CheckAnswers& exact() { return for_parameters(plan_.exact_parameters); }
  /// Computes the answer to any input. It is not cached.
  Answer answer_to(const InputChoice& input, const Values& used);
  /// If the answers to the check inputs came from the disk, computes them again and returns true.
  bool recompute(const Values& used);

  /// Returns the parameters with which the reference must run.
  [[nodiscard]] Arguments parameters_for(const Values& used) const;
  /// Returns the time spent on reference answers, which the case's budget leaves out.
  [[nodiscard]] Seconds spent() const { return spent_; }

 private:
  [[nodiscard]] std::string key_of(const Arguments& parameters) const;
  /// Returns the answers to at least the first `count` check inputs.
  const CheckAnswers& answers(const Values& used, std::size_t count);
  /// Fills `known_[key]` up to `count` answers, from the disk or by running the reference.
  void fetch(const Arguments& parameters, const std::string& key, std::size_t count);
  /// Runs `work`, adds its time to `spent`, restores the inputs, and blames a Failure on the
  /// reference.
  template <class Work>
  void as_reference_work(const Work& work);

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  Workload& workload_;
  std::function<void()> on_compute_;
  /// The first check input has no noise, so it is the user's `input` as given.
  std::vector<InputChoice> checks_{{check_seeds[0]}, {check_seeds[1], strong_noise, true}};
  std::map<std::string, CheckAnswers> known_;
  std::map<std::string, Failure> failed_;
  std::set<std::string> from_disk_;
  bool trusts_disk_ = true;
  Seconds spent_{};
};

}  // namespace decodebench::answers
