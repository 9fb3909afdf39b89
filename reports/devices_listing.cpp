#include <fmt/core.h>

#include "reports/json_writing.hpp"
#include "reports/listings.hpp"
#include "reports/table.hpp"

namespace decodebench::reports {

std::string doctor_text(std::span<const DeviceState> devices) {
  const Texts directions{{"on_device", "within the device"},
                         {"to_device", "from the host"},
                         {"to_host", "to the host"}};
  Table table("ll");
  for (const DeviceState& device : devices) {
    table.line(device.info.name +
               (device.unavailable.empty() ? "" : ": unavailable: " + device.unavailable));
    for (const auto& [name, text] : device.identity) table.row({"  " + name, text});
    for (const auto& [direction, rate] : device.copy_rates) {
      table.row({"  copy " + directions.at(direction), fmt::format("{:.1f} GB/s", rate / 1e9)});
    }
  }
  return table.render();
}

std::string doctor_json(std::span<const DeviceState> devices) {
  Json list = Json::array();
  for (const DeviceState& device : devices) {
    list += Json{{"name", device.info.name},
                 {"available", device.unavailable.empty()},
                 {"reason", text_or_null(device.unavailable)},
                 {"identity", device.identity},
                 {"copy_bytes_per_s", device.copy_rates}};
  }
  return dump({{"schema", json_schema}, {"devices", list}});
}

}  // namespace decodebench::reports
