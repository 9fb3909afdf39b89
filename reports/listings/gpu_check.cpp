// What `doctor --gpu` prints.
#include <fmt/core.h>

#include "core/base/timestamps.hpp"
#include "core/base/version.hpp"
#include "reports/data/data.hpp"
#include "reports/listings/devices.hpp"
#include "reports/listings/listings.hpp"
#include "reports/views/views.hpp"
#include "reports/writers/text_table.hpp"
#include "reports/writers/writers.hpp"

namespace decodebench::reports {
namespace {

const char* step_status(check::CheckResult outcome) {
  return outcome == check::CheckResult::warning ? "unfinished" : name_of(outcome);
}

std::string steps_text(std::span<const operations::GpuStep> steps) {
  TextTable table("lll");
  for (const operations::GpuStep& step : steps) {
    table.add_row(
        {std::string("  ") +
             (step.outcome == check::CheckResult::failed ? "FAILED" : step_status(step.outcome)),
         step.name,
         step.error ? fmt::format("error {:.1e}, limit {:.0e}", *step.error, step.tolerance) : ""});
    if (!step.detail.empty()) table.add_message(step.detail, 6);
  }
  return table.render();
}

/// Says in one line, for its owner to post, what the card is and how fast it decodes.
std::optional<std::string> line_to_post(const operations::GpuCheck& check) {
  const std::optional<operations::GpuScore> score = check.score();
  if (!score) return std::nullopt;
  const operations::DeviceState& device = score->gpu->state;
  const auto parameter = [&](const char* name) {
    return to_text(score->item->record.parameters.at(name));
  };
  std::string line =
      fmt::format("{} on {}, {} {}x{} in {}: decodebench {} {}, {:.3g} TFLOP/s; ",
                  device.identity.contains("name") ? device.identity.at("name") : "A GPU",
                  device.info.name, parameter("model"), parameter("width"), parameter("height"),
                  score->ours->record.precision, version(), format_time(score->ours->times->median),
                  score->ours->flop_per_s.value_or(0) / 1e12);
  if (score->pytorch == nullptr) return line + "PyTorch was not timed";
  const std::vector<std::string>& remarks = score->pytorch->record.remarks;
  const auto named = std::ranges::find_if(
      remarks, [](const std::string& remark) { return remark.starts_with("PyTorch "); });
  return line + fmt::format("{} {}", named != remarks.end() ? *named : "PyTorch",
                            format_time(score->pytorch->times->median));
}

}  // namespace

std::string gpu_check_headline(const operations::GpuCheck& check) {
  using check::CheckResult;
  std::vector<std::string> counts;
  for (const CheckResult outcome :
       {CheckResult::failed, CheckResult::warning, CheckResult::skipped, CheckResult::passed}) {
    if (check.count(outcome) > 0)
      counts.push_back(fmt::format("{} {}", check.count(outcome), step_status(outcome)));
  }
  if (counts.empty()) return "No GPU can be used here, so nothing was checked.";
  return fmt::format("GPU checks: {}, in {}.{}", join(counts, ", "),
                     format_rough_time(check.length),
                     check.ended ? "" : " They did not reach their end.");
}

std::string gpu_check_text(const operations::GpuCheck& check) {
  const Machine& machine = check.machine;
  std::string text =
      wrap(gpu_check_headline(check)) +
      wrap(fmt::format("decodebench {}, {} UTC; {}, {}, {:.1f} GiB; {}", version(),
                       readable_time(check.began), machine.cpu, count_of(machine.cores, "core"),
                       static_cast<double>(machine.memory_bytes) / 0x1p30, machine.system));
  for (const operations::CheckedGpu& gpu : check.gpus) {
    text += "\n" + devices_text({&gpu.state, 1});
    if (!gpu.steps.empty()) text += "\n" + steps_text(gpu.steps);
    for (const auto* race : {&gpu.race, &gpu.race_against_pytorch}) {
      if (*race) text += "\n" + write_text(document_of(**race), {.details = true});
    }
  }
  if (const auto line = line_to_post(check)) text += "\n" + printable(*line) + "\n";
  return text;
}

std::string gpu_check_json(const operations::GpuCheck& check) {
  Json devices = Json::array();
  for (const operations::CheckedGpu& gpu : check.gpus) {
    Json device = device_state_json(gpu.state);
    device["steps"] = Json::array();
    for (const operations::GpuStep& step : gpu.steps) {
      device["steps"] += Json{{"name", step.name},
                              {"outcome", step_status(step.outcome)},
                              {"detail", text_or_null(step.detail)},
                              {"error", step.error ? Json(*step.error) : Json()},
                              {"tolerance", step.error ? Json(step.tolerance) : Json()}};
    }
    device["race"] = gpu.race ? Json::parse(json_of(*gpu.race)) : Json();
    device["race_against_pytorch"] =
        gpu.race_against_pytorch ? Json::parse(json_of(*gpu.race_against_pytorch)) : Json();
    devices += device;
  }
  return dump({{"schema", json_schema},
               {"version", version()},
               {"began", check.began},
               {"length_s", check.length},
               {"ended", check.ended},
               {"machine", machine_json(check.machine)},
               {"devices", devices},
               {"line_to_post", text_or_null(line_to_post(check).value_or(""))}});
}

}  // namespace decodebench::reports
