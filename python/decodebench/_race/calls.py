"""Times one call of a raced function."""

from __future__ import annotations

import functools
import importlib
import inspect
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from time import perf_counter_ns
from typing import Any

from decodebench._arrays import is_torch
from decodebench._race.results import is_materialized, leaves, materialize


@functools.cache
def clock_cost_ns() -> int:
    return min(-perf_counter_ns() + perf_counter_ns() for _ in range(1000))


@functools.cache
def event_loop() -> Any:
    import asyncio  # here, since it is slow to import and few functions need it

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


async def timed_await(awaitable: Awaitable[Any]) -> tuple[Any, int]:
    began = perf_counter_ns()
    result = await awaitable
    return result, perf_counter_ns() - began


@dataclass
class Callee:
    """A function, and the GPU of PyTorch on which its arguments and its result lie, if there is one."""

    function: Callable[..., Any]
    gpu: Any = None

    def compiled(self) -> Callee:
        return Callee(importlib.import_module("torch").compile(self.function), self.gpu)

    def place(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        """Returns the arguments on the function's device."""
        if self.gpu is None:
            return arguments
        pytree = sys.modules["torch"].utils._pytree
        return tuple(pytree.tree_map(lambda each: self._to_gpu(each) if is_torch(each) else each, arguments))

    def _to_gpu(self, tensor: Any) -> Any:
        # `to` would close the gaps between the values.
        moved = sys.modules["torch"].empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype, device=self.gpu)
        moved = moved.copy_(tensor.detach()) if 0 not in tensor.stride() else tensor.detach().to(self.gpu)
        return moved.requires_grad_(tensor.requires_grad)

    def timed_call(self, arguments: tuple[Any, ...]) -> tuple[dict[str, Any], int, int]:
        """Calls the function on placed arguments. Returns its result's leaves, and the clock at the start and end."""
        clock, function = perf_counter_ns, self.function
        wait = None if self.gpu is None else getattr(sys.modules["torch"], self.gpu.type).synchronize
        if wait:
            wait(self.gpu)
        began = clock()
        result = function(*arguments)
        if wait:
            wait(self.gpu)  # for every stream
        ended = clock()
        if inspect.isawaitable(result):
            result, awaited = event_loop().run_until_complete(timed_await(result))
            ended += awaited
        result_leaves = leaves(result)
        if not all(is_materialized(leaf, self.gpu) for leaf in result_leaves.values()):
            result_leaves = {name: materialize(leaf) for name, leaf in result_leaves.items()}
            ended = clock()
        return result_leaves, began, max(ended - clock_cost_ns(), began + 1)

    def call(self, arguments: tuple[Any, ...]) -> dict[str, Any]:
        return self.timed_call(self.place(arguments))[0]
