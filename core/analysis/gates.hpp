// The gates of --fail-on, which decide whether a run or a comparison of two runs passes.
#pragma once

#include "core/analysis/comparison.hpp"
#include "core/analysis/summary.hpp"

namespace decodebench::analysis {

struct GateResult {
  /// `undecided` means that the runs could never have failed the gate, or never have passed it.
  enum class Conclusion : std::uint8_t {
    passed,
    gate_failed,
    undecided,
    variant_failed,
    interrupted
  };

  Conclusion conclusion = Conclusion::passed;
  std::vector<std::string> reasons;
};

class Gates {
 public:
  /// Parses the gates' names. Throws an InputError for an unknown gate, or for `target` if the
  /// campaign has no target.
  Gates(const std::vector<std::string>& names, bool has_target);

  [[nodiscard]] bool any() const { return !enabled_.empty(); }
  /// Checks each variant of a run against the baseline.
  [[nodiscard]] GateResult judge(const Summary& summary) const;
  /// Checks run B against run A.
  [[nodiscard]] GateResult judge(const Comparison& comparison) const;

 private:
  std::set<std::string> enabled_;
  double memory_percent_ = 10;
};

}  // namespace decodebench::analysis
