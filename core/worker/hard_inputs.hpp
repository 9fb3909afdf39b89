// Lists a workload's hard inputs, and applies the host's own kinds to tensors.
#pragma once

#include "core/worker/host.hpp"

namespace decodebench::worker {

/// Asks the workload for its hard inputs, and expands "standard" into the host's kinds.
std::vector<HardInput> list_hard_inputs(Host& host, const dcb_workload& workload,
                                        const dcb_case& item);

/// Rewrites ordinary values, in host memory, as the host's kinds in `choice` say. Integers are
/// usually indices or masks, so they change only if they have a domain.
void apply_value_kinds(const dcb_tensors& inputs, const HardChoice& choice, std::uint64_t seed);

}  // namespace decodebench::worker
