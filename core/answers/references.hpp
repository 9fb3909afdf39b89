// The right answers to a case's inputs.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "core/workers/case_workers.hpp"

namespace decodebench::answers {

/// Fixed, so that their answers can be kept from one run to the next. No sample uses them, since a
/// variant could keep those answers too.
inline constexpr std::array<std::uint64_t, 2> check_seeds{0x636865636b31, 0x636865636b32};

/// How far the user's `input` is varied: as little as tells answers in fp32 apart, and enough for
/// any tolerance.
inline constexpr double slight_noise = 0.01;
inline constexpr double strong_noise = 0.3;

/// In the order of the check inputs.
using CheckAnswers = std::vector<Answer>;

/// Members that give answers throw a Failure if the reference does. They leave the source's inputs
/// as they were.
class References {
 public:
  /// `on_compute` is told before the reference variant is started.
  References(const campaign::Plan& plan, const campaign::PlannedCase& item,
             workers::WorkloadWorker& source, std::function<void()> on_compute);

  [[nodiscard]] const std::vector<InputChoice>& checks() const { return checks_; }
  /// Whether an `input` is varied slightly or not at all, because the case asks for that or the
  /// reference has failed on more.
  [[nodiscard]] bool input_is_fragile() const { return !checks_[1].varies_integers; }

  /// For the adjustable parameters that a variant says it used.
  const CheckAnswers& for_parameters(const Values& used) { return answers(used, checks_.size()); }
  /// The same, for the first check input alone.
  const Answer& first_for_parameters(const Values& used) { return answers(used, 1).front(); }
  /// Without approximation.
  const CheckAnswers& exact() { return for_parameters(plan_.exact_parameters); }
  /// To any input. It is not kept.
  Answer answer_to(const InputChoice& input, const Values& used);
  /// Computes those of `following` again, if they came from the disk. False if they did not.
  bool recompute(const Values& used);

  /// Throws a Failure if there is none.
  [[nodiscard]] double tolerance_for(const std::string& precision) const;
  /// On all of the above.
  [[nodiscard]] Seconds spent() const { return spent_; }

 private:
  [[nodiscard]] Arguments parameters_for(const Values& used) const;
  [[nodiscard]] std::string key_of(const Arguments& parameters) const;
  /// At least `count` of them.
  const CheckAnswers& answers(const Values& used, std::size_t count);
  void fetch(const Arguments& parameters, const std::string& key, std::size_t count);
  std::unique_ptr<workers::StandaloneVariant> start(const Arguments& parameters,
                                                    const system::FileTrace* trace = nullptr);
  template <class Work>
  void as_reference_work(const Work& work);

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  workers::WorkloadWorker& source_;
  std::function<void()> on_compute_;
  /// The first is the user's `input` as it is.
  std::vector<InputChoice> checks_{{check_seeds[0]}, {check_seeds[1], strong_noise, true}};
  std::map<std::string, CheckAnswers> known_;
  std::map<std::string, Failure> failed_;
  std::set<std::string> from_disk_;
  bool trusts_disk_ = true;
  Seconds spent_{};
};

}  // namespace decodebench::answers
