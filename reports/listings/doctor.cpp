// What `doctor` prints.
#include <fmt/core.h>

#include "core/base/text.hpp"
#include "reports/listings/devices.hpp"
#include "reports/listings/listings.hpp"
#include "reports/writers/text_table.hpp"

namespace decodebench::reports {

namespace {

double smallest_change(const Speedup& speedup) {
  return stats::smallest_change_percent(speedup.estimate, speedup.criteria.threshold_percent);
}

std::string headline(const operations::Diagnosis& diagnosis) {
  const operations::Resolution& resolution = diagnosis.resolution;
  std::vector<std::string> warned;
  for (const system::Condition& condition : diagnosis.conditions) {
    if (!condition.advice.empty()) warned.push_back(condition.name);
  }
  std::string text =
      wrap(fmt::format("A race of {} on this machine can find a change of about {:.1f}% or more.",
                       format_rough_time(resolution.length), smallest_change(resolution.speedup)));
  if (resolution.speedup.is_change())
    text += wrap("It called identical code different just now, so trust no small change here.");
  return text + wrap(warned.empty() ? "Nothing was found that spoils timings."
                                    : "These may spoil timings: " + join(warned, ", ") + ".");
}

std::string race_text(const Speedup& speedup) {
  const stats::Interval interval = speedup.interval.value_or(stats::Interval{});
  return "Identical code, raced against itself\n" +
         wrap(fmt::format(
                  "The speedup was {:.3f}x [{:.3f}, {:.3f}], where the truth is 1. A change "
                  "must pass both that noise and threshold_percent, which is {}% by default. A "
                  "longer race has less noise.",
                  speedup.value, interval.low, interval.high, speedup.criteria.threshold_percent),
              2);
}

std::string conditions_text(std::span<const system::Condition> conditions) {
  TextTable table("ll");
  table.add_wrapped("Conditions");
  for (const system::Condition& condition : conditions) {
    table.add_row({"  " + condition.name, condition.state});
    if (!condition.advice.empty()) table.add_wrapped("warning: " + condition.advice, 6);
  }
  return table.render();
}

/// Lists the metrics. Metrics that are absent for the same reason share a line.
std::string metrics_text(const operations::Diagnosis& diagnosis) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [name, reason] : diagnosis.metrics) by_reason[reason].push_back(name);
  TextTable table("l");
  table.add_wrapped("Metrics of each sample");
  for (const auto& [reason, names] : by_reason) {
    table.add_wrapped(reason.empty() ? "recorded: " + join(names, ", ")
                                     : fmt::format("absent: {}; {}", join(names, ", "), reason),
                      2);
  }
  return table.render();
}

}  // namespace

std::string devices_text(std::span<const operations::DeviceState> devices) {
  const Texts directions{{"on_device", "within the device"},
                         {"to_device", "from the host"},
                         {"to_host", "to the host"}};
  TextTable table("ll");
  for (const operations::DeviceState& device : devices) {
    // A reason that comes from planning names the device already.
    const std::string reason = replaced(
        device.unavailable, fmt::format("device '{}' is unavailable: ", device.info.name), "");
    table.add_wrapped("Device " + device.info.name +
                      (reason.empty() ? "" : " is unavailable: " + reason));
    for (const auto& [name, text] : device.identity) table.add_row({"  " + name, text});
    if (device.memory_bytes)
      table.add_row({"  memory", fmt::format("{:.1f} GiB", *device.memory_bytes / 0x1p30)});
    for (const auto& [direction, rate] : device.copy_rates) {
      table.add_row({"  copy " + directions.at(direction), fmt::format("{:.1f} GB/s", rate / 1e9)});
    }
    for (const std::string& remark : device.remarks) table.add_wrapped(remark, 2);
  }
  return table.render();
}

Json device_state_json(const operations::DeviceState& device) {
  return {{"name", device.info.name},
          {"available", device.unavailable.empty()},
          {"reason", text_or_null(device.unavailable)},
          {"identity", device.identity},
          {"memory_bytes", device.memory_bytes ? Json(*device.memory_bytes) : Json()},
          {"copy_bytes_per_s", device.copy_rates},
          {"remarks", device.remarks}};
}

std::string doctor_text(const operations::Diagnosis& diagnosis) {
  return headline(diagnosis) + "\n" + conditions_text(diagnosis.conditions) + "\n" +
         race_text(diagnosis.resolution.speedup) + "\n" + metrics_text(diagnosis) + "\n" +
         devices_text(diagnosis.devices);
}

std::string doctor_json(const operations::Diagnosis& diagnosis) {
  const operations::Resolution& resolution = diagnosis.resolution;
  const Json race{
      {"smallest_change_percent", smallest_change(resolution.speedup)},
      {"half_width_percent", stats::half_width_percent(resolution.speedup.interval.value())},
      {"threshold_percent", resolution.speedup.criteria.threshold_percent},
      {"speedup", resolution.speedup.value},
      {"verdict", name_of(resolution.speedup.verdict)},
      {"length_s", resolution.length}};
  Json conditions = Json::array();
  for (const system::Condition& condition : diagnosis.conditions) {
    conditions += Json{{"name", condition.name},
                       {"state", condition.state},
                       {"warning", text_or_null(condition.advice)}};
  }
  Json metrics = Json::array();
  for (const auto& [name, reason] : diagnosis.metrics)
    metrics += Json{{"name", name}, {"recorded", reason.empty()}, {"reason", text_or_null(reason)}};
  Json devices = Json::array();
  for (const operations::DeviceState& device : diagnosis.devices)
    devices += device_state_json(device);
  return dump({{"schema", json_schema},
               {"resolution", race},
               {"conditions", conditions},
               {"metrics", metrics},
               {"devices", devices}});
}

}  // namespace decodebench::reports
