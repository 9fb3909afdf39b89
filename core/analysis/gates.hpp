// What --fail-on makes of a run, or of two.
#pragma once

#include "core/analysis/comparison.hpp"
#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

struct GateResult {
  /// `undecided` means that the runs could never have failed the gate, or never have passed it.
  enum class Outcome : std::uint8_t { passed, gate_failed, undecided, variant_failed, interrupted };

  void fail(const char* gate, const std::string& why);

  Outcome outcome = Outcome::passed;
  std::vector<std::string> reasons;
};

struct Gates {
  /// Throws an InputError for an unknown gate, or for `target` where there is none.
  Gates(const std::vector<std::string>& names, bool has_target);

  [[nodiscard]] bool any() const { return regression || target; }
  [[nodiscard]] GateResult judge(const Summary& summary) const;
  [[nodiscard]] GateResult judge(const Comparison& comparison) const;

  bool regression = false;
  bool target = false;
};

}  // namespace decodebench::analysis
