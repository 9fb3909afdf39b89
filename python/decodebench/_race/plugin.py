"""The workload and the variants that run in the workers of a race of functions."""

from __future__ import annotations

import importlib
import json
import pickle
import sys
from pathlib import Path
from typing import Any

from decodebench._race.arguments import Arguments
from decodebench._race.calls import Callee
from decodebench._race.parameters import gpu_of
from decodebench._race.variant import CallingVariant
from decodebench._race.workload import TOLERANCES, CallingWorkload
from decodebench.plugin import Case, variant, workload


def load_pickle(folder: Path, name: str) -> Any:
    return pickle.loads((folder / f"{name}.pickle").read_bytes())


def remarks_on(folder: Path, index: int) -> list[str]:
    """Returns the remarks on the function with this index. Those on the first concern the whole race."""
    remarks = json.loads((folder / "setup.json").read_bytes())["remarks"]
    return remarks[index] if remarks else []


def load_function(folder: Path, name: str, arguments: Arguments) -> Callee:
    """Unpickles a function, and applies the settings of the process that called `race` to this one."""
    function = load_pickle(folder, name)
    load_pickle(folder, "modules").apply()
    # A function may import PyTorch only when it is called, and its pickle then holds that name.
    mentions_torch = b"torch" in (folder / f"{name}.pickle").read_bytes()
    load_pickle(folder, "state").apply(uses_torch="torch" in sys.modules or mentions_torch or arguments.uses_torch)
    return Callee(function, gpu_of(function))


class FunctionVariant(CallingVariant):
    """The base class of the variants. Each subclass has the index of its function."""

    folder: Path
    index: int

    def __init__(self, _job: object) -> None:
        arguments = load_pickle(self.folder, "arguments")
        callee = load_function(self.folder, f"function{self.index}", arguments)
        super().__init__(arguments, callee, remarks_on(self.folder, self.index) if self.index > 0 else [])


class CompiledVariant(CallingVariant):
    """The first function, under torch.compile"""

    folder: Path
    takes_hard_inputs = False

    def __init__(self, _job: object) -> None:
        arguments = load_pickle(self.folder, "arguments")
        super().__init__(arguments, load_function(self.folder, "function0", arguments).compiled())


class FunctionsWorkload(CallingWorkload):
    """Python functions, of which the first gives the right answers"""

    folder: Path

    def resolve(self, case: Case) -> None:
        for file in self.folder.glob("*.pickle"):
            case.host.file(file)
        for remark in remarks_on(self.folder, 0):
            case.host.remark(remark)
        arguments = load_pickle(self.folder, "arguments")
        self.declare(case, arguments, load_function(self.folder, "function0", arguments))


def preload(script: str) -> None:
    """Imports what every worker of the race in the script's folder will need."""
    setup = json.loads((Path(script).parent / "setup.json").read_bytes())
    own_path = sys.path[:]
    sys.path[:0] = setup["path"]
    for module in setup["preload"]:
        importlib.import_module(module)
    sys.path[:] = own_path


def register_race(script: str) -> None:
    """Registers the workload and the variants of the race whose files are in the script's folder."""
    folder = Path(script).parent
    setup = json.loads((folder / "setup.json").read_bytes())
    sys.path[:] = setup["path"] + sys.path
    FunctionVariant.folder = CompiledVariant.folder = FunctionsWorkload.folder = folder
    workload("functions", reference="function0", tolerances=TOLERANCES)(FunctionsWorkload)
    for index in range(setup["count"]):
        variant("functions", f"function{index}")(type(f"function{index}", (FunctionVariant,), {"index": index}))
    variant("functions", "compiled")(CompiledVariant)
