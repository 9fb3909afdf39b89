// Reads and checks the settings that say which hard inputs are tried, and with which values.
#pragma once

#include "core/campaign/node.hpp"
#include "core/protocol/descriptions.hpp"

namespace decodebench::campaign {

/// The setting `measure.hard_inputs`.
struct HardSelection {
  bool is_off = false;
  bool has_time_limit = true;
  std::vector<std::string> only;    ///< If there are any, a kind must match one of these patterns.
  std::vector<std::string> except;  ///< No part of a kind's name may match one of these patterns.

  [[nodiscard]] bool includes(const std::string& kind) const;
};

HardSelection read_hard_selection(const Node& node);

/// Reads `measure.domains`, which is text such as "x=0..1, weights=positive, mask=fixed".
std::vector<Domain> read_domains(const Node& node);

struct Plan;
/// Throws an InputError if those settings name a kind or an input that no case of the plan has.
void check_hard_settings(const Plan& plan);

}  // namespace decodebench::campaign
