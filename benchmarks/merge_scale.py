"""Times `merge` on 250, 500 and 1,000 shards of 100 cases each.

The sizes take turns, and each figure is the median of its rounds. It needs 1.5 GB of disk.
"""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

from store_scale import measure

SIZES = (250, 500, 1000)


def merge(program: str, folder: Path) -> tuple[float, float]:
    """Merges the folder's shards into a new store, and returns the milliseconds and the peak megabytes."""
    target = folder.with_suffix(".db")
    cost = measure([program, "merge", *map(str, sorted(folder.glob("*.db"))), "--db", str(target)])
    query = [program, "query", "SELECT count(*) FROM cases", "--format", "csv", "--db", str(target)]
    cases = int(subprocess.run(query, check=True, capture_output=True, text=True).stdout.split()[-1])
    if cases != 100 * int(folder.name):
        raise SystemExit(f"{folder.name} shards gave {cases} cases")
    target.unlink()
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(size)) for size in SIZES]
        for folder in folders:
            folder.mkdir()
            subprocess.run([options.build / "benchmarks/fill_store", "shards", folder, folder.name], check=True)
        program = str(options.build / "bin/decodebench")
        rounds = [[merge(program, folder) for folder in folders] for _ in range(options.rounds)]
    print("| Shards | Time | For each shard | Peak memory |\n|--:|--:|--:|--:|")
    for size, costs in zip(SIZES, zip(*rounds)):
        ms = statistics.median(ms for ms, _ in costs)
        print(f"| {size:,} | {ms / 1e3:.1f} s | {ms / size:.1f} ms | {max(mb for _, mb in costs):.0f} MB |")


if __name__ == "__main__":
    main()
