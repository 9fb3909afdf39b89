// The tests that `decodebench check` runs on a library, and their results.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace decodebench::check {

enum class Test : std::uint8_t {
  version,
  descriptors,
  device,
  inputs,
  lifecycle,
  right_answers,
  awkward_shapes,
  hard_inputs,
  guard_zones,
  inputs_intact,
  changed_inputs,
  memory_growth
};

struct TestInfo {
  const char* name;
  const char* rule;  ///< the rule that a failure breaks, and where to look
};

inline constexpr std::array<TestInfo, 12> tests{{
    {"version",
     "A plugin exports decodebench_plugin, with an ABI version that this host knows, and has every "
     "library that it needs."},
    {"descriptors",
     "Every name, default and function in the descriptors must be usable as it stands. plugin.h "
     "has the rules."},
    {"device", "A device opens, or declines with DCB_UNSUPPORTED and the reason."},
    {"inputs",
     "A workload resolves its cases or refuses them with DCB_INVALID, and makes inputs that depend "
     "on the seed alone."},
    {"lifecycle",
     "The host calls open, load, plan, prepare, run and report, may call close after any of them, "
     "and may then start again in the same process. Look for state that is static, or that close "
     "takes for granted."},
    {"right answers",
     "A call writes every element of every output, to within the workload's tolerance of its "
     "reference. A variant that computes in 16 bits must report its precision."},
    {"awkward shapes",
     "It is right on the ordinary case but not on this one: look at remainders, edges and strides. "
     "A case that it cannot do should be declined in open."},
    {"hard inputs",
     "It is right on ordinary inputs but not on this one: look for a shortcut that takes the sign, "
     "size, strides or shape for granted, and for a value at an edge that is left out."},
    {"guard zones",
     "A call writes nothing outside its outputs. Look for a vector loop without a tail; "
     "'decodebench debug' under a sanitizer finds the line."},
    {"inputs intact", "Inputs are read-only, since the variants share them. Work on a copy."},
    {"changed inputs",
     "The contents and the addresses of the tensors change from call to call. Keep neither an "
     "answer nor a pointer."},
    {"memory growth",
     "What a call allocates it frees or uses again, and close frees the rest. 'decodebench debug' "
     "under a leak checker finds the line."},
}};

inline const TestInfo& info_of(Test test) { return tests.at(static_cast<std::size_t>(test)); }

/// Ordered from best to worst.
enum class CheckResult : std::uint8_t { passed, skipped, warning, failed };
inline const char* name_of(CheckResult outcome) {
  return std::array{"passed", "skipped", "warning", "failed"}.at(static_cast<std::size_t>(outcome));
}

struct Finding {
  std::string subject;  ///< what was tested, as in "variant mine of vae_decode on cpu"
  Test test = Test::version;
  CheckResult outcome = CheckResult::passed;
  std::string detail;
  std::string log;
  std::string case_arguments;  ///< the operands and flags that select the case
  std::string debug_command;   ///< the command line that reproduces a failure
};

using Findings = std::vector<Finding>;

inline std::size_t count(const Findings& findings, CheckResult outcome) {
  return static_cast<std::size_t>(std::ranges::count(findings, outcome, &Finding::outcome));
}

}  // namespace decodebench::check
