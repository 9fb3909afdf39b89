// What --fail-on makes of a run, or of two.
#pragma once

#include "core/analysis/comparison.hpp"
#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

struct GateResult {
  /// `undecided` means that the runs could never have failed the gate, or never have passed it.
  enum class Outcome : std::uint8_t { passed, gate_failed, undecided, variant_failed, interrupted };

  Outcome outcome = Outcome::passed;
  std::vector<std::string> reasons;
};

class Gates {
 public:
  /// Throws an InputError for an unknown gate, or for `target` where there is none.
  Gates(const std::vector<std::string>& names, bool has_target);

  [[nodiscard]] bool any() const { return !chosen_.empty(); }
  /// Each variant against the baseline.
  [[nodiscard]] GateResult judge(const Summary& summary) const;
  /// B against A.
  [[nodiscard]] GateResult judge(const Comparison& comparison) const;

 private:
  std::set<std::string> chosen_;
  double memory_percent_ = 10;
};

}  // namespace decodebench::analysis
