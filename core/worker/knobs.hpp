// Asks a variant which combinations of its tuning knobs it allows.
#pragma once

#include "core/protocol/messages.hpp"

namespace decodebench::worker {

protocol::Allowed list_allowed(const protocol::ListAllowed& request);

}  // namespace decodebench::worker
