// From the user's text to typed values, by a table of ParameterInfo.
#pragma once

#include <span>

#include "core/campaign/node.hpp"
#include "core/protocol/descriptions.hpp"

namespace decodebench::campaign {

/// Refuses a value of the wrong type or out of bounds.
Value parse_value(const ParameterInfo& parameter, const Node& node);

/// The same for text that a plugin wrote, such as a default. `blame` is shown if it is bad.
Value parse_plugin_value(const ParameterInfo& parameter, const std::string& text,
                         const Location& blame);

/// A value for each of `table` that is among `entries` or has a default. Other entries are ignored.
/// A missing, required one is blamed on `owner`.
Arguments bind_arguments(std::span<const ParameterInfo> table, const std::vector<Node>& entries,
                         const Location& owner);

/// What a parameter takes: "a whole number from 1 to 64, or auto".
std::string describe_type(const ParameterInfo& parameter);

/// Adds the entry, or replaces the one of the same name.
void set_entry(std::vector<Node>& entries, const Node& entry);

}  // namespace decodebench::campaign
