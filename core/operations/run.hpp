// Runs a campaign: plans it, measures or resumes it, and summarises the stored run.
#pragma once

#include "core/analysis/gates.hpp"
#include "core/operations/plans.hpp"
#include "core/operations/progress.hpp"

namespace decodebench::operations {

struct RunRequest : CampaignRequest {
  std::filesystem::path store;
  std::string label;
  std::string command;               ///< the command line that repeats the run
  std::optional<std::string> shard;  ///< written as "I/N"
  std::vector<std::string> gates;
  bool tuned = false;
  bool resume = false;
  /// how much of the run to load for the summary
  store::Store::Detail detail = store::Store::Detail::samples;
  bool profile = false;
};

struct RunResult {
  analysis::Summary summary;
  analysis::GateResult gates;
};

/// Plans and estimates a run, without measuring anything or creating a store.
Forecast forecast_run(const RunRequest& request, Progress& progress);

/// Runs the campaign once its devices are free, and saves after every replicate. An interrupt ends
/// the run early, and keeps what was measured.
RunResult run_campaign(const RunRequest& request, Progress& progress);
/// Runs this plan instead of the request's campaign.
RunResult run_campaign(campaign::Plan plan, const RunRequest& request, Progress& progress);

}  // namespace decodebench::operations
