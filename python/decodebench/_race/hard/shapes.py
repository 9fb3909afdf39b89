"""Finds the axes of a function's arguments that may have other lengths, and resizes the arguments along them."""

from __future__ import annotations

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


def resize(array: Any, axis: int, length: int) -> Any:
    """Drops or repeats slices in the middle, which keeps an array sorted or symmetric."""
    old = array.shape[axis]
    half = min(length, old) // 2
    middle = [half] * max(length - old, 0)
    kept = min(length, old) - half
    return array.take(numpy.r_[0:half, middle, old - kept : old].astype(int), axis)


def resized(arrays: list[Any], scalars: dict[int, Any], lengths: Lengths, kind: str) -> HardCall:
    changes = {arrays[index].shape[axis]: length for (index, axis), length in lengths.items()}
    result = list(arrays)
    for (index, axis), length in lengths.items():
        result[index] = resize(result[index], axis, length)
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
    """Returns a small length for each axis that the reference lets change. Equal axes change together if they can."""
    by_length: dict[int, list[Axis]] = {}
    for index, shape in enumerate(shapes):
        for axis, length in enumerate(shape):
            if length not in fixed and (length > MAX_MEANINGFUL_LENGTH or (axis == 0 and length > 1)):
                by_length.setdefault(length, []).append((index, axis))
    targets = {}
    for rank, length in enumerate(by_length):
        small = SMALL_LENGTHS[rank % len(SMALL_LENGTHS)]
        targets[length] = small if small < length else 3 if length != 3 else 5
    everything = {axis: targets[length] for length, axes in by_length.items() for axis in axes}
    if everything and is_accepted(everything):
        return everything

    found: Lengths = {}
    for length, axes in by_length.items():
        # A layer's weights may fix the channels or the features, whose length another axis has by chance.
        groups = [axes, [axis for axis in axes if axis[1] != 1], [axis for axis in axes if axis[1] == 0]]
        options = [targets[length], *([MEDIUM_LENGTH] if length > MEDIUM_LENGTH else [])]
        trials = [dict.fromkeys(group, new) for group in dict.fromkeys(map(tuple, groups)) for new in options if group]
        found.update(next((trial for trial in trials if is_accepted({**found, **trial})), {}))
    return found
