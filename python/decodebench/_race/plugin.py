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
from decodebench._race.results import fetched, is_ready, leaves, outputs_for, write_outputs
from decodebench.plugin import Case, Host, variant, workload
from decodebench.tensor import Tensor

PRECISIONS = {"bfloat16": "bf16", "float16": "fp16", "float32": "fp32", "float64": "fp64"}  # the coarsest first
TOLERANCES = {"bf16": 5e-2, "fp16": 1e-2, "fp32": 1e-4, "fp64": 1e-9}

# A call this short is slowed by the cold caches that our own work leaves, so an untimed one goes before it.
SHORT_CALL_NS = 100_000
# That takes two more copies of the arguments, so they must be no larger than this.
MOST_BYTES_TO_COPY = 64 << 20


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
    """Returns the result's leaves, and when the call began and ended."""
    clock = perf_counter_ns
    began = clock()
    result = function(*arguments)
    ended = clock()
    if inspect.isawaitable(result):
        result, awaited = event_loop().run_until_complete(timed_await(result))
        ended += awaited
    found = leaves(result)
    if not all(map(is_ready, found.values())):
        found = {name: fetched(leaf) for name, leaf in found.items()}
        ended = clock()
    return found, began, max(ended - clock_cost_ns(), began + 1)


def load(folder: Path, name: str) -> Any:
    return pickle.loads((folder / f"{name}.pickle").read_bytes())


def load_function(folder: Path, name: str, arguments: Arguments) -> Any:
    """Also puts this process into the caller's state."""
    function = load(folder, name)
    # A function may import PyTorch only when it is called, and its pickle then holds that name.
    names_torch = b"torch" in (folder / f"{name}.pickle").read_bytes() or b"torch" in arguments.template
    has_tensors = any(layout.torch_dtype for layout in arguments.memory.layouts)
    load(folder, "state").apply(uses_torch="torch" in sys.modules or names_torch or has_tensors)
    return function


class Function:
    folder: Path

    def __init__(self, _job: object) -> None:
        self.arguments: Arguments = load(self.folder, "arguments")
        self.function = load_function(self.folder, type(self).__name__, self.arguments)
        self.dtypes: set[str] = set()
        self.values: tuple[Any, ...] | None = None
        self.is_short = False
        # All of this memory is touched now, so that it does not count as the function's working memory.
        self.previous = [bytearray(size) for size in self.arguments.input_bytes]
        self.may_warm_up = sum(self.arguments.memory.block_sizes) <= MOST_BYTES_TO_COPY
        self.blocks = [self.arguments.memory.allocate() for _ in range(2 if self.may_warm_up else 1)]
        for blocks in self.blocks:
            self.arguments.build(blocks, self.previous)
        if not self.may_warm_up:
            self.previous = []

    def _fetch(self, inputs: list[Tensor]) -> None:
        memories = [tensor.memory() for tensor in inputs]
        # The untimed call gets the last call's values, or a remembered answer would serve the timed one.
        earlier = self.arguments.build(self.blocks[1], self.previous) if self.is_short else None
        for copy, memory in zip(self.previous, memories):
            copy[:] = memory
        self.values = self.arguments.build(self.blocks[0], memories)
        if earlier is not None:
            timed_call(self.function, earlier)

    def run(self, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        if self.values is None:  # `decodebench debug` only runs it
            self._fetch(inputs)
        values, self.values = self.values or (), None
        self.answer = outputs, *timed_call(self.function, values)

    def _deliver(self) -> tuple[int, int]:
        outputs, found, began, ended = self.answer
        del self.answer
        self.dtypes |= write_outputs(found, outputs)
        self.is_short = self.may_warm_up and ended - began < SHORT_CALL_NS
        return began, ended

    def report(self, host: Host) -> None:
        host.precision(next((name for dtype, name in PRECISIONS.items() if dtype in self.dtypes), "fp32"))


class Functions:
    """Python functions, of which the first gives the right answers"""

    folder: Path

    def __init__(self) -> None:
        self.arguments: Arguments = load(self.folder, "arguments")

    def given(self, case: Case) -> list[Any]:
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
        inputs = self.given(case) if case.file else self.arguments.drawn(0)
        found, _, _ = timed_call(first, self.arguments.build(self.arguments.memory.allocate(), inputs))
        for output in outputs_for(found):
            case.host.output(*output)

    def make_inputs(self, _case: Case, seed: int, inputs: list[Tensor]) -> None:
        for tensor, memory in zip(inputs, self.arguments.drawn(seed)):
            tensor.memory()[:] = memory.data

    def read_inputs(self, case: Case, inputs: list[Tensor]) -> None:
        for tensor, memory in zip(inputs, self.given(case)):
            tensor.memory()[:] = memory


def offer(script: str) -> None:
    """Offers the race that `race` left in the script's folder."""
    folder = Path(script).parent
    setup = json.loads((folder / "setup.json").read_bytes())
    sys.path[:] = setup["path"] + sys.path
    Function.folder = Functions.folder = folder
    workload("functions", reference="function0", tolerances=TOLERANCES)(Functions)
    for name in (f"function{i}" for i in range(setup["count"])):
        variant("functions", name)(type(name, (Function,), {}))
