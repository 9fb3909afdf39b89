#!/usr/bin/env python3
"""Measures how the optimized CPU decoder of `sd` scales.

It compares the time per pixel at 1024x1024 with that at 512x512, and the time of a whole `exec` command with that of
its one call. The two sizes alternate, and each pair gives a ratio.
"""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6}


def output_of(program: Path, command: str, side: int, *flags: str) -> str:
    sets = [f"--set={setting}" for setting in ("device=cpu", "model=sd", f"height={side}", f"width={side}")]
    argv = [str(program), command, "vae_decode", "optimized", *sets, *flags]
    return subprocess.run(argv, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=True).stdout


def seconds_after(start: str, text: str) -> float:
    match = re.search(start + r"([\d.]+) (s|ms|us)\b", text)
    if match is None:
        raise SystemExit(f"'{start}' is not in:\n{text}")
    return float(match[1]) * UNITS[match[2]]


def seconds_per_pixel(program: Path, side: int) -> float:
    """Leaves out attention, whose cost grows with the square of the area."""
    text = output_of(program, "debug", side)
    return sum(seconds_after(f"\nin {kind}: ", text) for kind in ("conv", "norm", "reorder")) / side**2


def exec_over_call(program: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        text = output_of(program, "exec", 512, "-o", f"{folder}/out.png")
        return (time.perf_counter() - start) / seconds_after(" in ", text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="decodebench")
    parser.add_argument("--pairs", type=int, default=5)
    options = parser.parse_args()
    program, pairs = options.program, range(options.pairs)
    for name, ratios in {
        "A pixel at 1024 over one at 512": [
            seconds_per_pixel(program, 1024) / seconds_per_pixel(program, 512) for _ in pairs
        ],
        "A whole exec over its call": [exec_over_call(program) for _ in pairs],
    }.items():
        print(f"{name}: median {statistics.median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
