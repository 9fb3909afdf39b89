"""Measures the share of a race that its hard inputs take, at default settings.

Their time is the difference between two races of one sample, with and without them. Run it with a Python that has
PyTorch and the decodebench package.
"""

from __future__ import annotations

import functools
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch

import decodebench
from decodebench._command import output_of


def race_functions(functions: dict[str, Any], inputs: Any, folder: Path, **settings: Any) -> None:
    decodebench.race(functions, inputs, db=folder / "races.db", quiet=True, **settings)


def run_campaign(workload: str, variants: list[str], case: dict[str, Any], folder: Path, **settings: Any) -> None:
    campaign = {"workload": workload, "device": "cpu", "variants": variants, "cases": [{**case, **settings}]}
    (folder / "race.yaml").write_text(json.dumps(campaign))
    output_of("run", folder / "race.yaml", "--db", folder / "races.db")


RACES: dict[str, Callable[..., None]] = {
    "NumPy, a million values": functools.partial(
        race_functions,
        {"old": lambda x: numpy.sort(x)[:10], "new": lambda x: numpy.sort(numpy.partition(x, 10)[:10])},
        numpy.random.default_rng(0).random(1_000_000),
    ),
    "PyTorch, softmax of 64x4096": functools.partial(
        race_functions,
        {"old": lambda x: x.softmax(1), "new": lambda x: x.log_softmax(1).exp()},
        lambda random: torch.from_numpy(random.random((64, 4096), "float32")),
    ),
    "vae_decode, sd at 256x256": functools.partial(
        run_campaign, "vae_decode", ["original", "optimized"], {"height": 256, "width": 256}
    ),
}


def seconds(race: Callable[..., None], **settings: Any) -> float:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        race(Path(folder), **settings)
        return time.perf_counter() - began


def main() -> None:
    for name, race in RACES.items():
        whole = seconds(race)
        with_them, without = (
            min(seconds(race, iterations=1, warmup=0, measure={"hard_inputs": kinds}) for _ in range(2))
            for kinds in ("auto", "none")
        )
        print(f"{name}: {with_them - without:.1f} s of {whole:.1f} s, or {(with_them - without) / whole:.0%}")


if __name__ == "__main__":
    main()
