#include "core/operations/plans.hpp"

#include <algorithm>

#include "core/base/locations.hpp"
#include "core/suites/expand.hpp"
#include "core/system/machine.hpp"
#include "core/tuning/subjects.hpp"
#include "core/workers/worker_inspector.hpp"

namespace decodebench::operations {
namespace {

/// Resolves a campaign's name. A bare name that is not a file may name a shipped campaign.
std::filesystem::path campaign_file(const std::string& name) {
  const std::filesystem::path shipped =
      installed_prefix() / "share/decodebench/configs" / (name + ".yaml");
  std::error_code ignored;
  const bool bare = name.find_first_of("/.") == std::string::npos &&
                    !std::filesystem::is_regular_file(name, ignored);
  return bare && std::filesystem::exists(shipped, ignored) ? shipped : std::filesystem::path(name);
}

}  // namespace

campaign::Plan load_plan(const CampaignRequest& request) {
  workers::WorkerInspector inspector;
  return load_plan(request, inspector);
}

campaign::Plan load_plan(const CampaignRequest& request, campaign::Inspector& inspector) {
  campaign::Plan plan =
      campaign::load_campaign(campaign_file(request.campaign), request.options, inspector);
  // A revision's suites are listed later, once its environment leads to its own code.
  if (!request.options.tree) suites::expand_suites(plan);
  return plan;
}

void apply_tuning(campaign::Plan& plan, const std::filesystem::path& store, bool to_all) {
  if (!to_all && std::ranges::none_of(plan.variants, &campaign::PlannedVariant::wants_tuned))
    return;
  const std::optional<store::Store> opened = store::Store::open_if_exists(store);
  tuning::apply_winners(plan, opened ? &*opened : nullptr, to_all, system::this_machine());
}

}  // namespace decodebench::operations
