// Loads the campaign that a user names into a plan.
#pragma once

#include "core/campaign/load.hpp"

namespace decodebench::operations {

struct CampaignRequest {
  std::string campaign;  ///< a file, or the bare name of one that ships with the program
  campaign::LoadOptions options;
};

campaign::Plan load_plan(const CampaignRequest& request);
campaign::Plan load_plan(const CampaignRequest& request, campaign::Inspector& inspector);

/// Applies the stored tuning results to the variants with `tuned: true`, or to all if `to_all`.
void apply_tuning(campaign::Plan& plan, const std::filesystem::path& store, bool to_all);

}  // namespace decodebench::operations
