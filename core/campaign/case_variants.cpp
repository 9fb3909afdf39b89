#include "core/campaign/case_variants.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "core/campaign/parameters.hpp"

namespace decodebench::campaign {

void CaseVariantPlanner::apply(CaseDraft& draft) {
  if (draft.planned.settings.skip ||
      (draft.variant_overrides.empty() && draft.skipped_variants.empty()))
    return;
  std::pair key(Texts{}, draft.skipped_variants);
  for (const Node& entry : draft.variant_overrides) key.first[entry.name] = entry.text;
  if (!cache_.contains(key)) cache_[key] = plan_for(draft);
  draft.planned.case_variants = cache_.at(key).case_variants;
  draft.device_error = cache_.at(key).device_error;
}

void CaseVariantPlanner::set_option(std::vector<VariantEntry>& entries, Node option) const {
  const std::string owner = option.name.substr(0, option.name.rfind('.'));
  option.name.erase(0, owner.size() + 1);
  if (VariantEntry* named = find_named(entries, owner)) return set_entry(named->options, option);
  bool accepted = false;
  for (const VariantInfo& info : catalog_.variants(plan_.workload.name)) {
    for (VariantEntry& entry : entries) {
      if (entry.use.text != info.name || find_named(info.options, option.name) == nullptr) continue;
      set_entry(entry.options, option);
      accepted = true;
    }
  }
  if (!accepted)
    option.name_where.refuse(fmt::format("no variant has the option '{}'", option.name));
}

CaseVariantPlanner::Result CaseVariantPlanner::plan_for(const CaseDraft& draft) const {
  std::vector<VariantEntry> entries = entries_;
  const Node* device = device_;
  for (const Node& entry : draft.variant_overrides) {
    if (entry.name != "device" && entry.name != "measure.device") {
      set_option(entries, entry);
      continue;
    }
    device = &entry;
    if (auto device_error =
            DeviceResolver(catalog_, inspector_).unavailable_reason(entry.text, entry.where))
      return {nullptr, device_error};
  }
  Plan case_plan{.workload = plan_.workload};
  plan_variants(case_plan, entries, device, catalog_, inspector_);
  for (const auto& [name, reason] : draft.skipped_variants) {
    find_named(case_plan.variants, name)
        ->planning_failure.emplace(Status::skipped, reason, Failure::Kind::excluded);
  }
  return {std::make_shared<CaseVariants>(CaseVariants{case_plan.variants, case_plan.reference})};
}

}  // namespace decodebench::campaign
