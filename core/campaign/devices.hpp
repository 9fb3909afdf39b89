// Resolves the device names in a campaign, including `auto`, and checks that the devices open.
#pragma once

#include <functional>
#include <map>

#include "core/campaign/catalog.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

/// The start of the remark that says why `auto` fell back to the CPU.
inline constexpr std::string_view auto_chose_cpu = "Device auto chose the CPU";

class DeviceResolver {
 public:
  DeviceResolver(const Catalog& catalog, Inspector& inspector)
      : catalog_(catalog), inspector_(inspector) {}

  /// Opens the device NAME or NAME:INDEX. Refuses a device that is unknown or unavailable.
  PlannedDevice open(const std::string& label, const Location& where);

  /// Returns why a device is unsuitable, or nullopt if it is suitable.
  using RejectionReason = std::function<std::optional<std::string>(const PlannedDevice&)>;
  /// Returns the name of the first hardware accelerator that opens and is suitable. Falls back to
  /// "cpu", and then adds a remark that says why.
  std::string choose_auto(const RejectionReason& rejection_reason,
                          std::vector<std::string>& remarks);
  /// Returns why the device is unknown or unavailable, or nullopt. A malformed label is refused.
  std::optional<std::string> unavailable_reason(const std::string& label, const Location& where);

 private:
  /// Opens a device by its label. Throws a Failure if the device is unknown or unavailable.
  const PlannedDevice& find(const std::string& label, const Location& where);
  const PlannedDevice& open_cached(const DeviceInfo& info, std::int32_t index);

  const Catalog& catalog_;
  Inspector& inspector_;
  std::map<std::pair<std::string, std::int32_t>, PlannedDevice> opened_;
};

}  // namespace decodebench::campaign
