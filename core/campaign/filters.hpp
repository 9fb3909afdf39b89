// Selects the cases that --filter names.
#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace decodebench::campaign {

/// Removes the cases whose names match none of the filters, if there are any. Throws an InputError
/// if no case is left.
template <class Case, class NameOf>
void apply_filters(std::vector<Case>& cases, const std::vector<std::string>& filters,
                   const NameOf& name_of) {
  if (filters.empty()) return;
  const std::string example = name_of(cases.front());
  std::erase_if(cases, [&](const Case& item) {
    return std::ranges::none_of(
        filters, [&](const std::string& filter) { return matches_loosely(name_of(item), filter); });
  });
  if (cases.empty()) {
    throw InputError(fmt::format(
        "--filter {}: no case matches; the first is named '{}', and --dry-run lists them all",
        join(filters, ", "), example));
  }
}

}  // namespace decodebench::campaign
