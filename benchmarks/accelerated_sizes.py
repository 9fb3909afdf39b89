"""Times `accelerate` against diffusers' own decode, at small and odd sizes, first calls included.

Run it on one core, with an interpreter that has diffusers. It counts CPU time, so other jobs disturb it little.
"""

import argparse
import gc
import importlib
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

CASES = (
    *("sd:64x64", "sd:200x328", "flux2:48x80", "taesd:72x1000", "qwen:136x200", "qwen21:80x112"),
    *("wan:9x40x72", "ltx2:17x64x96"),
)


def cpu_seconds(call: Callable[[], object]) -> float:
    gc.collect()
    start = time.process_time()
    call()
    return time.process_time() - start


def seeded_vae(case: str) -> tuple[Any, Any]:
    """Returns diffusers' VAE with the case's seeded weights, and a latent for it."""
    torch, diffusers, plans, weights, families = map(
        importlib.import_module,
        (
            "torch",
            "diffusers",
            *(f"decodebench.vae.{name}" for name in ("_plans", "rivals.weights", "rivals.families")),
        ),
    )
    model, size = case.split(":")
    sides = dict(zip(("width", "height", "frames"), map(int, reversed(size.split("x")))))
    resolved = plans.plugin_thread.run(lambda: plans.Case({"model": model, **sides}))
    state, config = weights.read_weights(resolved.notes.parameters["weights"])
    with torch.device("meta"):
        vae = families.family_of(state).diffusers_model(diffusers, state, config, resolved.notes.parameters)
    vae.encoder = vae.quant_conv = None
    vae.load_state_dict(state, assign=True)
    latent = torch.randn(resolved.latent_shape)
    return vae.eval(), latent.unsqueeze(2) if model == "qwen21" else latent


def print_row(case: str, count: int) -> None:
    package, chooser = map(importlib.import_module, ("decodebench.vae", "decodebench.vae.dropin.chooser"))
    vae, latent = seeded_vae(case)

    def decode() -> object:
        return vae.decode(latent)

    def decode_after_pause() -> float:
        vars(chooser)["IDLE_SECONDS"] = 0
        decode()
        time.sleep(1)
        vars(chooser)["IDLE_SECONDS"] = 600
        return cpu_seconds(decode)

    stock = min(cpu_seconds(decode) for _ in range(2))
    vars(chooser)["IDLE_SECONDS"] = 600
    first = cpu_seconds(lambda: package.accelerate(vae, strict=True).decode(latent))
    warm = statistics.median(cpu_seconds(decode) for _ in range(count))
    paused = statistics.median(decode_after_pause() for _ in range(count))
    print(f"{case:16} stock {stock:.2f} s, first {first:.2f} s, after a pause {paused:.2f} s, warm {warm:.2f} s")
    package.restore(vae)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help="MODEL:HEIGHTxWIDTH, or MODEL:FRAMESxHEIGHTxWIDTH")
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--count", type=int, default=3, help="the number of decodes behind each median")
    options = parser.parse_args()
    sys.path.insert(0, str(options.build / "lib/decodebench/python"))
    importlib.import_module("torch").set_grad_enabled(False)
    for case in options.cases:
        print_row(case, options.count)


if __name__ == "__main__":
    main()
