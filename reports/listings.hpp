// What `plugins`, `check` and `run --dry-run` print.
#pragma once

#include <map>
#include <span>
#include <string>

#include "core/campaign/catalog.hpp"
#include "core/check/findings.hpp"
#include "core/runner/estimate.hpp"

namespace decodebench::reports {

struct DeviceState {
  DeviceInfo info;
  Texts identity;
  std::string unavailable;  ///< the reason, if it did not open
  Numbers copy_rates;       ///< bytes a second, by direction; only `doctor` measures them
};

std::string plugins_text(const campaign::Catalog& catalog, std::span<const DeviceState> devices);
std::string plugins_json(const campaign::Catalog& catalog, std::span<const DeviceState> devices);

std::string findings_text(const check::Findings& findings, const std::string& library);
std::string findings_json(const check::Findings& findings, const std::string& library);

/// "Demo: 4 cases, 2 variants on cpu; about 50 s"
std::string plan_headline(const campaign::Plan& plan,
                          std::span<const runner::CaseEstimate> estimates);
/// A sentence for each variant that is already known not to run.
std::vector<std::string> plan_absences(const campaign::Plan& plan);
std::string plan_text(const campaign::Plan& plan, std::span<const runner::CaseEstimate> estimates);
std::string plan_json(const campaign::Plan& plan, std::span<const runner::CaseEstimate> estimates);

}  // namespace decodebench::reports
