// A campaign, from its file to its summary.
#pragma once

#include "core/analysis/gates.hpp"
#include "core/operations/estimate.hpp"
#include "core/operations/plans.hpp"

namespace decodebench::operations {

struct RunRequest : CampaignRequest {
  std::filesystem::path store;
  std::string label;
  std::string command;               ///< that repeats it
  std::optional<std::string> shard;  ///< as "I/N"
  std::vector<std::string> gates;
  bool tuned = false;
  bool resume = false;
  store::Store::Detail detail = store::Store::Detail::samples;  ///< of the summary
};

struct Forecast {
  campaign::Plan plan;
  std::vector<CaseEstimate> estimates;  ///< of what is left to do
};

/// Hears how a run is going. Cases are numbered as in the plan.
class Progress {
 public:
  virtual ~Progress() = default;

  /// What a user must hear even from a quiet run, such as that it waits for a device.
  virtual void notice(const std::string& line) = 0;
  /// What a quiet run leaves out, such as that a revision is being built.
  virtual void info(const std::string& line) { notice(line); }
  /// The forecast lasts until the run ends.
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

/// Measures nothing, and makes no store.
Forecast forecast_run(const RunRequest& request, Progress& progress);

/// Waits for the devices, and saves after every replicate. An interrupt ends it early, with what
/// was measured kept.
RunResult run_campaign(const RunRequest& request, Progress& progress);
/// The same, with this plan in place of the request's campaign.
RunResult run_campaign(campaign::Plan plan, const RunRequest& request, Progress& progress);

}  // namespace decodebench::operations
