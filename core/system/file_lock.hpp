// A lock that processes of any user on this machine take in turn.
#pragma once

#include <functional>
#include <string>

#include "core/base/descriptor.hpp"

namespace decodebench::system {

/// Waits for the lock of this name, and holds it until the descriptor is closed or the process
/// ends. If it must wait, it first calls `on_wait` with the holder's process id, or 0 if that is
/// unknown. An interrupt ends the wait.
Descriptor take_lock(std::string name, const std::function<void(int holder)>& on_wait);

}  // namespace decodebench::system
