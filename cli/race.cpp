// `decodebench race` times shell commands, PyTorch modules or two git revisions against each other.
#include <iostream>

#include "cli/progress.hpp"
#include "cli/racing.hpp"
#include "cli/stored_runs.hpp"
#include "core/base/interrupt.hpp"

namespace decodebench::cli {
namespace {

ExitCode race(const Invocation& invocation) {
  const Output output(invocation);
  operations::RaceRequest request = race_request(invocation);
  request.gates = invocation.values("fail-on");
  request.detail = detail_for(output);
  catch_interrupts();
  ProgressPrinter progress(invocation.has("quiet"));
  const auto [summary, gates] = operations::race(request, progress);
  progress.finish();
  if (!invocation.has("quiet")) std::cerr << '\n';
  write_summary(invocation, output, summary);
  return report_gates(gates);
}

}  // namespace

Command race_command() {
  return {
      .name = "race",
      .operands = "COMMAND...",
      .summary = "Race commands, PyTorch modules or two git revisions, and check their outputs",
      .long_help = R"(
The first command is the baseline, and its output is the right one. With --revisions, each command
races itself at the two revisions, and a campaign's file may stand in place of the commands.

A suite of Google Benchmark, pytest-benchmark, Criterion.rs, Go or Catch2 is recognised, and each of
its benchmarks races as a case of its own.

With --modules, the first operand is a problem in KernelBench's format, or a folder of them, and the
others are its candidates. --set NAME=VALUE then overrides one of the problem's sizes.

Examples:
  decodebench race 'sort words.txt' 'sort --parallel=1 words.txt'
  decodebench race -L level 1,6,9 --no-compare 'gzip -{level} <big.txt'
  decodebench race --compare out.bin './old -o out.bin' './new -o out.bin'
  decodebench race ./old_bench ./new_bench --profile
  decodebench race --modules 19_ReLU.py my_relu.py --set batch_size=16
  decodebench race --revisions main..HEAD 'python -m pytest'
  decodebench race --revisions main..HEAD --build make ./bench --fail-on regression
  decodebench race --revisions v1.0..HEAD --build 'cmake -B build && cmake --build build' bench.yaml
)",
      .flags = racing_flags()
                   .boolean("modules",
                            "Race PyTorch modules: a KernelBench problem, then its candidates")
                   .boolean("compile", "With --modules, give the speedup over torch.compile too")
                   .value("device", "NAME",
                          "With --modules: cpu, cuda or cuda:N (default: a GPU if PyTorch has one)")
                   .repeated("domains", "INPUT=RANGE",
                             "With --modules, limit hard inputs: LOW..HIGH, positive or fixed")
                   .value("hard-inputs", "KINDS",
                          "With --modules: auto, all, none, or kinds; -KIND leaves one out")
                   .boolean("resume", "Finish the unfinished run; give the same other options")
                   .repeated("fail-on", "GATE", gates_help)
                   .plugin_path()
                   .store()
                   .details()
                   .output(Format::trace),
      .run = race,
      .rewrite_args = translate_hyperfine_args};
}

}  // namespace decodebench::cli
