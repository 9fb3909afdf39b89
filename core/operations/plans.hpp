// From what a user asks for to a plan.
#pragma once

#include "core/campaign/load.hpp"

namespace decodebench::operations {

struct CampaignRequest {
  std::string campaign;  ///< a file, or the bare name of one that ships with the program
  campaign::LoadOptions options;
};

campaign::Plan load_plan(const CampaignRequest& request);
campaign::Plan load_plan(const CampaignRequest& request, campaign::Inspector& inspector);

/// Gives the store's winners to the variants with `tuned: true`, or else to all.
void apply_tuning(campaign::Plan& plan, const std::filesystem::path& store, bool to_all);

}  // namespace decodebench::operations
