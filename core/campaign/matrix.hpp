// Reads the axes and exclusions of a `matrix`, which both cases and variants may have.
#pragma once

#include <functional>
#include <optional>

#include "core/campaign/node.hpp"

namespace decodebench::campaign {

/// Returns an axis's values, each with the axis's name. An axis is a list, a single value, a range,
/// or {file: PATH}. A file gives its distinct lines, each with its location in that file.
std::vector<Node> axis_values(const Node& axis);

/// Returns each axis's value in combination `number` of `count`. The last axis changes fastest.
std::vector<Node> nth_combination(const std::vector<Node>& axes, std::size_t number,
                                  std::size_t count);
/// Counts the combinations of the axes' values, but stops at `limit` + 1.
std::size_t count_combinations(const std::vector<Node>& axes, std::size_t limit);

/// One item of a matrix's `exclude`.
struct Exclusion {
  std::vector<Node> conditions;       ///< Each is an axis. All of them must match.
  std::vector<Node> variants;         ///< If there are any, only these variants are excluded.
  std::optional<std::string> reason;  ///< If set, the combination is kept and shown as skipped.

  /// Returns whether a combination is excluded. `has_value` tests it for one value of one axis.
  [[nodiscard]] bool applies(const std::function<bool(const Node& value)>& has_value) const;
};

std::vector<Exclusion> read_exclusions(const Node& exclude);

/// Expands an item of `variants` into one item for each combination of its `matrix`.
std::vector<Node> expand_variant(const Node& variant, std::size_t limit);

}  // namespace decodebench::campaign
