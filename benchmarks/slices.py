#!/usr/bin/env python3
"""Calibrate the slices in which slow calls take turns.

Run it as `./dev calibrate-slices`, on a machine that is doing nothing else. It prints Markdown tables, and exits
with 1 if a target is missed. Each trial of the first table takes 30 s.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXTRA_PERCENT = 3
# These are options for the variant in benchmarks/unlike.cpp, which behaves unlike the baseline in some way.
# The baseline is the chained sweep, which takes a steady 0.15 s or so.
UNLIKE: dict[str, dict[str, float]] = {
    "Three times the work": {"share": 3},
    "Two threads": {"threads": 2},
    "Scattered reads of 256 MiB": {"share": 0.01, "table_mib": 256, "reads": 1.5e7},
    "Scattered reads of 12 MiB": {"share": 0.01, "table_mib": 12, "reads": 8e7},
    "Sleeps for 20 ms": {"sleep_ms": 20},
    "Watches the clock for 150 ms": {"share": 0.2, "poll_ms": 150},
}


@dataclass(frozen=True)
class Race:
    speedup: float
    low: float
    high: float
    verdict: str
    sliced: bool
    remarks: list[str]

    @property
    def half_width_percent(self) -> float:
        return 100 * (math.sqrt(self.high / self.low) - 1)

    def __str__(self) -> str:
        return f"{self.speedup:.3f} [{self.low:.3f}, {self.high:.3f}]"


def race(build: Path, variant: dict[str, Any], settings: dict[str, Any]) -> Race:
    campaign = {
        "workload": "calibration",
        "device": "cpu",
        "plugins": [str(build / "benchmarks/libunlike.so")],
        "variants": ["stencil", {"name": "variant", **variant}],
        "defaults": {"sweep": "vector", **settings},
    }
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "trial.yaml")
        path.write_text(json.dumps(campaign, ensure_ascii=False))
        arguments = ["run", str(path), "--db", str(path.with_suffix(".db")), "--quiet", "--format=json"]
        summary = json.loads(subprocess.check_output([str(build / "bin/decodebench"), *arguments]))
    comparison = summary["comparisons"][0]
    result = Race(
        comparison["speedup"],
        comparison["speedup_low"],
        comparison["speedup_high"],
        comparison["verdict"],
        summary["results"][1]["sliced_samples"] > 0,
        summary["cases"][0]["remarks"],
    )
    print(variant, settings, result, result.verdict, result.sliced, *result.remarks, file=sys.stderr)
    return result


def verdict_table(build: Path, trials: int, whole_trials: int) -> bool:
    results: dict[tuple[str, int], list[Race]] = {}
    for index in range(trials):
        kinds = [("auto", 0), ("auto", EXTRA_PERCENT)] + [("whole", EXTRA_PERCENT)] * (index < whole_trials)
        for pairing, extra in kinds:
            variant = {"use": "stencil", "options": {"extra_percent": extra}}
            settings = {"passes": 10000, "time_budget": 30, "measure": {"pairing": pairing}}
            results.setdefault((pairing, extra), []).append(race(build, variant, settings))
    print("| Pairing | More work | Sliced | The interval's median reach | It covers the truth | Called different |")
    print("|---" * 6 + "|")
    met = True
    for (pairing, extra), races in results.items():
        half_width = statistics.median(each.half_width_percent for each in races)
        covered = sum(each.low <= 100 / (100 + extra) <= each.high for each in races)
        called_different = sum(each.verdict in ("faster", "slower") for each in races)
        counts = [
            f"{count} of {len(races)}" for count in (sum(each.sliced for each in races), covered, called_different)
        ]
        print(f"| {pairing} | {extra}% | {counts[0]} | {half_width:.1f}% | {counts[1]} | {counts[2]} |")
        if pairing == "auto":
            met &= (
                half_width <= 2.5
                and covered >= 0.9 * len(races)
                and (extra > 0 or called_different <= 0.01 * len(races))
            )
    print(flush=True)
    return met


def unlike_table(build: Path, turns: int) -> bool:
    """Compares sliced races with whole ones. They alternate quickly, because unlike code's true ratio drifts."""
    print("| Variant | `auto` chose | Speedup with slices, over that with whole calls |\n" + "|---" * 3 + "|")
    met = True
    for name, options in UNLIKE.items():

        def short_race(pairing: str, replicates: int, options: dict[str, float] = options) -> Race:
            counts = {"replicates": replicates, "iterations": 6, "warmup": 1}
            settings = {"sweep": "chained", "passes": 400, **counts, "measure": {"pairing": pairing}}
            return race(build, {"use": "unlike", "options": options}, settings)

        sliced = short_race("auto", 3).sliced
        logs = [
            math.log(short_race("sliced", 2).speedup / short_race("whole", 2).speedup)
            for _ in range(turns if sliced else 2)
        ]
        mean, error = statistics.mean(logs), statistics.stdev(logs) / math.sqrt(len(logs))
        missed = sliced and abs(mean) > 0.02
        met &= not missed
        figure = f"{math.exp(mean):.3f}, with a standard error of {error:.3f}"
        print(f"| {name} | {'slices' if sliced else 'whole calls'} | {figure} |" + " MISSED" * missed, flush=True)
    print()
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--trials", type=int, default=100, help="for each row with slices")
    parser.add_argument("--whole-trials", type=int, default=10, help="for the row with whole calls")
    parser.add_argument("--turns", type=int, default=30, help="short races of each kind, for an unlike variant")
    parser.add_argument("--only", choices=["verdicts", "unlike"], help="make one table")
    options = parser.parse_args()
    met = True
    if options.only != "verdicts":
        met &= unlike_table(options.build.resolve(), options.turns)
    if options.only != "unlike":
        met &= verdict_table(options.build.resolve(), options.trials, options.whole_trials)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
