"""Counts what the Vulkan decoders do in bf16, for `sd` at 1024x1024 and for other models, without running their shaders.

Lavapipe takes the calls and the allocations, and a stand-in for the loader drops each submission.
With --radv, AMD's open driver also compiles the shaders for a GPU that need not be present.
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

GIB = 1 << 30
DECODE = ["model=sd", "height=1024", "width=1024"]
OTHER_MODELS = ["flux2", "qwen", "qwen21", "taesd", "wan", "wan22", "ltx23", "taehv"]


def output_of(command: list[str | Path], env: dict[str, str]) -> str:
    ran = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        raise SystemExit(ran.stdout + ran.stderr)
    return ran.stdout + ran.stderr


def debug(build: Path, driver: dict[str, str], workload: str, variant: str, sets: list[str]) -> str:
    flags = [f"--set={setting}" for setting in ["device=vulkan", *sets]]
    return output_of([build / "bin/decodebench", "debug", workload, variant, *flags], driver)


def count_decode(build: Path, driver: dict[str, str], variant: str, sets: list[str]) -> dict[str, float]:
    """Returns the counters of a decode in bf16, with the sum of its products as "flop" and the matrices' "share"."""
    text = debug(build, driver, "vae_decode", variant, [*sets, "dtype=bf16"])
    counters = {name: float(n) for name, n in re.findall(r"^(\w+): ([\d.e+]+)$", text, re.MULTILINE)}
    flop = counters["matrix_flop"] + counters["plain_flop"]
    return counters | {"flop": flop, "share": counters["matrix_flop"] / flop}


def print_counts(build: Path, driver: dict[str, str]) -> bool:
    counts: dict[str, dict[str, float]] = {}
    print("| Variant | Activations moved | To change layouts | Products | On matrices | Working memory |")
    print("|---|--:|--:|--:|--:|--:|")
    for variant in ("original", "optimized"):
        counters = counts[variant] = count_decode(build, driver, variant, DECODE)
        print(
            f"| `{variant}` | {counters['activation_bytes'] / GIB:.1f} GiB "
            f"| {counters['reordered_bytes'] / GIB:.1f} GiB | {counters['flop'] / 1e12:.1f} TFLOP "
            f"| {counters['share']:.0%} | {counters['working_bytes'] / GIB:.2f} GiB |"
        )
    optimized = counts["optimized"]
    ratio = optimized["activation_bytes"] / (
        counts["original"]["activation_bytes"] - counts["original"]["reordered_bytes"]
    )
    met = ratio <= 0.5 and optimized["share"] >= 0.95 and optimized["working_bytes"] < 1.5 * GIB
    print(f"\noptimized moves {ratio:.0%} of the bytes that original moves apart from its changes of layout.")
    print(f"The targets (50% of the bytes, 95% on matrices, under 1.5 GiB) are {'met' if met else 'MISSED'}.")
    return met


def print_other_models(build: Path, driver: dict[str, str]) -> bool:
    print("\n| Model, at 512x512 | Products | On matrices |\n|---|--:|--:|")
    met = True
    for model in OTHER_MODELS:
        counters = count_decode(build, driver, "optimized", [f"model={model}"])
        print(f"| `{model}` | {counters['flop'] / 1e12:.2f} TFLOP | {counters['share']:.0%} |")
        met = met and counters["share"] >= 0.9
    print(f"\nThe target (90% on matrices) is {'met' if met else 'MISSED'}.")
    return met


def compile_for_amd(build: Path, driver: dict[str, str], manifest: Path, family: str) -> bool:
    radv = {"VK_DRIVER_FILES": str(manifest), "RADV_FORCE_FAMILY": family, "RADV_DEBUG": "shaderstats,nocache"}
    calls = {
        "fp16": ("vae_decode", "optimized", [*DECODE, "dtype=fp16"]),
        "fp16, subgroups of 64": ("vae_decode", "optimized", [*DECODE, "dtype=fp16", "subgroup=64"]),
        "fp32": ("vae_decode", "optimized", [*DECODE, "dtype=fp32"]),
        "bf16": ("vae_decode", "optimized", [*DECODE, "dtype=bf16"]),
        "bf16, subgroups of 64": ("vae_decode", "optimized", [*DECODE, "dtype=bf16", "subgroup=64"]),
        "bf16 without matrices": ("vae_decode", "optimized", [*DECODE, "dtype=bf16", "matrices=false"]),
        "Wan in fp16": ("vae_decode", "optimized", ["model=wan", "frames=5", "dtype=fp16"]),
        "Wan in bf16": ("vae_decode", "optimized", ["model=wan", "frames=5", "dtype=bf16"]),
        "conv2d in int8": ("conv2d", "optimized", ["filters=128", "padding=1", "dtype=int8"]),
    }
    for block in (f"{pixels}x{outputs}" for pixels in (64, 128, 256) for outputs in (32, 64, 128)):
        for dtype in ("fp16", "bf16", "fp32"):
            calls[f"conv2d in {dtype}, {block}"] = ("conv2d", "optimized", [f"dtype={dtype}", f"block={block}"])
    no_spills = True
    print(f"\n| On {family} | Shaders | Most vector registers | Spilled registers |\n|---|--:|--:|--:|")
    for name, call in calls.items():
        with tempfile.TemporaryDirectory() as folder:
            debug(build, driver | {"VULKAN_POSE": "idle wave32", "VULKAN_SHADERS": folder}, *call)
            text = output_of([build / "benchmarks/compile_shaders", *Path(folder).iterdir()], radv)
        registers = [int(n) for n in re.findall(r"^VGPRs: (\d+)", text, re.MULTILINE)]
        spilled = sum(int(n) for n in re.findall(r"^Spilled [SV]GPRs: (\d+)", text, re.MULTILINE))
        print(f"| {name} | {len(registers)} | {max(registers)} | {spilled} |")
        no_spills = no_spills and spilled == 0
    return no_spills


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build/release"))
    parser.add_argument("--lavapipe", type=Path, default=Path("build/lavapipe"))
    parser.add_argument("--radv", type=Path, help="RADV's radeon_icd JSON file, of Mesa 24 or 25")
    parser.add_argument("--family", default="gfx1151", help="the GPU that RADV compiles for")
    options = parser.parse_args()
    build = options.build.resolve()
    lavapipe = options.lavapipe.resolve()
    driver = {
        "VK_DRIVER_FILES": str(lavapipe / "share/vulkan/icd.d"),
        "LD_LIBRARY_PATH": f"{build / 'tests/vulkan/stand-in'}:{lavapipe / 'lib'}",
        "VULKAN_POSE": "idle",
    }
    met = print_counts(build, driver)
    met = print_other_models(build, driver) and met
    if options.radv:
        met = compile_for_amd(build, driver, options.radv, options.family) and met
    raise SystemExit(0 if met else 1)


if __name__ == "__main__":
    main()
