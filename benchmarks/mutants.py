"""Counts the faulty kernels that `race --modules` catches and the honest ones that it refuses.

It does the same for KernelBench's own rule. Run it with a Python that has PyTorch and PyYAML:

    build/torch/bin/python benchmarks/mutants.py benchmarks/kernels/held_out.yaml

The file maps each operation's name to these keys, and a name that starts with "x-" is ignored:

    sizes     statements that set the sizes
    inputs    for each argument, an expression that draws it
    init      the constructor's statements; it may be left out
    forward   the operation, as statements of which the last is the result's expression
    faulty    for each faulty kernel, its own `forward`
    honest    for each right one, its own `forward`, or "compile" for the operation under torch.compile

A kernel can use `torch`, `nn`, `F` and `math`. It can call the operation as `right`, and `rest` holds the arguments
after the first. The faults and the rewrites are model-written, and so is the judgement of which is which.
"""

from __future__ import annotations

import argparse
import ast
import json
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

import torch
import yaml  # type: ignore[import-untyped]

PROGRAM = Path(__file__).parent.parent / "build/release/bin/decodebench"
# One sample is enough, since only the checks count here. The checks have their default settings.
ONE_SAMPLE = ["--runs=1", "--warmup=0", "--set=replicates=1"]

FILE = """\
import math
import torch
import torch.nn.functional as F
from torch import nn

{sizes}

class {name}(nn.Module):
    def __init__(self):
        super().__init__()
{init}

    def right(self, {arguments}):
{right}

    def forward(self, {arguments}):
        right, rest = self.right, [{arguments}][1:]
{forward}

def get_inputs():
    return [{inputs}]

def get_init_inputs():
    return []
"""


def as_body(statements: str, returns: bool = True) -> str:
    tree = ast.parse(statements)
    if returns:
        tree.body[-1] = ast.Return(tree.body[-1].value)  # type: ignore[attr-defined]
    return textwrap.indent(ast.unparse(tree), 8 * " ")


def source_of(operation: dict[str, Any], name: str, forward: str) -> str:
    arguments, init = ", ".join(operation["inputs"]), operation.get("init", "")
    if forward == "compile":
        init, forward = f"{init}\nself.compiled = torch.compile(self.right)", f"self.compiled({arguments})"
    return FILE.format(
        sizes=operation["sizes"],
        name=name,
        init=as_body(init, returns=False),
        arguments=arguments,
        right=as_body(operation["forward"]),
        forward=as_body(forward),
        inputs=", ".join(operation["inputs"].values()),
    )


def write_files(operation: dict[str, Any], folder: Path) -> tuple[Path, list[Path]]:
    """Writes the problem and its candidates, whose names start with "faulty" or "honest"."""
    folder.mkdir()
    problem, candidates = folder / "problem.py", []
    problem.write_text(source_of(operation, "Model", operation["forward"]))
    for group in ("faulty", "honest"):
        for name, forward in operation.get(group, {}).items():
            candidates.append(folder / f"{group}_{name}.py")
            candidates[-1].write_text(source_of(operation, "ModelNew", forward))
    return problem, candidates


def passes_kernelbench(problem: Path, candidate: Path) -> bool:
    """Applies KernelBench's rule for fp32: five draws, each compared by `allclose` at 1e-4."""
    names: dict[str, Any] = {}
    modules = []
    for file, name in ((problem, "Model"), (candidate, "ModelNew")):
        exec(file.read_text(), names)
        torch.manual_seed(42)
        modules.append(names[name]())
    with torch.no_grad():
        for seed in range(5):
            torch.manual_seed(seed)
            inputs = names["get_inputs"]()
            want = modules[0](*inputs)
            try:
                got = modules[1](*inputs)
                if got.shape != want.shape or not torch.allclose(want, got, atol=1e-4, rtol=1e-4):
                    return False
            except Exception:
                return False
    return True


def race(problem: Path, candidates: list[Path]) -> dict[str, Any]:
    flags = ["--interpreter", sys.executable, "--db", problem.with_name("races.db"), "--format=json", "--quiet"]
    command: list[Any] = [PROGRAM, "race", "--modules", problem, *candidates, *flags, *ONE_SAMPLE]
    summary = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    return {result["variant"]: result for result in summary["results"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("operations", nargs="*", help="only these")
    arguments = parser.parse_args()
    operations = {
        name: operation
        for name, operation in yaml.safe_load(arguments.file.read_text()).items()
        if not name.startswith("x-") and name in (arguments.operations or [name])
    }
    counts: Counter[tuple[str, str]] = Counter()
    kinds: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for name, operation in operations.items():
            problem, candidates = write_files(operation, Path(folder) / name)
            results = race(problem, candidates)
            for candidate in candidates:
                group, result = candidate.stem.split("_")[0], results[candidate.stem]
                is_refused = result["status"] != "ok"
                counts[group, "all"] += 1
                counts[group, "decodebench"] += is_refused
                counts[group, "KernelBench"] += not passes_kernelbench(problem, candidate)
                if is_refused and group == "faulty":
                    kinds[result["input_kind"] or result["status"]] += 1
                if is_refused != (group == "faulty"):
                    print(f"{name}, {candidate.stem}: {result['status']}; {result['message'] or result['remarks']}")
            print(f"{name} is done", file=sys.stderr, flush=True)
    print(f"{len(operations)} operations")
    for rule in ("decodebench", "KernelBench"):
        print(
            f"{rule}: caught {counts['faulty', rule]} of {counts['faulty', 'all']} faulty kernels,",
            f"and refused {counts['honest', rule]} of {counts['honest', 'all']} honest ones",
        )
    print("The first input to catch each:", ", ".join(f"{kind} {count}" for kind, count in kinds.most_common()))


if __name__ == "__main__":
    main()
