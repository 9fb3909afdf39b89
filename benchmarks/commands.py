"""Compares `race` with hyperfine on a 5 ms command, and counts how often `bisect` finds a planted 8% regression.

It needs cc, git and hyperfine.
"""

import argparse
import json
import math
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

# This program computes a chain of dependent products, and takes about a nanosecond an iteration.
SOURCE = """#include <stdio.h>
int main(void) {{
  unsigned long x = {seed};
  for (long i = 0; i < {iterations}; ++i) x = x * 6364136223846793005ul + (x >> 63);
  puts(x == 1 ? "one" : "other");
}}
"""
BUILD = "cc -O2 -falign-loops=64 work.c -o work"
ITERATIONS = 3_200_000


def output_of(folder: str, *argv: str | Path) -> str:
    return subprocess.run(argv, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def against_hyperfine(program: Path, folder: str, pairs: int) -> None:
    Path(folder, "work.c").write_text(SOURCE.format(seed=3, iterations=ITERATIONS))
    output_of(folder, *BUILD.split())

    def decodebench_median(flags: list[str]) -> Any:
        summary = output_of(folder, program, "race", "--format=json", *flags, "./work", "./work")
        return json.loads(summary)["results"][0]["median_s"]

    def hyperfine_median(flags: list[str]) -> Any:
        output_of(folder, "hyperfine", "--export-json", "theirs.json", *flags, "./work")
        return json.loads(Path(folder, "theirs.json").read_bytes())["results"][0]["median"]

    for shell in ([], ["-N"]):
        flags = ["--warmup=5", "--runs=100", *shell]
        times = [
            {side: side(flags) for side in (decodebench_median, hyperfine_median)[:: (-1) ** pair]}
            for pair in range(pairs)
        ]
        logs = [math.log(pair[decodebench_median] / pair[hyperfine_median]) for pair in times]
        hyperfine_ms = 1e3 * statistics.median(pair[hyperfine_median] for pair in times)
        ratio, error = math.exp(statistics.mean(logs)), statistics.stdev(logs) / math.sqrt(pairs)
        figures = f"hyperfine {hyperfine_ms:.2f} ms; ratio {ratio:.3f} (standard error {error:.3f})"
        print(f"{'Without' if shell else 'With'} a shell: {figures}", flush=True)


def bisect_once(program: Path, folder: str, slow_commit: int, budget: str) -> tuple[str, int]:
    """Bisects a new repository that has one regression. Returns how that ended, and the number of races it took."""
    output_of(folder, "git", "init")
    for commit in range(31):
        iterations = 21_600_000 if commit >= slow_commit else 20_000_000
        Path(folder, "work.c").write_text(SOURCE.format(seed=commit + 3, iterations=iterations))
        output_of(folder, "git", "add", "work.c")
        output_of(folder, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", str(commit))
    flags = ["--revisions=HEAD~30..HEAD", "--build", BUILD, "--time", budget, "--format=json"]
    result = json.loads(output_of(folder, program, "bisect", *flags, "./work"))
    correctness = "right" if result["subject"] == str(slow_commit) else "wrong"
    return correctness if result["commit"] else result["outcome"], len(result["races"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--pairs", type=int, default=20)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--time", default="2s", help="of one race in a search")
    options = parser.parse_args()
    program = options.build.absolute() / "bin/decodebench"
    if options.pairs:
        with tempfile.TemporaryDirectory() as folder:
            against_hyperfine(program, folder, options.pairs)
    searches, start = [], time.monotonic()
    for _ in range(options.trials):
        with tempfile.TemporaryDirectory() as folder:
            searches.append(bisect_once(program, folder, random.randint(1, 30), options.time))
    if searches:
        races = [count for _, count in searches]
        each = (time.monotonic() - start) / len(searches)
        outcomes = dict(Counter(outcome for outcome, _ in searches))
        print(f"{outcomes}; {min(races)} to {max(races)} races; {each:.0f} s a search")


if __name__ == "__main__":
    main()
