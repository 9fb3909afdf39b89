"""Times how long a user waits for a verdict: on commands beside hyperfine, and on Python functions.

It needs cc, gzip and hyperfine, and must run in a Python that has NumPy, PyTorch and cloudpickle.
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from commands import BUILD, SOURCE

# Each pair of loops differs by 20%. The numbers are the quicker one's iterations, which take about a nanosecond each.
LOOPS = (5_000_000, 50_000_000, 500_000_000)
RACE = """
import json, decodebench, {package}
def old(x): return {old}
def new(x): return {new}
print(json.dumps(decodebench.race({{"old": old, "new": new}}, inputs={inputs}, quiet=True).summary))
"""
NUMPY_RACE = RACE.format(
    package="numpy",
    old="numpy.sort(x)[:10]",
    new="numpy.sort(numpy.partition(x, 10)[:10])",
    inputs="numpy.random.rand(1_000_000)",
)
TORCH_RACE = RACE.format(
    package="torch", old="x * torch.sigmoid(x)", new="torch.nn.functional.silu(x)", inputs="torch.randn(64, 256)"
)


def timed(argv: list[str]) -> tuple[float, str]:
    began = time.perf_counter()
    output = subprocess.run(argv, check=True, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout
    return time.perf_counter() - began, output


def print_row(title: str, ours: list[str], peer: list[str], trials: int) -> None:
    """Runs both programs in turns, and prints their median times and what our races found."""
    times, peer_times, summaries = [], [], []
    for _ in range(trials):
        seconds, output = timed(ours)
        times.append(seconds)
        summaries.append(json.loads(output))
        peer_times.append(timed(peer)[0])
    comparisons: list[Any] = [summary["comparisons"][0] for summary in summaries]
    own, theirs = statistics.median(times), statistics.median(peer_times)
    cells = [
        title,
        f"{own:.1f} s (at most {max(times):.1f})",
        f"{theirs:.2f} s",
        f"{own / theirs:.2f}",
        f"{statistics.median(each['speedup'] for each in comparisons):.2f}x",
        f"{statistics.median((each['speedup_high'] / each['speedup_low']) ** 0.5 - 1 for each in comparisons):.1%}",
        f"{statistics.median(summary['results'][0]['samples'] for summary in summaries):.0f}",
        f"{sum(each['verdict'] == 'faster' for each in comparisons)} of {trials}",
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def race_commands(program: Path, text: bytes, trials: int) -> None:
    Path("text").write_bytes(text)
    pairs = {"gzip -9 and -1": ("gzip -9 <text", "gzip -1 <text")}
    for iterations in LOOPS:
        for name, count in (("old", iterations * 6 // 5), ("new", iterations)):
            Path("work.c").write_text(SOURCE.format(seed=3, iterations=count))
            subprocess.run(BUILD.split(), check=True)
            Path("work").rename(f"{name}{iterations}")
        pairs[f"Loops of {iterations:,}"] = (f"./old{iterations}", f"./new{iterations}")
    for title, pair in pairs.items():
        unchecked = ["--no-compare"] if "gzip" in title else []
        print_row(title, [str(program), "race", "--format=json", *unchecked, *pair], ["hyperfine", *pair], trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--only", choices=["commands", "python"])
    options = parser.parse_args()
    build = options.build.absolute()
    text = b"".join(file.read_bytes() for file in sorted(Path(os.__file__).parent.glob("*.py")))
    os.environ["PYTHONPATH"] = str(build / "lib/decodebench/python")
    print("| Race | Ours | hyperfine, or the import | Ratio | Speedup | Half-width | Samples | Called faster |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if options.only != "python":
            race_commands(build / "bin/decodebench", text, options.trials)
        if options.only != "commands":
            # Without bytecode, the import that we are compared with would be twice as slow as it is for users.
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
            os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"
            for package, script in (("numpy", NUMPY_RACE), ("torch", TORCH_RACE)):
                python = [sys.executable, "-c"]
                timed([*python, script])  # writes the bytecode
                print_row(package, [*python, script], [*python, f"import {package}"], options.trials)


if __name__ == "__main__":
    main()
