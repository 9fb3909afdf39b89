"""Times the commands that read a store, on 10,000 runs and 10 million samples and on a tenth of that.

The two stores take turns, and each figure is the median of its rounds. It needs 1 GB of disk.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

COMMANDS = [
    ["runs"],
    ["history", "--case", "small", "--variant", "optimized"],
    ["report", "500"],
    ["report", "500", "--format", "html"],
    ["compare", "500", "900"],
    ["history", "--case", "small", "--variant", "optimized", "--limit", "0"],
]


def measure(command: list[str]) -> tuple[float, float]:
    """Returns the command's milliseconds and peak megabytes.

    GNU time starts it, because a child's peak memory starts at its parent's, and Python's is large.
    """
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], check=True, capture_output=True, text=True)
    return 1e3 * (time.perf_counter() - start), int(done.stderr.split()[-1]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        stores = {runs: f"{folder}/{runs}.db" for runs in (1000, 10000)}
        for runs, store in stores.items():
            subprocess.run([options.build / "benchmarks/fill_store", "runs", store, str(runs)], check=True)
            print(f"{runs} runs: {Path(store).stat().st_size / 1e6:.0f} MB")
        print("\n| Command | 1,000 runs | 10,000 runs | Ratio of times |\n|---|--:|--:|--:|")
        for command in COMMANDS:
            rounds = [
                [
                    measure([str(options.build / "bin/decodebench"), *command, "--db", store])
                    for store in stores.values()
                ]
                for _ in range(options.rounds)
            ]
            cells = [
                f"{statistics.median(ms for ms, _ in side):.0f} ms, {max(mb for _, mb in side):.0f} MB"
                for side in zip(*rounds)
            ]
            ratio = statistics.median(large[0] / small[0] for small, large in rounds)
            print(f"| `{' '.join(command)}` | {' | '.join(cells)} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
