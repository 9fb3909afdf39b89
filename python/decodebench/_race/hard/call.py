"""The arguments of one hard call, in a form that the workload can send to a variant."""

from __future__ import annotations

import importlib
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy

from decodebench._race.arguments import Arguments
from decodebench._race.layout import Layout, dense_bytes

Steps = tuple[list[int], int]  # an array's strides and its offset, in elements


def values_of(memory: Any, dtype: str, shape: tuple[int, ...]) -> Any:
    """Reads an input's bytes as a NumPy array. NumPy has no bfloat16, so that is widened to float32."""
    if dtype == "bfloat16":
        return (numpy.frombuffer(memory, "uint16").astype("uint32") << 16).view("float32").reshape(shape)
    return numpy.frombuffer(memory, dtype).reshape(shape)


def bytes_of(values: Any, dtype: str) -> Any:
    if dtype == "bfloat16":
        torch = importlib.import_module("torch")
        return dense_bytes(torch.from_numpy(numpy.array(values)).bfloat16())
    return dense_bytes(values.astype(dtype, copy=False))


def dense_steps(shape: tuple[int, ...], layout: Layout) -> Steps:
    """Lays the axes out without gaps, in the order that they have in the caller's array."""
    outermost_first = sorted(range(len(shape)), key=lambda axis: -abs(layout.strides[axis]))
    steps = [0] * len(shape)
    for place, axis in enumerate(outermost_first):
        steps[axis] = math.prod(shape[inner] for inner in outermost_first[place + 1 :])
    return steps, 0


@dataclass
class HardCall:
    kind: str
    arrays: list[Any]  # the values of each of the workload's inputs
    steps: Callable[[tuple[int, ...], Layout], Steps] = dense_steps
    scalars: dict[int, int] = field(default_factory=dict)  # by position, the arguments that give an axis's length
    in_float64: bool = False

    def build(self, arguments: Arguments) -> tuple[Any, ...]:
        """Makes new arguments, which a function may change."""
        specs, blocks = list(arguments.specs.values()), arguments.memory.allocate()
        arrays = []
        for layout, source in zip(arguments.memory.layouts, arguments.sources):
            if isinstance(source, int):
                arrays.append(self._lay_out(self.arrays[source], specs[source].dtype, layout))
            else:
                arrays.append(layout.fill(blocks[layout.block], source))
        return tuple(self.scalars.get(i, value) for i, value in enumerate(arguments.with_arrays(arrays)))

    def _lay_out(self, values: Any, dtype: str, like: Layout) -> Any:
        if self.in_float64 and values.dtype.kind == "f":
            dtype = "float64"
            like = replace(like, numpy_dtype=numpy.dtype(dtype), torch_dtype=like.torch_dtype and dtype)
        layout, block = like.with_axes(values.shape, *self.steps(values.shape, like))
        return layout.fill(block, bytes_of(values, dtype))
