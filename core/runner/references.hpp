// The right answers to a case's two check inputs.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "core/runner/case_workers.hpp"

namespace decodebench::runner {

/// Fixed, so that answers can be kept from one run to the next. Where they fall is not.
inline constexpr std::array<std::uint64_t, 2> check_seeds{0x636865636b31, 0x636865636b32};

/// In the order of the seeds.
using CheckAnswers = std::vector<Answer>;

class References {
 public:
  /// `on_compute` is told before the reference variant is started.
  References(const campaign::Plan& plan, const campaign::PlannedCase& item, InputSource& source,
             std::function<void()> on_compute);

  /// For the adjustable parameters that a variant says it used. May overwrite the source's inputs.
  /// Throws a Failure if the reference does.
  const CheckAnswers& following(const Values& used) { return answers(used, check_seeds.size()); }
  /// The same, for the first check input alone, which is all that it may write to the source.
  const Answer& first_following(const Values& used) { return answers(used, 1).front(); }
  /// Without approximation.
  const CheckAnswers& exact() { return following(plan_.exact_parameters); }
  /// Throws a Failure if there is none.
  [[nodiscard]] double tolerance_for(const std::string& precision) const;

 private:
  [[nodiscard]] Arguments parameters_for(const Values& used) const;
  [[nodiscard]] std::string key_of(const Arguments& parameters) const;
  /// At least `count` of them.
  const CheckAnswers& answers(const Values& used, std::size_t count);
  void fetch(const Arguments& parameters, const std::string& key, std::size_t count);

  const campaign::Plan& plan_;
  const campaign::PlannedCase& case_;
  InputSource& source_;
  std::function<void()> on_compute_;
  std::map<std::string, CheckAnswers> known_;
  std::map<std::string, Failure> failed_;
};

}  // namespace decodebench::runner
