"""Races each of KernelBench's problems against itself, scaled down, and lists those that are not called right.

Give it folders of a KernelBench checkout, and run it with a Python that has PyTorch:

    build/torch/bin/python benchmarks/kernelbench.py KernelBench/level1 KernelBench/level2
"""

from __future__ import annotations

import argparse
import ast
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).parent.parent / "build/release/bin/decodebench"
# These problems tie two sizes together without deriving one from the other.
TIED_SIZES = {
    "100_HingeLoss": "batch_size=128; input_shape=(128,)",
    "23_Conv3d_GroupNorm_Mean": "batch_size=4; D=12; H=16; W=16",
    "34_ConvTranspose3d_LayerNorm_GELU_Scaling": "batch_size=4; in_channels=16; out_channels=32; H=16; W=16",
    "3_ConvTranspose3d_Sum_LayerNorm_AvgPool_GELU": "batch_size=4;in_channels=16;out_channels=32;height=16;width=16",
}


def halved(value: Any, limit: int) -> Any:
    """Halves a size, or each in a tuple, until it is within the limit. Halving keeps most sizes divisible."""
    if isinstance(value, tuple):
        return tuple(halved(each, limit) for each in value)
    while isinstance(value, int) and value > limit:
        value //= 2
    return value


def small_sizes(problem: Path) -> str:
    """Returns overrides for the sizes that the file gives as plain numbers. Those derived from them follow."""
    source = problem.read_text()
    values: dict[str, Any] = {}
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Assign) and not any(
            isinstance(node, ast.Name) for node in ast.walk(statement.value)
        ):
            exec(ast.unparse(statement), {}, values)
    limit = 16 if "3d(" in source else 32 if "2d(" in source or "4D" in problem.name else 128
    smaller = {name: halved(value, 4 if name == "batch_size" else limit) for name, value in values.items()}
    return "; ".join(f"{name}={value}" for name, value in smaller.items() if value != values[name])


def race(problems: list[Path], folder: Path) -> dict[str, Any]:
    cases = [
        {
            "name": f"{each.parent.name}/{each.stem}",
            "problem": str(each),
            "sizes": TIED_SIZES.get(each.stem) or small_sizes(each) or ";",
            "candidate.file": str(each),
        }
        for each in problems
    ]
    # One sample is enough, since only the checks count here.
    defaults = {"iterations": 1, "replicates": 1, "warmup": 0, "measure": {"hard_inputs": "all"}}
    campaign = {"workload": "torch_modules", "device": "cpu", "variants": ["candidate"], "defaults": defaults}
    (folder / "problems.yaml").write_text(json.dumps({**campaign, "cases": cases}))
    flags = ["--interpreter", sys.executable, "--db", folder / "races.db", "--format=json"]
    command: list[Any] = [PROGRAM, "run", folder / "problems.yaml", *flags]
    summary: dict[str, Any] = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    problems = [file.absolute() for folder in parser.parse_args().folders for file in sorted(folder.glob("*.py"))]
    with tempfile.TemporaryDirectory() as folder:
        results = race(problems, Path(folder))["results"]
    for result in results:
        if result["status"] != "ok":
            print(f"{result['case']}: {result['status']}; {result['message']}")
    print(", ".join(f"{count} {status}" for status, count in Counter(each["status"] for each in results).items()))
    passed = sorted(each["hard_inputs"] or 0 for each in results if each["status"] == "ok")
    print(f"Each passed {passed[0]} to {passed[-1]} hard inputs, with a median of {passed[len(passed) // 2]}.")


if __name__ == "__main__":
    main()
