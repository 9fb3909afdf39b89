// Describes devices for both `doctor` and `doctor --gpu`.
#pragma once

#include "core/operations/doctor.hpp"
#include "reports/data/json.hpp"

namespace decodebench::reports {

std::string devices_text(std::span<const operations::DeviceState> devices);
Json device_state_json(const operations::DeviceState& device);

}  // namespace decodebench::reports
