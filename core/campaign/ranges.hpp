// A matrix's axis that is written as a range.
#pragma once

#include "core/campaign/node.hpp"

namespace decodebench::campaign {

/// The values of {from: A, to: B}, with a `step` or a `factor`, or of {powers_of_two: [A, B]}.
std::vector<Node> values_in_range(const Node& range);

}  // namespace decodebench::campaign
