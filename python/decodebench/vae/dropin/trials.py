"""Runs the two decoders on made-up latents, to compare their pictures and their speeds."""

from __future__ import annotations

import contextlib
import hashlib
import json
import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch

from decodebench._arrays import relative_l2
from decodebench._locations import cache_folder

Decode = Callable[[torch.Tensor], torch.Tensor]
# Three latent frames take a video decoder through its first step, its second, and the one that then repeats.
MAX_FRAMES = 3
# A quiet latent shows what a loud one hides, such as a norm's epsilon.
AMPLITUDES = (2.0, 0.1)
RACE_SIDES = (128, 256, 512, 1024)
LONG_ENOUGH_SECONDS = 0.2
# Ours has to win by more than the noise of one race.
MIN_SPEEDUP = 1.05
# A race may have been lost only because the machine was busy, so it is run again after this long.
LOSS_LIFETIME_SECONDS = 24 * 3600
OUT_OF_MEMORY = (MemoryError, torch.cuda.OutOfMemoryError)
clock = time.perf_counter


def noise_like(latent: torch.Tensor, height: int, width: int) -> torch.Tensor:
    """Makes a latent with this one's channels, type and device, without using up the user's random numbers."""
    frames = [min(count, MAX_FRAMES) for count in latent.shape[2:-2]]
    shape = (1, latent.shape[1], *frames, height, width)
    values = torch.randn(shape, generator=torch.Generator().manual_seed(0), dtype=torch.float32, device="cpu")
    return values.to(latent.device, latent.dtype)


def same_random_numbers(device: torch.device) -> Any:
    """Rewinds PyTorch's generators afterwards, because some decoders add noise."""
    return torch.random.fork_rng([device] if device.type == "cuda" else [])


def compare(stock: Decode, ours: Decode, like: torch.Tensor, device: torch.device) -> tuple[float, torch.Tensor]:
    """Decodes a small latent both ways. Returns the largest relative L2 error, and the stock decoder's picture."""
    errors = []
    for amplitude in AMPLITUDES:  # These are not one batch, because ComfyUI's LTX cannot decode a batch.
        latent = amplitude * noise_like(like, 3, 4)
        with same_random_numbers(device):
            expected = stock(latent.clone())
        with same_random_numbers(device):
            actual = ours(latent)
        if actual.shape != expected.shape:
            return math.inf, expected
        errors.append(relative_l2(*(picture.cpu().double().numpy() for picture in (actual, expected))))
    return float(numpy.max(errors)), expected


def _seconds(decode: Decode, latent: torch.Tensor) -> float:
    start = clock()
    decode(latent).flatten()[:1].cpu()  # The copy waits for a GPU to finish.
    return clock() - start


def race(stock: Decode, ours: Decode, like: torch.Tensor, scale: int, device: torch.device) -> float:
    """Returns the stock decoder's time over ours, on the smallest picture that takes long enough to tell."""
    speedup = None
    for side in RACE_SIDES:
        latent = noise_like(like, max(side // scale, 2), max(side // scale, 2))
        try:
            with same_random_numbers(device):
                # The first call at a size pays for choosing kernels, so each decoder's better time counts.
                rounds = [[_seconds(decode, latent) for decode in (stock, ours)] for _ in range(2)]
        except OUT_OF_MEMORY:
            if speedup is None:
                raise
            break
        stock_seconds, our_seconds = map(min, zip(*rounds))
        speedup = stock_seconds / our_seconds
        if min(stock_seconds, our_seconds) >= LONG_ENOUGH_SECONDS or our_seconds >= 10 * LONG_ENOUGH_SECONDS:
            break
    assert speedup is not None
    return speedup


class RememberedRace:
    """Keeps a race's result in the cache folder. `conditions` holds all that the result depends on."""

    def __init__(self, conditions: object) -> None:
        name = hashlib.sha256(repr(conditions).encode()).hexdigest()[:32]
        self.file: Path = cache_folder() / "choices" / f"{name}.json"

    def load(self) -> float | None:
        try:
            speedup = float(json.loads(self.file.read_text())["speedup"])
            if speedup < MIN_SPEEDUP and time.time() - self.file.stat().st_mtime > LOSS_LIFETIME_SECONDS:
                return None
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return speedup if 0 < speedup < math.inf else None

    def store(self, speedup: float) -> None:
        with contextlib.suppress(OSError):  # Without a cache, each process races once.
            self.file.parent.mkdir(parents=True, exist_ok=True)
            partial = self.file.with_suffix(f".{os.getpid()}")
            partial.write_text(json.dumps({"speedup": speedup}))
            partial.replace(self.file)
