// Runs a campaign: plans it, measures or resumes it, and summarises the stored run.
#pragma once

#include "core/analysis/gates.hpp"
#include "core/operations/estimate.hpp"
#include "core/operations/plans.hpp"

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
};

/// A plan, with an estimate of how long it will take.
struct Forecast {
  campaign::Plan plan;
  std::vector<CaseEstimate> estimates;  ///< cover only the work that is left
};

/// Receives the progress of a run. Cases are numbered as in the plan.
class Progress {
 public:
  virtual ~Progress() = default;

  /// Reports what the user must see even in a quiet run, such as a wait for a device.
  virtual void notice(const std::string& line) = 0;
  /// Reports what a quiet run leaves out, such as the start of a revision's build.
  virtual void info(const std::string& line) { notice(line); }
  /// Called when measuring starts. `forecast` stays valid until the run ends.
  virtual void began(const Forecast& forecast) = 0;
  virtual void case_began(std::size_t index) = 0;
  virtual void step(const std::string& activity) = 0;
  virtual void case_time_left(Seconds left) = 0;
  virtual void case_ended(const CaseRecord& record) = 0;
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
