#include "core/campaign/devices.hpp"

#include <fmt/core.h>

#include "core/base/text.hpp"

namespace decodebench::campaign {

const PlannedDevice& DeviceResolver::open_cached(const DeviceInfo& info, std::int32_t index) {
  const std::pair key(info.name, index);
  if (!opened_.contains(key)) {
    const DeviceChoice choice{info.library, info.name, index};
    opened_.emplace(key, PlannedDevice{choice, inspector_.open_device(choice)});
  }
  return opened_.at(key);
}

PlannedDevice DeviceResolver::open(const std::string& label, const Location& where) try {
  return find(label, where);
} catch (const Failure& failure) {
  where.refuse(failure.message + (failure.bad_input ? "" : "; 'auto' picks one that works"));
}

std::optional<std::string> DeviceResolver::unavailable_reason(const std::string& label,
                                                              const Location& where) try {
  if (lower_case(label) != "auto") find(label, where);
  return std::nullopt;
} catch (const Failure& failure) {
  return failure.message;
}

const PlannedDevice& DeviceResolver::find(const std::string& label, const Location& where) {
  const std::size_t colon = label.find(':');
  const std::string name = lower_case(label.substr(0, colon));
  const std::optional<std::int64_t> index =
      colon == std::string::npos ? 0 : parse_integer(label.substr(colon + 1));
  if (!index || *index < 0 || *index > 9999) {
    where.refuse(fmt::format("'{}' is no device; write NAME or NAME:INDEX", label));
  }
  const std::vector<DeviceInfo> devices = catalog_.devices();
  const DeviceInfo* info = find_named(devices, name);
  if (info == nullptr) {
    std::vector<std::string> names = names_of(devices);
    names.emplace_back("auto");
    Failure unknown(Status::skipped, fmt::format("no plugin offers the device '{}'; {}", name,
                                                 catalog_.suggestion_for(name, names)));
    unknown.bad_input = true;
    throw unknown;
  }
  try {
    return open_cached(*info, static_cast<std::int32_t>(*index));
  } catch (const Failure& failure) {
    throw Failure(Status::skipped,
                  fmt::format("device '{}' is unavailable: {}", label, failure.message));
  }
}

std::string DeviceResolver::choose_auto(const RejectionReason& rejection_reason,
                                        std::vector<std::string>& remarks) {
  std::vector<std::string> reasons;
  for (const DeviceInfo& info : catalog_.devices()) {
    if (info.name == "cpu") continue;
    try {
      const PlannedDevice& device = open_cached(info, 0);
      const std::optional<std::string> reason =
          device.notes.identity.contains(DCB_IDENTITY_SOFTWARE)
              ? info.name + " has only a software driver"
              : rejection_reason(device);
      if (!reason) return info.name;
      reasons.push_back(*reason);
    } catch (const Failure& failure) {
      reasons.push_back(fmt::format("{} is unavailable ({})", info.name, failure.message));
    }
  }
  if (reasons.empty()) reasons.emplace_back("no plugin offers another device");
  remarks.push_back(fmt::format("{}: {}.", auto_chose_cpu, join(reasons, "; ")));
  return "cpu";
}

}  // namespace decodebench::campaign
