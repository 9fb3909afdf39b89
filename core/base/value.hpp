// Defines the typed value of a parameter, option or setting, and maps from names to values.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace decodebench {

using Value = std::variant<bool, std::int64_t, double, std::string>;
using Values = std::map<std::string, Value>;
using Texts = std::map<std::string, std::string>;
using Numbers = std::map<std::string, double>;
/// Named numbers that keep the order in which they were added.
using NumberList = std::vector<std::pair<std::string, double>>;

/// Returns the number with this name, after appending it as 0 if it is missing.
double& find_or_append(NumberList& list, const std::string& name);

/// A set of values. `given` names those that the user wrote, and the rest are defaults.
struct Arguments {
  Values values;
  std::set<std::string> given;
};

/// Formats a value as a user would write it. Different numbers give different texts.
std::string to_text(const Value& value);

/// Formats values as in "height=256 width=512".
std::string to_text(const Values& values);

/// Returns a line such as "height: 256, then 512" for each name whose text differs.
std::vector<std::string> describe_differences(const Texts& before, const Texts& after);

template <class T>
std::optional<T> find_value(const Values& values, const std::string& name) {
  const auto found = values.find(name);
  if (found == values.end()) return std::nullopt;
  return std::get<T>(found->second);
}

}  // namespace decodebench
