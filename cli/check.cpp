// `decodebench check` tests a plugin against the ABI's rules.
#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/check/library.hpp"
#include "reports/listings/listings.hpp"

namespace decodebench::cli {
namespace {

ExitCode check_plugin(const Invocation& invocation) {
  const Output output(invocation);
  const std::string& library = invocation.operands[0];
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(library, ignored)) {
    throw InputError(library + " is no file; name a shared library or a Python file");
  }
  catch_interrupts();
  const check::Findings findings = check::check_library(
      library, {load_options(invocation), invocation.values("variant"),
                [](const std::string& subject) { print_status("Checking " + subject); }});
  output.write(output.is_json() ? reports::findings_json(findings, library)
                                : reports::findings_text(findings));
  return check::count(findings, check::CheckResult::failed) > 0 ? ExitCode::variant_failed
                                                                : ExitCode::done;
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .operands = "LIBRARY",
          .summary = "Test a plugin against the rules, and explain each failure",
          .long_help = R"(
LIBRARY is a shared library or a Python file. It tests the version, the descriptors, and each
variant's lifecycle, answers, awkward shapes, guard zones, changed inputs and memory growth. The
exit code is 3 if any fails. What needs a device that is not here is skipped.

Examples:
  decodebench check build/libmine.so
  decodebench check build/libmine.so --variant mine --set model=sd --set dtype=fp16
  decodebench check mine.py --interpreter .venv/bin/python
)",
          .flags = Flags()
                       .repeated("variant", "NAME", "Only this variant; may be repeated")
                       .repeated("set", "KEY=VALUE",
                                 "A parameter, setting or option for every case; may be repeated")
                       .plugin_path()
                       .output(),
          .run = check_plugin};
}

}  // namespace decodebench::cli
