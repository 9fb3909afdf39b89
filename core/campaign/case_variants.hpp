// The variants of the cases that name a device or options, or leave a variant out.
#pragma once

#include "core/campaign/cases.hpp"
#include "core/campaign/devices.hpp"
#include "core/campaign/variants.hpp"

namespace decodebench::campaign {

class CaseVariantPlanner {
 public:
  /// Its arguments must outlive it. `device` is the campaign's, and may be null.
  CaseVariantPlanner(const Plan& plan, const std::vector<VariantEntry>& entries, const Node* device,
                     const Catalog& catalog, Inspector& inspector)
      : plan_(plan), entries_(entries), device_(device), catalog_(catalog), inspector_(inspector) {}

  /// Gives the draft its lineup if it needs one, or its obstacle if its device is not to be had.
  void apply(CaseDraft& draft);

 private:
  struct Known {
    std::shared_ptr<const CaseVariants> case_variants;
    std::optional<std::string> obstacle;
  };

  [[nodiscard]] Known work_out(const CaseDraft& draft) const;
  void set_option(std::vector<VariantEntry>& entries, Node option) const;

  const Plan& plan_;
  const std::vector<VariantEntry>& entries_;
  const Node* device_;
  const Catalog& catalog_;
  Inspector& inspector_;
  std::map<std::pair<Texts, Texts>, Known> known_;
};

}  // namespace decodebench::campaign
