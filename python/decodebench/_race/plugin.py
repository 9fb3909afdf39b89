"""The workload and the variants that run in the workers of a race of functions."""

from __future__ import annotations

import asyncio
import functools
import inspect
import json
import pickle
import sys
from collections.abc import Awaitable
from pathlib import Path
from time import perf_counter_ns
from typing import Any

from decodebench._race.arguments import Arguments
from decodebench._race.results import is_materialized, leaves, materialize, output_specs, write_outputs
from decodebench.plugin import Case, Host, variant, workload
from decodebench.tensor import Tensor

PRECISIONS = {"bfloat16": "bf16", "float16": "fp16", "float32": "fp32", "float64": "fp64"}  # the coarsest first
TOLERANCES = {"bf16": 5e-2, "fp16": 1e-2, "fp32": 1e-4, "fp64": 1e-9}

# Rebuilding the arguments leaves the caches cold, which slows a call this short. So an untimed call warms them first.
SHORT_CALL_NS = 100_000
# The warm-up call needs two more copies of the arguments, so larger arguments do without it.
MAX_WARM_UP_BYTES = 64 << 20


@functools.cache
def clock_cost_ns() -> int:
    return min(-perf_counter_ns() + perf_counter_ns() for _ in range(1000))


@functools.cache
def event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


async def timed_await(awaitable: Awaitable[Any]) -> tuple[Any, int]:
    began = perf_counter_ns()
    result = await awaitable
    return result, perf_counter_ns() - began


def timed_call(function: Any, arguments: tuple[Any, ...]) -> tuple[dict[str, Any], int, int]:
    """Calls the function, and returns its result's leaves and the clock's readings at the call's start and end."""
    clock = perf_counter_ns
    began = clock()
    result = function(*arguments)
    ended = clock()
    if inspect.isawaitable(result):
        result, awaited = event_loop().run_until_complete(timed_await(result))
        ended += awaited
    result_leaves = leaves(result)
    if not all(map(is_materialized, result_leaves.values())):
        result_leaves = {name: materialize(leaf) for name, leaf in result_leaves.items()}
        ended = clock()
    return result_leaves, began, max(ended - clock_cost_ns(), began + 1)


def load_pickle(folder: Path, name: str) -> Any:
    return pickle.loads((folder / f"{name}.pickle").read_bytes())


def load_function(folder: Path, name: str, arguments: Arguments) -> Any:
    """Unpickles a function, and applies the settings of the process that called `race` to this one."""
    function = load_pickle(folder, name)
    # A function may import PyTorch only when it is called, and its pickle then holds that name.
    mentions_torch = b"torch" in (folder / f"{name}.pickle").read_bytes() or b"torch" in arguments.template
    has_tensors = any(layout.torch_dtype for layout in arguments.memory.layouts)
    load_pickle(folder, "state").apply(uses_torch="torch" in sys.modules or mentions_torch or has_tensors)
    return function


class FunctionVariant:
    """The base class of the variants. Each subclass has the name of its function's pickle."""

    folder: Path

    def __init__(self, _job: object) -> None:
        self.arguments: Arguments = load_pickle(self.folder, "arguments")
        self.function = load_function(self.folder, type(self).__name__, self.arguments)
        self.dtypes: set[str] = set()
        self.values: tuple[Any, ...] | None = None
        self.is_short = False
        # All of this memory is touched now, so that it does not count as the function's working memory.
        self.previous_inputs = [bytearray(size) for size in self.arguments.input_sizes]
        self.may_warm_up = sum(self.arguments.memory.block_sizes) <= MAX_WARM_UP_BYTES
        self.blocks = [self.arguments.memory.allocate() for _ in range(2 if self.may_warm_up else 1)]
        for blocks in self.blocks:
            self.arguments.build(blocks, self.previous_inputs)
        if not self.may_warm_up:
            self.previous_inputs = []

    def _fetch(self, inputs: list[Tensor]) -> None:
        """Builds the next call's arguments. The worker calls this off the clock, before `run`."""
        memories = [tensor.memory() for tensor in inputs]
        # The warm-up gets the previous call's values, or a function could cache its answer for the timed call.
        warm_up_values = self.arguments.build(self.blocks[1], self.previous_inputs) if self.is_short else None
        for copy, memory in zip(self.previous_inputs, memories):
            copy[:] = memory
        self.values = self.arguments.build(self.blocks[0], memories)
        if warm_up_values is not None:
            timed_call(self.function, warm_up_values)

    def run(self, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        if self.values is None:  # `decodebench debug` calls `run` without `_fetch`.
            self._fetch(inputs)
        values, self.values = self.values or (), None
        self.answer = outputs, *timed_call(self.function, values)

    def _deliver(self) -> tuple[int, int]:
        """Writes the result into the outputs, off the clock, and returns when the function's call began and ended."""
        outputs, result_leaves, began, ended = self.answer
        del self.answer
        self.dtypes |= write_outputs(result_leaves, outputs)
        self.is_short = self.may_warm_up and ended - began < SHORT_CALL_NS
        return began, ended

    def report(self, host: Host) -> None:
        host.precision(next((name for dtype, name in PRECISIONS.items() if dtype in self.dtypes), "fp32"))


class FunctionsWorkload:
    """Python functions, of which the first gives the right answers"""

    folder: Path

    def __init__(self) -> None:
        self.arguments: Arguments = load_pickle(self.folder, "arguments")

    def inputs_from_file(self, case: Case) -> list[Any]:
        by_name = {tensor.name: tensor for tensor in case.file}
        return [by_name[spec.name].memory() for spec in self.arguments.specs.values()]

    def resolve(self, case: Case) -> None:
        for file in self.folder.glob("*.pickle"):
            case.host.file(file)
        case.host.identity("arguments", self.arguments.identity)
        for spec in self.arguments.specs.values():
            case.host.input(spec.name, spec.shape or (1,), "uint8" if spec.dtype == "bool" else spec.dtype)
        if not self.arguments.specs:
            case.host.remark("No argument is an array, so every call is alike, and a remembered answer would pass.")
        first = load_function(self.folder, "function0", self.arguments)
        inputs = self.inputs_from_file(case) if case.file else self.arguments.draw_inputs(0)
        result_leaves, _, _ = timed_call(first, self.arguments.build(self.arguments.memory.allocate(), inputs))
        for output in output_specs(result_leaves):
            case.host.output(*output)

    def make_inputs(self, _case: Case, seed: int, inputs: list[Tensor]) -> None:
        for tensor, memory in zip(inputs, self.arguments.draw_inputs(seed)):
            tensor.memory()[:] = memory.data

    def read_inputs(self, case: Case, inputs: list[Tensor]) -> None:
        for tensor, memory in zip(inputs, self.inputs_from_file(case)):
            tensor.memory()[:] = memory


def register_race(script: str) -> None:
    """Registers the workload and the variants of the race whose files are in the script's folder."""
    folder = Path(script).parent
    setup = json.loads((folder / "setup.json").read_bytes())
    sys.path[:] = setup["path"] + sys.path
    FunctionVariant.folder = FunctionsWorkload.folder = folder
    workload("functions", reference="function0", tolerances=TOLERANCES)(FunctionsWorkload)
    for name in (f"function{i}" for i in range(setup["count"])):
        variant("functions", name)(type(name, (FunctionVariant,), {}))
