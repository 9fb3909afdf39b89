// Expands a matrix axis that is written as a range of numbers.
#pragma once

#include "core/campaign/node.hpp"

namespace decodebench::campaign {

/// Expands {from: A, to: B}, which may have a `step` or a `factor`, or {powers_of_two: [A, B]}.
std::vector<Node> values_in_range(const Node& range);

}  // namespace decodebench::campaign
