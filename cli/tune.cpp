// `decodebench tune` searches for the best settings of the variants' knobs.
#include "core/operations/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cli/live_line.hpp"
#include "cli/stored_runs.hpp"
#include "core/base/error.hpp"
#include "core/base/interrupt.hpp"
#include "core/base/text.hpp"
#include "core/operations/device_lock.hpp"
#include "core/system/machine.hpp"
#include "core/tuning/subjects.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

using namespace std::chrono_literals;

/// Shows the tuning's results so far: redrawn in place on a terminal, or else once a minute.
class LiveTable {
 public:
  void show(const std::function<RunRecord()>& current_results) {
    if (steady_now() - last_shown_ < (stderr_is_terminal() ? 1s : 60s)) return;
    reports::Document document;
    reports::add_tunings(document.blocks, analysis::summarise(current_results()), {});
    const std::string text = reports::render(document, Format::text, {.details = true});
    clear();
    // Line wrapping is turned off while this prints, so that `clear` knows how many lines to erase.
    std::cerr << (stderr_is_terminal() ? "\x1b[?7l" + text + "\x1b[?7h" : text + "\n");
    lines_ = stderr_is_terminal() ? std::ranges::count(text, '\n') : 0;
    last_shown_ = steady_now();
  }

  void clear() {
    if (lines_ > 0) std::cerr << fmt::format("\x1b[{}A\x1b[J", lines_);
    lines_ = 0;
  }

 private:
  Seconds last_shown_ = steady_now() - (stderr_is_terminal() ? 0s : 50s);
  std::int64_t lines_ = 0;
};

tuning::TuningRequest tuning_request(const Invocation& invocation, const Machine& machine) {
  tuning::TuningRequest request{.search_path = plugin_search_path(invocation),
                                .time = duration_flag(invocation, "time"),
                                .trial_time = duration_flag(invocation, "trial-time").value_or(1s),
                                .memory_limit = machine.memory_bytes / 4,
                                .exhaustive = invocation.has("exhaustive"),
                                .afresh = invocation.has("afresh")};
  if (const std::optional<std::string> text = invocation.value("trials")) {
    request.trials = parse_integer(*text).value_or(-1);
    if (*request.trials < 0) throw InputError("--trials " + *text + ": give a whole number");
  }
  if (!request.trials && !request.time && !request.exhaustive) request.time = 5min;
  return request;
}

ExitCode tune(const Invocation& invocation) {
  const Output output(invocation);
  const operations::RunOrigin origin{validated_label(invocation.text("label")),
                                     invocation.command_line, system::this_machine()};
  tuning::TuningRequest request = tuning_request(invocation, origin.machine);
  catch_interrupts();
  const campaign::Plan plan = operations::load_plan(campaign_request(invocation));
  const std::vector<std::size_t> variants =
      tuning::variants_to_tune(invocation.value("variant"), plan);
  if (variants.size() > 1 && output.format() != Format::text &&
      output.format() != Format::markdown) {
    throw InputError(
        "this format holds one tuning, and several variants have knobs; choose one with --variant");
  }
  const auto variant_count = std::ssize(variants);
  if (request.time) *request.time /= static_cast<double>(variant_count);
  if (request.trials) *request.trials = (*request.trials + variant_count - 1) / variant_count;
  LiveTable table;
  const bool quiet = invocation.has("quiet");
  request.on_progress = [&](const std::function<RunRecord()>& current_results) {
    if (!quiet) table.show(current_results);
  };
  request.on_race = [&](const std::string& name) {
    table.clear();
    if (!quiet) print_status(fmt::format("Racing the winner of {} against the default.", name));
  };

  store::Store store = store::Store::create_or_open(invocation.store_path());
  const operations::DeviceLock lock(plan, print_status);
  std::vector<std::string> rendered;
  bool failed = false;
  try {
    for (const std::size_t variant : variants) {
      const analysis::Summary summary = analysis::summarise(store.load_run(
          operations::tune(plan, variant, request, origin, store), detail_for(output)));
      table.clear();
      rendered.push_back(
          reports::render(summary, output.format(), text_options(invocation, summary.run)));
      // Only the default setting's failure counts. A candidate that fails has merely lost.
      failed = failed || std::ranges::any_of(summary.cases, [](const analysis::CaseSummary& item) {
                 return is_failure(item.results.front().record.status);
               });
    }
  } catch (const Interrupted&) {
    print_status("The trials so far are kept, and the same command goes on from them.");
    throw;
  }
  output.write(join(rendered, "\n"));
  return failed ? ExitCode::variant_failed : ExitCode::done;
}

}  // namespace

Command tune_command() {
  return {
      .name = "tune",
      .operands = "CAMPAIGN",
      .summary = "Search the variants' knobs, race the winners, and store those that hold",
      .long_help = R"(
It goes on from the trials in the store. Without a limit it takes five minutes, its races
included. 'run --tuned' and 'exec --tuned' apply what it stores.

Examples:
  decodebench tune resnet18 --variant optimized --time 2min
  decodebench tune demo --filter sd --trials 200 -o tuning.html
  decodebench run resnet18 --tuned
)",
      .flags =
          Flags()
              .value("time", "TIME", "Take this long, for the search and the races together")
              .value("trials", "N", "Make at most this many new trials")
              .value("trial-time", "TIME",
                     "Measure each candidate and the default for this long together; 1s by default")
              .boolean("exhaustive", "Give no task up before every setting is tried")
              .boolean("afresh", "Forget these tasks' stored trials first")
              .value("variant", "NAME",
                     "Only this variant; otherwise all with knobs share the limits")
              .repeated("filter", "TEXT",
                        "Only cases whose names hold this text or match this glob; may be repeated")
              .repeated("set", "KEY=VALUE", "As for run; may be repeated")
              .value("label", "TEXT", "A name to find the run by")
              .boolean("quiet,q", "Show no progress")
              .plugin_path()
              .store()
              .details()
              .output(Format::html),
      .run = tune};
}

}  // namespace decodebench::cli
