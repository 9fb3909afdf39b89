#include "core/operations/device_lock.hpp"

#include <fmt/core.h>

#include "core/system/file_lock.hpp"

namespace decodebench::operations {

DeviceLock::DeviceLock(const campaign::Plan& plan,
                       const std::function<void(const std::string&)>& on_wait) {
  // The locks are taken in sorted order, so that two runs cannot deadlock.
  Texts labels;
  for (const auto& [label, device] : plan.devices()) {
    // A device is named by its bus address where it has one, since each process numbers the GPUs
    // that it may see from 0.
    const Texts& identity = device.notes.identity;
    labels[identity.contains("address") ? identity.at("address") : label] = label;
  }
  for (const auto& [name, label] : labels) {
    files_.push_back(system::take_lock(name, [&on_wait, &device = label](int holder) {
      on_wait(fmt::format("Another run{} is measuring on {}; waiting for it to end.",
                          holder > 0 ? fmt::format(" (process {})", holder) : "", device));
    }));
  }
}

}  // namespace decodebench::operations
