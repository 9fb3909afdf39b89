"""Holds `race` against hyperfine on a 5 ms command, and counts how often `bisect` finds a planted 8% step.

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

# A chain of products, which takes about a nanosecond a turn.
SOURCE = """#include <stdio.h>
int main(void) {{
  unsigned long x = {seed};
  for (long i = 0; i < {turns}; ++i) x = x * 6364136223846793005ul + (x >> 63);
  puts(x == 1 ? "one" : "other");
}}
"""
BUILD = "cc -O2 -falign-loops=64 work.c -o work"
TURNS = 3_200_000


def output(folder: str, *words: str | Path) -> str:
    return subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def against_hyperfine(program: Path, folder: str, pairs: int) -> None:
    Path(folder, "work.c").write_text(SOURCE.format(seed=3, turns=TURNS))
    output(folder, *BUILD.split())

    def ours(flags: list[str]) -> Any:
        summary = output(folder, program, "race", "--format=json", *flags, "./work", "./work")
        return json.loads(summary)["results"][0]["median_s"]

    def theirs(flags: list[str]) -> Any:
        output(folder, "hyperfine", "--export-json", "theirs.json", *flags, "./work")
        return json.loads(Path(folder, "theirs.json").read_bytes())["results"][0]["median"]

    for shell in ([], ["-N"]):
        flags = ["--warmup=5", "--runs=100", *shell]
        times = [{side: side(flags) for side in (ours, theirs)[:: (-1) ** pair]} for pair in range(pairs)]
        logs = [math.log(pair[ours] / pair[theirs]) for pair in times]
        print(
            f"{'Without' if shell else 'With'} a shell: hyperfine {1e3 * statistics.median(pair[theirs] for pair in times):.2f} ms;",
            f"ratio {math.exp(statistics.mean(logs)):.3f} (standard error {statistics.stdev(logs) / math.sqrt(pairs):.3f})",
            flush=True,
        )


def one_search(program: Path, folder: str, guilty: int, budget: str) -> tuple[str, int]:
    output(folder, "git", "init")
    for commit in range(31):
        turns = 21_600_000 if commit >= guilty else 20_000_000
        Path(folder, "work.c").write_text(SOURCE.format(seed=commit + 3, turns=turns))
        output(folder, "git", "add", "work.c")
        output(folder, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", str(commit))
    flags = ["--revisions=HEAD~30..HEAD", "--build", BUILD, "--time", budget, "--format=json"]
    found = json.loads(output(folder, program, "bisect", *flags, "./work"))
    named = "right" if found["subject"] == str(guilty) else "wrong"
    return named if found["commit"] else found["outcome"], len(found["races"])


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
            searches.append(one_search(program, folder, random.randint(1, 30), options.time))
    if searches:
        races = [count for _, count in searches]
        each = (time.monotonic() - start) / len(searches)
        print(
            f"{dict(Counter(outcome for outcome, _ in searches))}; {min(races)} to {max(races)} races; {each:.0f} s a search"
        )


if __name__ == "__main__":
    main()
