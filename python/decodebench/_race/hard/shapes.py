"""Finds the axes of a function's arguments that may have other lengths, and resizes the arguments along them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy

from decodebench._race.hard.call import HardCall

Axis = tuple[int, int]  # the index of an input, and one of its axes
Lengths = dict[Axis, int]

# Axes that differed in length still differ, so that a kernel cannot mix them up.
SMALL_LENGTHS = [7, 5, 11, 9, 13, 15]
# This leaves room for a chain of filters and pools.
MEDIUM_LENGTH = 37
# An inner axis this short usually has a meaning, such as colours or coordinates.
MAX_MEANINGFUL_LENGTH = 4
# These pass the usual limits of a block, a byte and a warp. The longest is used whose inputs have few enough values.
LONG_LENGTHS = [1031, 263, 67]
LARGE_FACTOR = 5
# An input may always grow to the first number of values, and never beyond the second.
FEW_VALUES, MANY_VALUES = 300_000, 1_200_000


def resize(array: Any, axis: int, length: int) -> Any:
    """Drops slices from the middle, or repeats slices in their order. Either keeps an array sorted or symmetric."""
    old = array.shape[axis]
    if length > old:
        return array.take(numpy.arange(length) * old // length, axis)
    return array.take(numpy.r_[0 : length // 2, old - (length + 1) // 2 : old], axis)


def without_repeats(array: Any) -> Any:
    """Moves each value a little toward the mean, so that repeated slices differ and yet keep the array's range."""
    steps = 0.1 * numpy.random.default_rng(0).random(array.shape, "float32")
    moved = array + steps * (array.mean(dtype="float64", where=numpy.isfinite(array)) - array)
    return numpy.where(numpy.isfinite(array) & (array != 0), moved, array).astype(array.dtype)


def resized(arrays: list[Any], scalars: dict[int, Any], lengths: Lengths, kind: str) -> HardCall:
    # If axes of one length get several new ones, the shortest counts.
    changes = {
        arrays[index].shape[axis]: lengths[index, axis]
        for index, axis in sorted(lengths, key=lengths.__getitem__, reverse=True)
    }
    result = list(arrays)
    # The axes that shrink go first, so that no step is larger than both the array and the result.
    for index, axis in sorted(lengths, key=lambda each: lengths[each] / arrays[each[0]].shape[each[1]]):
        result[index] = resize(result[index], axis, lengths[index, axis])
    for index, array in enumerate(result):
        if array.dtype.kind in "iu":
            # The values may be indices into any axis that is long enough for them.
            largest = int(arrays[index].max())
            limit = min((new for old, new in changes.items() if new <= largest < old), default=0)
            result[index] = numpy.where(array < 0, array, array % limit) if limit else array
    gone = changes.keys() - {length for array in result for length in array.shape}
    new_scalars = {i: changes[value] for i, value in scalars.items() if type(value) is int and value in gone - {1}}
    return HardCall(kind, result, scalars=new_scalars)


def find_small_lengths(
    shapes: list[tuple[int, ...]], fixed: set[int], is_accepted: Callable[[Lengths], bool]
) -> Lengths:
    """Returns a small length for each axis that the reference lets change, apart from those of the `fixed` lengths."""
    by_length: dict[int, list[Axis]] = {}
    for index, shape in enumerate(shapes):
        for axis, length in enumerate(shape):
            if length not in fixed if length > MAX_MEANINGFUL_LENGTH else axis == 0 and length > 1:
                by_length.setdefault(length, []).append((index, axis))
    unused = itertools.cycle(SMALL_LENGTHS)

    def next_small(length: int) -> int:
        small = next(unused)
        return small if small < length else 3 if length != 3 else 5

    targets = {length: next_small(length) for length in by_length}
    found = {axis: targets[length] for length, axes in by_length.items() for axis in axes}
    if not found or not is_accepted(found):
        found = {}
        for length, axes in by_length.items():
            # A layer's weights may fix the channels or the features, whose length another axis has by chance.
            groups = [axes, [axis for axis in axes if axis[1] != 1], [axis for axis in axes if axis[1] == 0]]
            # An axis that is split in halves must stay even.
            options = [targets[length], targets[length] + 1, *([MEDIUM_LENGTH] if length > MEDIUM_LENGTH else [])]
            trials = [dict.fromkeys(each, new) for each in dict.fromkeys(map(tuple, groups)) for new in options if each]
            found.update(next((trial for trial in trials if is_accepted({**found, **trial})), {}))

    # A square matrix stays square. But a picture's height and width, or the like, may be equal by chance.
    for length, axes in by_length.items():
        if not any(shapes[index] == (length, length) for index, _axis in axes):
            other = MEDIUM_LENGTH + 4 if MEDIUM_LENGTH in map(found.get, axes) else next_small(length)
            inner = [axis for axis in axes if axis[1] == len(shapes[axis[0]]) - 1]
            outer = [axis for axis in axes if axis not in inner]
            trials = [dict.fromkeys(each, other) for each in (inner, outer) if inner and outer]
            found.update(next((trial for trial in trials if is_accepted({**found, **trial})), {}))
    return found


def with_parity_of(small: int, length: int) -> int:
    """Rounds a length up to be odd, or even if the reference took only an even small length."""
    return length + (length - small) % 2


def free_groups(shapes: list[tuple[int, ...]], small: Lengths) -> list[list[Axis]]:
    """Groups the axes that must change together."""
    groups: dict[tuple[int, int], list[Axis]] = {}
    for (index, axis), length in small.items():
        groups.setdefault((shapes[index][axis], length), []).append((index, axis))
    return list(groups.values())


def with_longer_axes(shapes: list[tuple[int, ...]], small: Lengths) -> Lengths:
    return {(i, axis): with_parity_of(length, shapes[i][axis] + 1) for (i, axis), length in small.items()}


def is_modest(shapes: list[tuple[int, ...]], lengths: Lengths) -> bool:
    """Says whether a call at these lengths is cheap. A layer's result may be far larger than its input."""
    own = max(map(math.prod, shapes))
    new_shapes = ([lengths.get((i, axis), old) for axis, old in enumerate(shape)] for i, shape in enumerate(shapes))
    return max(map(math.prod, new_shapes)) <= min(max(FEW_VALUES, (LARGE_FACTOR + 1) * own), MANY_VALUES)


def with_long_axis(shapes: list[tuple[int, ...]], small: Lengths, number: int) -> Lengths:
    """Makes one group of axes long and keeps the others small. Returns no lengths if that cannot be done."""
    groups = free_groups(shapes, small)
    if number >= len(groups):
        return {}
    own = shapes[groups[number][0][0]][groups[number][0][1]]
    for length in sorted([2 * own + 1, *LONG_LENGTHS], reverse=True):
        lengths = {**small, **{axis: with_parity_of(small[axis], length) for axis in groups[number]}}
        if is_modest(shapes, lengths):
            return lengths
    return {}


def with_more_values(shapes: list[tuple[int, ...]], small: Lengths) -> Lengths:
    """Makes the first group of axes several times as long, and keeps the others as they are."""
    for group in free_groups(shapes, small)[:1]:
        lengths = {(i, axis): with_parity_of(small[i, axis], LARGE_FACTOR * shapes[i][axis]) for i, axis in group}
        if is_modest(shapes, lengths):
            return lengths
    return {}
