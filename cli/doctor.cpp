// `decodebench doctor` reports what spoils timings on this machine, or checks its GPUs.
#include <fmt/core.h>

#include "cli/progress.hpp"
#include "core/base/error.hpp"
#include "core/base/files.hpp"
#include "core/base/interrupt.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {
namespace {

std::string unused_report_name(const Output& output) {
  for (int number = 1;; ++number) {
    std::string name = fmt::format("gpu-report-{}.{}", number, output.is_json() ? "json" : "txt");
    if (!std::filesystem::exists(name)) return name;
  }
}

ExitCode check_gpus(const Invocation& invocation, const Output& output) {
  using check::CheckResult;
  const auto render = output.is_json() ? reports::gpu_check_json : reports::gpu_check_text;
  const std::optional<std::string> file =
      invocation.has("output") ? output.file() : unused_report_name(output);
  if (file) require_writable(*file);
  ProgressPrinter progress(true);
  const operations::GpuCheck check =
      operations::check_gpus({load_options(invocation), invocation.values("device"),
                              duration_flag(invocation, "time").value_or(Seconds(280))},
                             progress, [&](const operations::GpuCheck& partial) {
                               // Skip pipes, which would get every partial report.
                               if (file && !std::filesystem::is_other(*file))
                                 write_file(*file, render(partial));
                             });
  if (!invocation.has("output")) write_file(file.value(), render(check));
  // The report comes last, since it ends with the line to post.
  if (file) print_status(reports::gpu_check_headline(check) + " The report is " + *file + ".");
  output.write(render(check));
  if (!check.ended) return ExitCode::interrupted;
  if (check.count(CheckResult::failed) > 0) return ExitCode::variant_failed;
  const bool fully_checked =
      check.count(CheckResult::passed) > 0 && check.count(CheckResult::warning) == 0;
  return fully_checked ? ExitCode::done : ExitCode::gate_failed;
}

ExitCode doctor(const Invocation& invocation) {
  const Output output(invocation);
  catch_interrupts();
  if (invocation.has("gpu")) return check_gpus(invocation, output);
  for (const char* flag : {"device", "set", "time"}) {
    if (invocation.has(flag)) throw InputError(fmt::format("--{} needs --gpu", flag));
  }
  const operations::Diagnosis diagnosis =
      operations::diagnose(plugin_search_path(invocation), print_status);
  output.write(output.is_json() ? reports::doctor_json(diagnosis)
                                : reports::doctor_text(diagnosis));
  return ExitCode::done;
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .operands = "",
      .summary = "Show what spoils timings here, and the smallest change that can be resolved",
      .long_help = R"(
It looks at the governor, the load, the CPU quota and debug builds, and races identical code on the
CPU for 3 s. A device's copy rate is the best of five copies of 256 MiB, and counts each byte once.

With --gpu it checks the decoders on hip and vulkan instead: known answers, a short race, and a race
against your own PyTorch. It takes under 5 minutes, and writes one file for a bug report,
gpu-report-N.txt unless -o names another. Its last line has your card and both times, for posting.
It exits with 3 if a check failed, and with 1 if nothing could be checked or the time ran out.

Examples:
  decodebench doctor
  decodebench doctor --gpu
  decodebench doctor --gpu --device hip:1 -o report.json
  decodebench doctor --plugin-path build/ --format json
)",
      .flags =
          Flags()
              .boolean("gpu", "Check the decoders on this machine's GPUs, and write a report")
              .repeated("device", "NAME",
                        "With --gpu: check this device, such as hip:1; may be repeated")
              .repeated("set", "KEY=VALUE",
                        "With --gpu: override a parameter or setting of the race; may be repeated")
              .value("time", "TIME", "With --gpu: stop after this long, and not after 280 s")
              .plugin_path()
              .output(),
      .run = doctor};
}

}  // namespace decodebench::cli
