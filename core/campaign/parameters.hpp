// Parses the user's text into typed values, following each parameter's ParameterInfo.
#pragma once

#include <span>

#include "core/campaign/node.hpp"
#include "core/protocol/descriptions.hpp"

namespace decodebench::campaign {

/// Parses a node's text. Refuses a value of the wrong type or out of bounds.
Value parse_value(const ParameterInfo& parameter, const Node& node);

/// Parses text that a plugin declared, such as a default. Bad text is reported as the plugin's bug.
Value parse_plugin_value(const ParameterInfo& parameter, const std::string& text,
                         const Location& error_location);

/// Gives each parameter in `table` its value from `entries`, or its default. Other entries are
/// ignored. A required parameter that is missing is reported at `owner`.
Arguments bind_arguments(std::span<const ParameterInfo> table, const std::vector<Node>& entries,
                         const Location& owner);

/// Describes the values that a parameter takes, such as "a whole number from 1 to 64, or auto".
std::string describe_type(const ParameterInfo& parameter);

/// Adds the entry, or replaces the one of the same name.
void set_entry(std::vector<Node>& entries, const Node& entry);

}  // namespace decodebench::campaign
