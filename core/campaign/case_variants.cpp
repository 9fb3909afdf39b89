#include "core/campaign/case_variants.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"
#include "core/campaign/parameters.hpp"

namespace decodebench::campaign {

void CaseVariantPlanner::apply(CaseDraft& draft) {
  if (draft.planned.settings.skip || (draft.for_variants.empty() && draft.skipped_variants.empty()))
    return;
  std::pair key(Texts{}, draft.skipped_variants);
  for (const Node& entry : draft.for_variants) key.first[entry.name] = entry.text;
  if (!known_.contains(key)) known_[key] = work_out(draft);
  draft.planned.case_variants = known_.at(key).case_variants;
  draft.obstacle = known_.at(key).obstacle;
}

void CaseVariantPlanner::set_option(std::vector<VariantEntry>& entries, Node option) const {
  const std::string owner = option.name.substr(0, option.name.rfind('.'));
  option.name.erase(0, owner.size() + 1);
  if (VariantEntry* named = find_named(entries, owner)) return set_entry(named->options, option);
  bool taken = false;
  for (const VariantInfo& info : catalog_.variants(plan_.workload.name)) {
    for (VariantEntry& entry : entries) {
      if (entry.use.text != info.name || find_named(info.options, option.name) == nullptr) continue;
      set_entry(entry.options, option);
      taken = true;
    }
  }
  if (!taken) option.name_where.refuse(fmt::format("no variant has the option '{}'", option.name));
}

CaseVariantPlanner::Known CaseVariantPlanner::work_out(const CaseDraft& draft) const {
  std::vector<VariantEntry> entries = entries_;
  const Node* device = device_;
  for (const Node& entry : draft.for_variants) {
    if (entry.name != "device" && entry.name != "measure.device") {
      set_option(entries, entry);
      continue;
    }
    device = &entry;
    if (auto obstacle = Devices(catalog_, inspector_).obstacle(entry.text, entry.where))
      return {nullptr, obstacle};
  }
  Plan own{.workload = plan_.workload};
  plan_variants(own, entries, device, catalog_, inspector_);
  for (const auto& [name, reason] : draft.skipped_variants) {
    find_named(own.variants, name)->planning_failure.emplace(Status::skipped, reason).subject =
        "exclude";
  }
  return {std::make_shared<CaseVariants>(CaseVariants{own.variants, own.reference})};
}

}  // namespace decodebench::campaign
