#!/usr/bin/env python3
"""Count how often decodebench and Google Benchmark are wrong about a kernel whose true speed ratio is known.

Run it as `./dev calibrate`, on a machine that is doing nothing else. It prints Markdown tables, and
exits with 1 if a target is missed. The defaults take over an hour.
"""

from __future__ import annotations

import argparse
import contextlib
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from contenders import Decodebench, GoogleBenchmark, Kernel, Trial

BUDGET_S = 2.0
STANDARD, TINY, VECTOR = Kernel(), Kernel(size=640, passes=1), Kernel(sweep="vector", passes=80)


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    target_met: bool = True


@contextlib.contextmanager
def one_core_loaded() -> Iterator[None]:
    """Runs a process that copies 32 MiB over and over. It takes a core, the shared cache and some memory bandwidth."""
    with subprocess.Popen(
        [sys.executable, "-c", "a, b = bytearray(1 << 25), b'x' * (1 << 25)\nwhile True: a[:] = b"]
    ) as load:
        try:
            yield
        finally:
            load.kill()


def count(trials: Sequence[Trial], *verdicts: str) -> int:
    return sum(trial.verdict in verdicts for trial in trials)


def race_all(
    decodebench: Decodebench, kernels: Sequence[Kernel], trials: int, peer_trials: int
) -> dict[tuple[str, Kernel], list[Trial]]:
    """Runs the trials of all tools in turns, so that all of them see the same changes in the machine's load."""
    peers = {
        "default": GoogleBenchmark(decodebench.build, False),
        "interleaved": GoogleBenchmark(decodebench.build, True),
    }
    results: dict[tuple[str, Kernel], list[Trial]] = {}
    for index in range(trials):
        print(f"\rtrial {index + 1} of {trials}", end="", file=sys.stderr, flush=True)
        for kernel in kernels:
            results.setdefault(("ours", kernel), []).append(decodebench.compare(kernel, BUDGET_S))
            if not kernel.relinked and (index + 1) * peer_trials // trials > index * peer_trials // trials:
                for name, peer in peers.items():
                    results.setdefault((name, kernel), []).append(peer.compare(kernel, BUDGET_S))
    print(file=sys.stderr)
    return results


def verdict_rows(
    decodebench: Decodebench, options: argparse.Namespace, identical: Kernel, must_find: bool
) -> Iterator[Row]:
    relinked, slower = replace(identical, relinked=True), replace(identical, extra_percent=2)
    far_slower = replace(identical, extra_percent=30)  # a gap wide enough to end a race early
    results = race_all(decodebench, [identical, relinked, slower, far_slower], options.trials, options.peer_trials)

    def row(title: str, kernel: Kernel, verdicts: Sequence[str], target: str, low: float, high: float) -> Row:
        sides = [results.get((name, kernel), []) for name in ("ours", "default", "interleaved")]
        cells = [f"{count(side, *verdicts)} of {len(side)}" if side else "" for side in sides]
        return Row([title, target, *cells], low <= count(sides[0], *verdicts) / len(sides[0]) <= high)

    alarms = ("faster", "slower")
    yield row("Identical code is called different", identical, alarms, "at most 1%", 0, 0.01)
    yield row("The same, linked separately", relinked, alarms, "at most 1%", 0, 0.01)
    yield row("2% more work is called slower", slower, ["slower"], "at least 90%" * must_find, 0.9 * must_find, 1)

    for kernel in (slower, far_slower):
        true_speedup = decodebench.compare(kernel, options.long_run, precision_percent=0).speedup
        intervals = [trial.interval for trial in results["ours", kernel] if trial.interval]
        covered = sum(low <= true_speedup <= high for low, high in intervals)
        title = (
            f"With {kernel.extra_percent:g}% more work, the interval covers the ratio"
            f" of a {options.long_run:g} s run ({1 / true_speedup:.4f})"
        )
        yield Row([title, "at least 90%", f"{covered} of {len(intervals)}", "", ""], covered >= 0.9 * len(intervals))

    lengths = [results.get((name, slower), []) for name in ("ours", "default", "interleaved")]
    yield Row(
        [
            "A trial's median length",
            "",
            *(f"{statistics.median(t.wall_s for t in side):.1f} s" if side else "" for side in lengths),
        ]
    )


def one_second_rows(decodebench: Decodebench, trials: int) -> Iterator[Row]:
    """Races the `vector` kernel for 1 s, with its usual calls and with turns of well under a millisecond."""
    turns = {
        "Usual calls": (VECTOR, {}),
        "Short calls, one in each turn": (replace(VECTOR, passes=10), {"calls_per_sample": 1}),
    }
    for title, (kernel, settings) in turns.items():
        same, slower = (
            [decodebench.compare(replace(kernel, extra_percent=extra), 1, **settings) for _ in range(trials)]
            for extra in (0, 2)
        )
        found, alarms = count(slower, "slower"), count(same, "faster", "slower")
        call_ms = 1e3 * statistics.median(trial.call_s for trial in same)
        cells = [title, f"{call_ms:.2f} ms", f"{found} of {trials}", f"{alarms} of {trials}"]
        yield Row(cells, found >= 0.9 * trials and alarms <= 0.01 * trials)


def interrupt_s(decodebench: Decodebench) -> float:
    """Returns the seconds that a run takes to exit after Ctrl-C."""
    with subprocess.Popen(decodebench.command(STANDARD, replicates=10000), stdout=subprocess.DEVNULL) as run:
        time.sleep(1)
        began = time.perf_counter()
        run.send_signal(signal.SIGINT)
        if run.wait() != 130:
            raise RuntimeError(f"an interrupted run exited with {run.returncode}")
        return time.perf_counter() - began


def cost_rows(decodebench: Decodebench, trials: int) -> Iterator[Row]:
    peer = GoogleBenchmark(decodebench.build, False)
    pairs = []
    for _ in range(trials):
        own = decodebench.compare(TINY, BUDGET_S)
        pairs.append((own.call_s, peer.compare(TINY, BUDGET_S, own.input_ring).call_s))
    ratio = statistics.median(own / theirs for own, theirs in pairs)
    own_us, their_us = (1e6 * statistics.median(side) for side in zip(*pairs))
    figure = f"{ratio:.3f} ({own_us:.3f} us and {their_us:.3f} us)"
    yield Row(["A tiny kernel's time, over Google Benchmark's", "0.95 to 1.05", figure], abs(ratio - 1) <= 0.05)

    runs = [decodebench.compare(STANDARD, BUDGET_S) for _ in range(trials)]
    share = statistics.median(run.timed_s / run.wall_s for run in runs)
    call_ms = 1e3 * statistics.median(run.call_s for run in runs)
    title = f"Share of the whole command spent in timed calls of {call_ms:.1f} ms"
    yield Row([title, "at least 70%", f"{share:.0%}"], share >= 0.7)

    longest = max(interrupt_s(decodebench) for _ in range(trials))
    yield Row(["The longest wait after Ctrl-C", "under 1 s", f"{longest:.3f} s"], longest < 1)


def print_table(heading: Sequence[str], rows: Iterator[Row]) -> bool:
    """Prints a Markdown table, and returns whether every target was met."""
    all_rows = list(rows)
    print(f"| {' | '.join(heading)} |\n{'|---' * len(heading)}|")
    for row in all_rows:
        print(f"| {' | '.join(row.cells)} |{'' if row.target_met else ' MISSED'}")
    print(flush=True)
    return all(row.target_met for row in all_rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--trials", type=int, default=200, help="for each of decodebench's figures")
    parser.add_argument("--peer-trials", type=int, default=50, help="for each of Google Benchmark's")
    parser.add_argument("--long-run", type=float, default=60, help="seconds for the run that gives the true ratio")
    parser.add_argument("--only", choices=["quiet", "loaded", "vector", "second", "costs"], help="make one table")
    options = parser.parse_args()
    if options.trials < 1:
        parser.error("--trials must be at least 1")
    columns = ["Target", "decodebench", "Google Benchmark", "The same, interleaved"]
    target_met = True
    with tempfile.TemporaryDirectory() as scratch:
        decodebench = Decodebench(options.build.resolve(), Path(scratch))
        if options.only in (None, "quiet"):
            target_met &= print_table(["Quiet", *columns], verdict_rows(decodebench, options, STANDARD, must_find=True))
        if options.only in (None, "loaded"):
            with one_core_loaded():
                target_met &= print_table(
                    ["One core loaded", *columns], verdict_rows(decodebench, options, STANDARD, must_find=False)
                )
        if options.only in (None, "vector"):
            target_met &= print_table(
                ["Quiet, `sweep: vector`", *columns], verdict_rows(decodebench, options, VECTOR, must_find=False)
            )
        if options.only in (None, "second"):
            heading = ["In 1 s, `sweep: vector`", "A call", "2% is found (at least 90%)", "False alarms (at most 1%)"]
            target_met &= print_table(heading, one_second_rows(decodebench, options.trials))
        if options.only in (None, "costs"):
            target_met &= print_table(
                ["Cost, quiet", "Target", "decodebench"], cost_rows(decodebench, min(options.trials, 40))
            )
    return 0 if target_met else 1


if __name__ == "__main__":
    sys.exit(main())
