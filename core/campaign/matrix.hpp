// What the matrices of cases and of variants share: their axes, and their exclusions.
#pragma once

#include <functional>
#include <optional>

#include "core/campaign/node.hpp"

namespace decodebench::campaign {

/// An axis's values, each named as the axis is: a list, a lone value, a range, or with `{file:
/// PATH}` that file's distinct lines, which then know their places in it.
std::vector<Node> values_of_axis(const Node& axis);

/// The value of each axis in one of `count` combinations. The last axis changes fastest.
std::vector<Node> combination_of(const std::vector<Node>& axes, std::size_t number,
                                 std::size_t count);
/// Capped at `most` + 1.
std::size_t count_combinations(const std::vector<Node>& axes, std::size_t most);

/// One item of a matrix's `exclude`.
struct Exclusion {
  std::vector<Node> conditions;       ///< axes, all of which must hold
  std::vector<Node> variants;         ///< the only ones that it concerns, if any
  std::optional<std::string> reason;  ///< with one, the combination is kept, and shown as skipped

  /// `holds` says whether the combination has this value.
  [[nodiscard]] bool applies(const std::function<bool(const Node& value)>& holds) const;
};

std::vector<Exclusion> read_exclusions(const Node& exclude);

/// An item of `variants` without its `matrix`, once for each combination.
std::vector<Node> expand_variant(const Node& variant, std::size_t most);

}  // namespace decodebench::campaign
