// Plans the variants again for a case that sets its own device or options, or excludes a variant.
#pragma once

#include "core/campaign/cases.hpp"
#include "core/campaign/devices.hpp"
#include "core/campaign/variants.hpp"

namespace decodebench::campaign {

class CaseVariantPlanner {
 public:
  /// The arguments must outlive the planner. `device` is the campaign's `device` key, or null.
  CaseVariantPlanner(const Plan& plan, const std::vector<VariantEntry>& entries, const Node* device,
                     const Catalog& catalog, Inspector& inspector)
      : plan_(plan), entries_(entries), device_(device), catalog_(catalog), inspector_(inspector) {}

  /// Sets the draft's `case_variants` if they differ from the plan's, or its `device_error` if the
  /// device that it names is unavailable.
  void apply(CaseDraft& draft);

 private:
  struct Result {
    std::shared_ptr<const CaseVariants> case_variants;
    std::optional<std::string> device_error;
  };

  [[nodiscard]] Result plan_for(const CaseDraft& draft) const;
  /// Applies VARIANT.OPTION to that variant, or options.OPTION to every variant with the option.
  void set_option(std::vector<VariantEntry>& entries, Node option) const;

  const Plan& plan_;
  const std::vector<VariantEntry>& entries_;
  const Node* device_;
  const Catalog& catalog_;
  Inspector& inspector_;
  /// Cases with the same overrides and the same skipped variants share one result.
  std::map<std::pair<Texts, Texts>, Result> cache_;
};

}  // namespace decodebench::campaign
