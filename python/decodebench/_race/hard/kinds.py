"""Lists the kinds of hard input for functions, and makes each from ordinary inputs.

The host changes floating-point values. This file adds other strides and shapes, and hard integers.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy

from decodebench._race.arguments import Arguments
from decodebench._race.hard.call import HardCall, Steps, dense_steps, values_of
from decodebench._race.hard.constants import lengths_written_into
from decodebench._race.hard.integers import INTEGER_KINDS, hard_integers
from decodebench._race.hard.oracle import Oracle
from decodebench._race.hard.shapes import (
    Lengths,
    find_small_lengths,
    resized,
    with_long_axis,
    with_longer_axes,
    with_more_values,
    without_repeats,
)
from decodebench._race.hard.structure import Structure, fixes_lengths, structures_of
from decodebench._race.layout import Layout
from decodebench.plugin import HardInput, Unsupported

Harden = Callable[[dict[str, Any]], None]  # has the host change the values of these arrays, in place


def gapped_steps(shape: tuple[int, ...], layout: Layout) -> Steps:
    return [2 * step for step in dense_steps(shape, layout)[0]], 1


def transposed_steps(shape: tuple[int, ...], layout: Layout) -> Steps:
    if sum(length > 1 for length in shape) < 2:
        return gapped_steps(shape, layout)
    reverse = sorted(range(len(shape)), key=lambda axis: (abs(layout.strides[axis]), -axis))
    strides = [len(shape) - reverse.index(axis) for axis in range(len(shape))]
    return dense_steps(shape, replace(layout, strides=tuple(strides)))


STRIDES = {"transposed_strides": transposed_steps, "gapped_strides": gapped_steps}
MAX_LONG_AXES = 5
# Each shape gives the new lengths, from the inputs' own shapes and the small lengths that the reference accepts.
SHAPES: dict[str, Callable[[list[tuple[int, ...]], Lengths], Lengths]] = {
    "small_shape": lambda _shapes, small: small,
    "unit_shape": lambda _shapes, small: dict.fromkeys(small, 1),
    "large_shape": with_more_values,
    "odd_shape": with_longer_axes,
    **{f"long_{i + 1}_shape": functools.partial(with_long_axis, number=i) for i in range(MAX_LONG_AXES)},
}


def hard_inputs(arguments: Arguments) -> list[HardInput]:
    if not arguments.specs:
        return []
    at_own_shape = [
        HardInput("transposed_strides", "the axes in reverse order in memory", optional=True),
        HardInput("standard"),
        HardInput("gapped_strides", "unaligned, with gaps between the values", optional=True),
    ]
    # Several arrays of integers may depend on each other, as starts and ends do.
    if sum("int" in spec.dtype for spec in arguments.specs.values()) == 1:
        at_own_shape += [
            HardInput("extreme_integers", "only the least and the greatest of its integers"),
            HardInput("repeated_integers", "mostly one of its integers"),
        ]
    at_other_shapes = [
        HardInput("small_shape", "short axes of odd lengths", quick=True, optional=True),
        HardInput("small_shape+standard", "short axes", quick=True, optional=True),
        HardInput("unit_shape", "axes of length 1", quick=True, optional=True),
        *(HardInput(kind, "one long axis", optional=True) for kind in SHAPES if kind.startswith("long_")),
        HardInput("large_shape", "several times as many values", optional=True),
        HardInput("odd_shape", "slightly longer axes of odd lengths", optional=True),
    ]
    return at_own_shape + (at_other_shapes if arguments.draw else [])


class HardInputMaker:
    """Every call gets the same ordinary inputs, so it finds their structures and their free axes only once."""

    def __init__(self, arguments: Arguments, oracle: Oracle) -> None:
        self.arguments = arguments
        self.oracle = oracle
        self.structures: list[list[Structure]] = []
        self.small_lengths: Lengths | None = None

    def make(self, kind: str, inputs: list[Any], fixed: list[str], harden: Harden) -> HardCall:
        """Raises Unsupported if the arguments cannot be of this kind. `fixed` names those that keep their values."""
        specs = self.arguments.specs.values()
        ordinary = [values_of(memory, spec.dtype, spec.shape) for memory, spec in zip(inputs, specs)]
        form = kind.split("+")[0]
        with numpy.errstate(all="ignore"):
            self.structures = self.structures or [structures_of(array) for array in ordinary]
            call = self._reshaped(ordinary, form, kind, fixed) if form in SHAPES else HardCall(kind, ordinary)
            if form in INTEGER_KINDS:
                return self._with_hard_integers(call, fixed)
            call.steps = STRIDES.get(form, dense_steps)
            changeable = {}
            for index, (spec, structures) in enumerate(zip(specs, self.structures)):
                if spec.dtype != "bool" and all(structure.restore for structure in structures):
                    changeable[spec.name] = call.arrays[index] = numpy.array(call.arrays[index], order="C")
            harden(changeable)
            return self._restored(call)

    def _with_hard_integers(self, call: HardCall, fixed: list[str]) -> HardCall:
        [index] = [index for index, array in enumerate(call.arrays) if array.dtype.kind in "iu"]
        call.arrays[index] = hard_integers(call.kind, call.arrays[index])
        if call.arrays[index] is None or list(self.arguments.specs.values())[index].name in fixed:
            raise Unsupported("its integers cannot change")
        return call

    def _restored(self, call: HardCall) -> HardCall:
        for index, structures in enumerate(self.structures):
            for restore in [structure.restore for structure in structures if structure.restore]:
                call.arrays[index] = restore(call.arrays[index]).astype(call.arrays[index].dtype)
        return call

    def _reshaped(self, ordinary: list[Any], form: str, kind: str, fixed: list[str]) -> HardCall:
        def is_accepted(lengths: Lengths) -> bool:
            try:
                call = self._restored(resized(ordinary, self.arguments.scalars, lengths, kind))
            except ValueError:  # a matrix with a structure is no longer square
                return False
            return self.oracle.accepts(call)

        shapes = [array.shape for array in ordinary]
        if self.small_lengths is None:
            self.small_lengths = {}
            if not any(map(fixes_lengths, ordinary)):
                written = lengths_written_into(self.oracle.reference.function)
                self.small_lengths = find_small_lengths(shapes, written, is_accepted)
        lengths = SHAPES[form](shapes, self.small_lengths)
        if form == "unit_shape" and not is_accepted(lengths):
            lengths = {axis: length for axis, length in lengths.items() if axis[1] == 0}
        if not lengths or (form == "unit_shape" and not is_accepted(lengths)):
            raise Unsupported("the reference takes no other shape")
        call = resized(ordinary, self.arguments.scalars, lengths, kind)
        for index, spec in enumerate(self.arguments.specs.values()):
            array = call.arrays[index]
            has_grown = any(new > old for new, old in zip(array.shape, spec.shape))
            if has_grown and array.dtype.kind == "f" and not self.structures[index] and spec.name not in fixed:
                call.arrays[index] = without_repeats(array)
        return call
