"""Runs calibrate.py's trials, in which decodebench or Google Benchmark compares a kernel with a copy of itself."""

from __future__ import annotations

import json
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scipy.stats import mannwhitneyu


@dataclass(frozen=True)
class Kernel:
    """Describes the kernel, and how the variant differs from the baseline. The defaults are the workload's own."""

    sweep: str = "chained"
    size: int = 131072
    passes: int = 10
    extra_percent: float = 0
    relinked: bool = False


@dataclass(frozen=True)
class Trial:
    verdict: str
    wall_s: float
    call_s: float  # the baseline's median time for one call
    speedup: float
    interval: tuple[float, float] | None = None
    timed_s: float = 0  # the total time of the timed calls of both sides
    input_ring: int = 1


def timed_json(command: list[str | Path]) -> tuple[Any, float]:
    began = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return json.loads(output), time.perf_counter() - began


@dataclass(frozen=True)
class Decodebench:
    build: Path
    scratch: Path

    def command(self, kernel: Kernel, **settings: float) -> list[str | Path]:
        variant = {"name": "variant", "use": "stencil", "options": {"extra_percent": kernel.extra_percent}}
        baseline = {"name": "stencil", "plugin": str(self.build / "lib/decodebench/plugins/libcalibration.so")}
        variant["plugin"] = str(self.build / "benchmarks/librelinked.so") if kernel.relinked else baseline["plugin"]
        campaign = {
            "workload": "calibration",
            "device": "cpu",
            "variants": [baseline, variant],
            "defaults": {"sweep": kernel.sweep, "size": kernel.size, "passes": kernel.passes, **settings},
        }
        path, store = self.scratch / "trial.yaml", self.scratch / "trial.db"
        path.write_text(json.dumps(campaign, ensure_ascii=False))
        store.unlink(missing_ok=True)
        return [self.build / "bin/decodebench", "run", path, "--db", store, "--quiet", "--format=json"]

    def compare(self, kernel: Kernel, budget_s: float, **settings: float) -> Trial:
        summary, wall_s = timed_json(self.command(kernel, time_budget=budget_s, **settings))
        comparison, results = summary["comparisons"][0], summary["results"]
        return Trial(
            verdict=comparison["verdict"],
            wall_s=wall_s,
            call_s=results[0]["median_s"],
            speedup=comparison["speedup"],
            interval=(comparison["speedup_low"], comparison["speedup_high"]),
            timed_s=sum(result["mean_s"] * result["samples"] * result["calls_per_sample"] for result in results),
            input_ring=results[0]["input_ring"],
        )


@dataclass(frozen=True)
class GoogleBenchmark:
    """Gives Google Benchmark's verdict as its compare.py does, by a U test over the repetitions at the 5% level."""

    build: Path
    interleaved: bool
    repetitions: int = 10

    def compare(self, kernel: Kernel, budget_s: float, input_ring: int = 1) -> Trial:
        # Google Benchmark aims to run for 1.4 times the minimum time that it is given.
        min_time_s = budget_s / (2 * self.repetitions) / 1.4
        report, wall_s = timed_json(
            [
                self.build / "benchmarks/google_peer",
                *map(str, (kernel.sweep, kernel.size, kernel.passes, kernel.extra_percent, input_ring)),
                f"--benchmark_repetitions={self.repetitions}",
                f"--benchmark_min_time={min_time_s}",
                f"--benchmark_enable_random_interleaving={str(self.interleaved).lower()}",
                "--benchmark_format=json",
            ]
        )
        old, new = (
            [row["real_time"] * 1e-9 for row in report["benchmarks"] if row["name"] == name]
            for name in ("baseline", "variant")
        )
        speedup = statistics.median(old) / statistics.median(new)
        differs = mannwhitneyu(old, new).pvalue < 0.05
        verdict = ("faster" if speedup > 1 else "slower") if differs else "inconclusive"
        return Trial(verdict, wall_s, statistics.median(old), speedup)
