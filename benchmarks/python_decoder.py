"""Times the Python decoder against the raced call, and an accelerated diffusers VAE against a plain one.

Run it with an interpreter that has diffusers. Calls are paired, in alternating order, and each pair gives a ratio.
"""

import argparse
import copy
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def compare(title: str, first: Callable[[], float], second: Callable[[], float], count: int) -> None:
    pairs = [(first(), second()) if pair % 2 else (second(), first())[::-1] for pair in range(count)]
    low, middle, high = statistics.quantiles(a / b for a, b in pairs)
    times = " against ".join(f"{statistics.median(side):.3f} s" for side in zip(*pairs))
    print(f"{title}: {times}; median ratio {middle:.3f}, quartiles {low:.3f} and {high:.3f}", flush=True)


def print_overhead(decode: Callable[[], object], count: int) -> None:
    """Prints the overhead around the plugin's `run`. Both times come from one decode, so drift cancels."""
    host, spans = importlib.import_module("decodebench.embedding.host").host(), []
    call = host.call

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        notes = call(*arguments)
        spans.append(time.perf_counter() - start)
        return notes

    host.call, shares = timed, []
    for _ in range(count):
        spans.clear()
        shares.append(seconds(decode) / max(spans) - 1)
    del host.call
    print(f"Time outside the plugin's run: {100 * statistics.median(shares):.2f}%", flush=True)


def print_checks(fast: Any, latent: Any, count: int) -> None:
    """Prints what an accelerated decode spends outside its Decoder. Both times come from one decode."""
    decoder, spans = importlib.import_module("decodebench.vae").Decoder, []
    decode = decoder.decode

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        picture = decode(*arguments)
        spans.append(time.perf_counter() - start)
        return picture

    decoder.decode = timed
    extra = [seconds(lambda: fast.decode(latent)) - spans[-1] for _ in range(count)]
    decoder.decode = decode
    middle, whole = statistics.median(extra), statistics.median(spans)
    print(f"Checks: {1e3 * middle:.0f} ms, or {100 * middle / whole:.2f}% of a decode of {whole:.2f} s", flush=True)


def print_idle_memory(fast: Any, latent: Any) -> None:
    """Prints the memory that goes back when the VAE is idle, and what the next decode pays for that."""

    def resident_mib() -> float:
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20

    warm, busy = seconds(lambda: fast.decode(latent)), resident_mib()
    time.sleep(importlib.import_module("decodebench.vae.dropin.chooser").IDLE_SECONDS + 1)
    print(f"Resident: {busy:.0f} MiB after a decode, and {resident_mib():.0f} MiB when idle")
    print(f"A decode takes {warm:.2f} s, and {seconds(lambda: fast.decode(latent)):.2f} s after a pause", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--weights", default="stabilityai/sd-vae-ft-mse", help="an AutoencoderKL's folder or hub name")
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--pairs", type=int, default=10)
    options = parser.parse_args()
    sys.path.insert(0, str(options.build / "lib/decodebench/python"))
    torch, diffusers, vae = map(importlib.import_module, ("torch", "diffusers", "decodebench.vae"))
    torch.set_grad_enabled(False)
    file = importlib.import_module("decodebench.vae._weights").resolve_path(options.weights)
    decoder = vae.Decoder(file, "cpu")
    latent = torch.randn(1, decoder.latent_channels, options.size // 8, options.size // 8)

    def raced() -> float:
        case = {"weights": file, "height": options.size, "width": options.size, "iterations": 3, "replicates": 1}
        campaign = {"workload": "vae_decode", "device": "cpu", "variants": ["optimized"], "defaults": case}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "one.yaml").write_text(json.dumps(campaign))
            arguments = ["run", "one.yaml", "--set=warmup=0", "--quiet", "--format=json"]
            summary = subprocess.check_output([options.build.absolute() / "bin/decodebench", *arguments], cwd=folder)
        return float(json.loads(summary)["results"][0]["median_s"])

    def decode() -> object:
        return decoder.decode(latent)

    decode()
    print_overhead(decode, options.pairs)
    compare("Decoder, raced", lambda: statistics.median(seconds(decode) for _ in range(3)), raced, options.pairs)

    plain = diffusers.AutoencoderKL.from_pretrained(options.weights)
    fast = vae.accelerate(copy.deepcopy(plain))
    error = importlib.import_module("decodebench._arrays").relative_l2(fast.decode(latent)[0], plain.decode(latent)[0])
    print(f"Relative L2 error of the accelerated VAE: {error:.1e}")
    print_checks(fast, latent, options.pairs)
    print_idle_memory(fast, latent)
    compare(
        "Plain, accelerated",
        lambda: seconds(lambda: plain.decode(latent)),
        lambda: seconds(lambda: fast.decode(latent)),
        options.pairs,
    )


if __name__ == "__main__":
    main()
