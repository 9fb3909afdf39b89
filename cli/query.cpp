// `decodebench query` runs a read-only SQL statement on the store.
#include "cli/command.hpp"
#include "core/base/interrupt.hpp"
#include "reports/render.hpp"

namespace decodebench::cli {
namespace {

ExitCode query(const Invocation& invocation) {
  const Output output(invocation);
  catch_interrupts();
  const auto store = store::Store::open(invocation.store_path());
  store::UserQuery rows = store.query(invocation.operands[0]);
  output.write(reports::render(rows, output.format()));
  return ExitCode::done;
}

}  // namespace

Command query_command() {
  return {.name = "query",
          .operands = "SQL",
          .summary = "Run one read-only SQL statement on the store",
          .long_help = R"help(
These views keep their columns from release to release. Times are seconds for one call.
  runs             id, name, label, state, started_at, revision, imported_from, ...
  trials, winners  of 'tune': task or case_name, setting or options (JSON), speedup, ...
  cases            run_id, name, parameters (JSON), flop, weight, host, cpu, ...
  results          run_id, case_name, variant, status, samples, median_s, peak_bytes, psnr_db, ...
  comparisons      run_id, case_name, baseline, variant, speedup, speedup_low, verdict, ...
  samples          run_id, case_name, variant, replicate, round, wall_s, ...
  change_points    case_name, variant, run_id, revision, subject, improvement_percent, ...
  sample_metrics, cold_times, metrics, plugins, tuning_curves, tuning_profiles

Examples:
  decodebench query "SELECT run_id, case_name, speedup FROM comparisons WHERE verdict = 'slower'"
  decodebench query "SELECT * FROM samples WHERE run_id = 7" -o samples.csv
  decodebench query "SELECT name FROM pragma_table_info('results')"
)help",
          .flags = Flags().store().output(Format::csv),
          .run = query};
}

}  // namespace decodebench::cli
