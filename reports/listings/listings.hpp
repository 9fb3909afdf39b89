// What `plugins`, `doctor`, `check` and `run --dry-run` print.
#pragma once

#include <span>
#include <string>

#include "core/check/findings.hpp"
#include "core/operations/estimate.hpp"
#include "core/operations/gpu_check.hpp"

namespace decodebench::reports {

std::string plugins_text(const campaign::Catalog& catalog,
                         std::span<const operations::DeviceState> devices);
std::string plugins_json(const campaign::Catalog& catalog,
                         std::span<const operations::DeviceState> devices);

std::string doctor_text(const operations::Diagnosis& diagnosis);
std::string doctor_json(const operations::Diagnosis& diagnosis);

/// Returns a line such as "GPU checks: 1 failed, 8 passed, in 40 s."
std::string gpu_check_headline(const operations::GpuCheck& check);
std::string gpu_check_text(const operations::GpuCheck& check);
std::string gpu_check_json(const operations::GpuCheck& check);

std::string findings_text(const check::Findings& findings);
std::string findings_json(const check::Findings& findings, const std::string& library);

/// Returns a line such as "Demo: 4 cases, 2 variants on cpu; about 50 s".
std::string plan_headline(const campaign::Plan& plan,
                          std::span<const operations::CaseEstimate> estimates);
/// Returns a sentence for each variant that could not be loaded, and so will not run.
std::vector<std::string> unloadable_variant_notes(const campaign::Plan& plan);
std::string plan_text(const campaign::Plan& plan,
                      std::span<const operations::CaseEstimate> estimates);
std::string plan_json(const campaign::Plan& plan,
                      std::span<const operations::CaseEstimate> estimates);

}  // namespace decodebench::reports
