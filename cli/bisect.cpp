// `decodebench bisect` finds the commit that made a command or a case slower.
#include "core/operations/bisect.hpp"

#include "cli/progress.hpp"
#include "cli/racing.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

ExitCode bisect(const Invocation& invocation) {
  const Output output(invocation);
  if (!invocation.has("revisions"))
    throw InputError("--revisions is missing; give FAST..SLOW, as in v1.0..HEAD");
  const operations::BisectRequest request{race_request(invocation), invocation.has("restart")};
  catch_interrupts();
  ProgressPrinter progress(invocation.has("quiet"));
  const operations::Bisection bisection = operations::bisect(request, progress);
  progress.finish();
  output.write(
      output.is_json()
          ? reports::json_of(bisection)
          : reports::render(reports::document_of(bisection), output.format(),
                            {invocation.has("details"),
                             "To see each race, repeat this command with --resume --details."}));
  return ExitCode::done;
}

}  // namespace

Command bisect_command() {
  return {.name = "bisect",
          .operands = "COMMAND...",
          .summary = "Find the commit that made a command or a campaign's case slower",
          .long_help = R"(
It takes the same arguments as 'race --revisions'. The first line of its answer names the commit, or
a range if it cannot tell. It steps over commits that do not build. If it is interrupted, the same
command goes on from there.

Examples:
  decodebench bisect --revisions v1.0..HEAD --build make ./bench
  decodebench bisect --revisions main~30..main --build make bench.yaml --filter 512x512
)",
          .flags = racing_flags()
                       .boolean("resume",
                                "If the search has finished, give its answer and start no other")
                       .boolean("restart", "Forget an unfinished search")
                       .plugin_path()
                       .store()
                       .details()
                       .output(Format::markdown),
          .run = bisect,
          .rewrite_args = translate_hyperfine_args};
}

}  // namespace decodebench::cli
