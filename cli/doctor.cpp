#include "cli/command.hpp"
#include "core/base/interrupt.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {
namespace {

ExitCode doctor(const Invocation& invocation) {
  const Output output(invocation);
  catch_interrupts();
  const operations::Diagnosis diagnosis =
      operations::diagnose(plugin_search_path(invocation), announce);
  output.write(output.wants_json() ? reports::doctor_json(diagnosis)
                                   : reports::doctor_text(diagnosis));
  return ExitCode::done;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .operands = "",
          .summary = "Show what spoils timings here, and the smallest change that can be resolved",
          .notes = R"(
It looks at the governor, the load, the CPU quota and debug builds, and races identical code on the
CPU for 3 s. A device's copy rate is the best of five copies of 256 MiB, and counts each byte once.

Examples:
  decodebench doctor
  decodebench doctor --plugin-path build/ --format json
)",
          .flags = Flags().plugin_path().output(),
          .run = doctor};
}

}  // namespace decodebench::cli
