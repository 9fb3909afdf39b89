// Keeps two runs from measuring on one device at once, whatever their users and stores.
#pragma once

#include <functional>

#include "core/base/descriptor.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::operations {

/// The lock is held until it is destroyed, or the process ends in any way.
class DeviceLock {
 public:
  /// Waits for each of the plan's devices, and passes `on_wait` a message if it must wait. An
  /// interrupt ends the wait.
  DeviceLock(const campaign::Plan& plan, const std::function<void(const std::string&)>& on_wait);

 private:
  std::vector<Descriptor> files_;
};

}  // namespace decodebench::operations
