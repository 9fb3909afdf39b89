// From a device's name in a campaign to a device that has opened.
#pragma once

#include <functional>
#include <map>

#include "core/campaign/catalog.hpp"
#include "core/campaign/plan.hpp"

namespace decodebench::campaign {

/// The start of the remark that says why `auto` fell back to the CPU.
inline constexpr std::string_view auto_chose_cpu = "Device auto chose the CPU";

class Devices {
 public:
  Devices(const Catalog& catalog, Inspector& inspector)
      : catalog_(catalog), inspector_(inspector) {}

  /// `label` is NAME or NAME:INDEX. Refuses one that is unknown or unavailable.
  PlannedDevice open(const std::string& label, const Location& where);

  /// Why a device will not do, if it will not.
  using Objection = std::function<std::optional<std::string>(const PlannedDevice&)>;
  /// For `auto`: the first real accelerator that opens and will do, or else "cpu", with a remark
  /// that says why.
  std::string choose(const Objection& objection, std::vector<std::string>& remarks);
  /// Why `open` would refuse a well-formed label.
  std::optional<std::string> obstacle(const std::string& label, const Location& where);

 private:
  /// Throws a Failure for one that is not to be had.
  const PlannedDevice& find(const std::string& label, const Location& where);
  const PlannedDevice& probe(const DeviceInfo& info, std::int32_t index);

  const Catalog& catalog_;
  Inspector& inspector_;
  std::map<std::pair<std::string, std::int32_t>, PlannedDevice> opened_;
};

}  // namespace decodebench::campaign
