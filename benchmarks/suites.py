"""Compares `race` on a Google Benchmark suite with that framework's own method: ten repetitions and a U test.

Give it a suite of your own, and builds of it in which one benchmark has been made 5% slower by a known function.
Every command is a shell line that runs in the current folder.
"""

import argparse
import json
import math
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

REPETITIONS = 10


def race(program: Path, *arguments: str) -> tuple[Any, float]:
    """Returns the summary of a race, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.monotonic()
        argv = [str(program), "race", "--quiet", "--format=json", f"--db={folder}/store.db", *arguments]
        return json.loads(subprocess.check_output(argv)), time.monotonic() - began


def changed(summary: Any) -> dict[str, str]:
    return {row["case"]: row["verdict"] for row in summary["comparisons"] if row["verdict"] in ("faster", "slower")}


def repetitions(suite: str) -> dict[str, list[float]]:
    line = f"{suite} --benchmark_repetitions={REPETITIONS} --benchmark_format=json"
    times = defaultdict(list)
    for row in json.loads(subprocess.check_output(line, shell=True, stderr=subprocess.DEVNULL))["benchmarks"]:
        if row["run_type"] == "iteration":
            times[row["name"]].append(row["real_time"])
    return times


def differs_by_u_test(first: list[float], second: list[float]) -> bool:
    """Applies the two-sided Mann-Whitney test at 5%, in its normal approximation."""
    pairs = len(first) * len(second)
    deviation = math.sqrt(pairs * (len(first) + len(second) + 1) / 12)
    return abs(sum(a < b for a in first for b in second) - pairs / 2) - 0.5 > 1.96 * deviation


def own_method(suite: str) -> None:
    began = time.monotonic()
    first, second = repetitions(suite), repetitions(suite)
    alarms = sum(differs_by_u_test(first[name], second[name]) for name in first)
    print(f"Google Benchmark's method: {time.monotonic() - began:.0f} s; {alarms} of {len(first)} called different")


def against_itself(program: Path, suite: str, runs: int) -> None:
    alarmed, seconds = 0, 0.0
    for _ in range(runs):
        summary, taken = race(program, suite, suite)
        alarmed += bool(changed(summary))
        seconds += taken
        print(
            f"  against itself: {taken:.1f} s, {len(summary['comparisons'])} benchmarks, {changed(summary)}", flush=True
        )
    print(f"decodebench: {seconds / runs:.1f} s a run; a false alarm in {alarmed} of {runs} runs")


def planted(program: Path, suite: str, plants: list[list[str]], function: str) -> None:
    found = led = 0
    for command, benchmark in plants:
        summary, taken = race(program, "--profile", suite, command)
        row = next(row for row in summary["comparisons"] if row["case"] == benchmark)
        first = row["profile"][0]["function"] if "profile" in row else ""
        found += row["verdict"] == "slower"
        led += function in first
        print(
            f"  {benchmark}: {row['speedup']:.3f}x, {first}; {taken:.1f} s with the profile; {changed(summary)}",
            flush=True,
        )
    print(f"The planted change was found in {found} of {len(plants)} runs, and its function came first in {led}")


def scaling(program: Path) -> None:
    source = """#include <benchmark/benchmark.h>
    void work(benchmark::State& state) { for (auto _ : state) for (int i = 0; i < 999; ++i) benchmark::DoNotOptimize(i); }
    BENCHMARK(work)->DenseRange(1, COUNT);
    BENCHMARK_MAIN();"""
    for count in (100, 1000):
        with tempfile.TemporaryDirectory() as folder:
            suite = f"{folder}/suite"
            compiler = ["c++", "-O2", f"-DCOUNT={count}", "-xc++", "-", "-lbenchmark", "-o", suite]
            subprocess.run(compiler, input=source.encode(), check=True)
            print(f"{count} benchmarks: {race(program, suite, suite)[1]:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/release/bin/decodebench")
    parser.add_argument("--suite", help="the suite, with any --benchmark_filter")
    parser.add_argument("--own-method", action="store_true", help="time Google Benchmark's method on it")
    parser.add_argument("--runs", type=int, default=0, help="race it against itself this often")
    parser.add_argument("--planted", nargs=2, action="append", metavar=("SUITE", "BENCHMARK"), help="may be repeated")
    parser.add_argument("--function", default="planted", help="part of the planted function's name")
    parser.add_argument("--scaling", action="store_true", help="time made-up suites of 100 and 1,000 benchmarks")
    options = parser.parse_args()
    if not options.suite and not options.scaling:
        parser.error("give --suite or --scaling")
    if options.own_method:
        own_method(options.suite)
    if options.runs:
        against_itself(options.program, options.suite, options.runs)
    if options.planted:
        planted(options.program, options.suite, options.planted, options.function)
    if options.scaling:
        scaling(options.program)


if __name__ == "__main__":
    main()
