"""Reads problems and candidates in KernelBench's format."""

from __future__ import annotations

import ast
import difflib
import inspect
import os
import random
import sys
import types
from pathlib import Path
from typing import Any

import numpy
import torch

from decodebench._race.arguments import Arguments
from decodebench.plugin import Invalid

# KernelBench builds both modules under this seed.
CONSTRUCTION_SEED = 42
# A race holds about this many copies of a problem's inputs, outputs and parameters, over all its processes.
COPIES_IN_A_RACE = 16
# A problem whose inputs and parameters are smaller than this is taken to fit, which saves working out its outputs.
SMALL_BYTES = 4 << 20


def parse_sizes(text: str) -> dict[str, Any]:
    """Reads text such as "batch_size=4; shape=(8, 8)"."""
    sizes = {}
    for assignment in filter(str.strip, text.split(";")):
        name, _, value = assignment.partition("=")
        try:
            sizes[name.strip()] = ast.literal_eval(value.strip())
        except (ValueError, SyntaxError):
            raise Invalid("sizes", f"{assignment.strip()}: write a Python value, such as 16 or (8, 8)") from None
    return sizes


def assigned_names(statement: ast.stmt) -> list[str]:
    if not isinstance(statement, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        return []
    return [node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def run_file(path: Path, sizes: dict[str, Any]) -> types.ModuleType:
    """Runs the file as a module. Each size replaces what the file assigns to that name, so derived sizes follow."""
    tree = ast.parse(path.read_bytes(), path)
    body = []
    for statement in tree.body:
        body.append(statement)
        for name in sizes.keys() & assigned_names(statement):
            override = ast.Assign([ast.Name(name, ast.Store())], ast.parse(repr(sizes[name]), mode="eval").body)
            body.append(ast.copy_location(override, statement))
    tree.body = body
    module = types.ModuleType(f"decodebench_module_{len(sys.modules)}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.append(str(path.parent))
    exec(compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True), module.__dict__)
    return module


def seed_everything(seed: int) -> None:
    torch.manual_seed(seed)
    numpy.random.seed(seed)
    random.seed(seed)


def bytes_in(values: Any) -> int:
    tensors = filter(torch.is_tensor, torch.utils._pytree.tree_leaves(values))
    return sum(tensor.numel() * tensor.element_size() for tensor in tensors)


class Problem:
    def __init__(self, path: Path, sizes: dict[str, Any]) -> None:
        self.path, self.sizes = path, sizes
        self.names = [name for each in ast.parse(path.read_bytes(), path).body for name in assigned_names(each)]
        for name in sizes.keys() - self.names:
            close = difflib.get_close_matches(name, self.names, 1)
            advice = f"did you mean '{close[0]}'?" if close else f"it has {', '.join(self.names) or 'none'}"
            raise Invalid("sizes", f"{path.name} has no size '{name}'; {advice}")
        self.file = run_file(path, sizes)
        for name in ("Model", "get_inputs", "get_init_inputs"):
            if not hasattr(self.file, name):
                raise ValueError(f"{path.name} defines no {name}; the problem comes first, and then its candidates")

    def build(self, module_class: Any) -> Any:
        seed_everything(CONSTRUCTION_SEED)
        arguments = self.file.get_init_inputs()
        seed_everything(CONSTRUCTION_SEED)
        return module_class(*arguments)

    def candidate_class(self, path: Path) -> Any:
        if path.read_bytes() == self.path.read_bytes():
            return self.file.Model
        file = run_file(path, self.sizes)
        if not hasattr(file, "ModelNew"):
            raise ValueError(f"{path.name} defines no class ModelNew")
        return file.ModelNew

    def draw(self, generator: numpy.random.Generator) -> tuple[Any, ...]:
        seed_everything(int(generator.integers(2**32)))
        return tuple(each.cpu() if torch.is_tensor(each) else each for each in self.file.get_inputs())

    def arguments(self) -> Arguments:
        parameters = list(inspect.signature(self.file.Model.forward).parameters.values())[1:]
        return Arguments(self.draw, names=[each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD])

    def require_room(self) -> None:
        """Raises a MemoryError if a race would not fit in this machine. It works that out without allocating."""
        size = 0
        try:
            with torch.device("meta"):
                module, inputs = self.build(self.file.Model), self.file.get_inputs()
                size = bytes_in([inputs, module.state_dict()])
                size += bytes_in(module(*inputs)) if size > SMALL_BYTES else 0
        except Exception:  # an operation needs real values
            pass
        needed, present = COPIES_IN_A_RACE * size, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        if needed > present:
            values = {name: getattr(self.file, name, None) for name in self.names}
            sizes = ", ".join(f"{name}={value}" for name, value in values.items() if isinstance(value, (int, tuple)))
            raise MemoryError(
                f"a race needs about {needed / 2**30:.0f} GiB of memory, and this machine has {present / 2**30:.0f}; "
                f"lower one of its sizes with --set ({sizes})"
            )
