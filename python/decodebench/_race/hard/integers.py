"""Makes hard values for an array of integers, such as indices, labels or lengths.

They come from the array's own values, since nothing else says which are valid.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy

# Distinct values are taken to be a rule if chance would have given this many equal pairs.
EXPECTED_PAIRS = 5


def extreme_integers(array: Any, random: numpy.random.Generator) -> Any:
    return numpy.where(random.random(array.shape) < 0.5, array.min(), array.max())


def repeated_integers(array: Any, random: numpy.random.Generator) -> Any:
    return numpy.where(random.random(array.shape) < 0.9, array.flat[array.size // 2], array)


INTEGER_KINDS: dict[str, Callable[[Any, numpy.random.Generator], Any]] = {
    "extreme_integers": extreme_integers,
    "repeated_integers": repeated_integers,
}


def may_repeat(array: Any) -> bool:
    """Says whether values may repeat along the last axis. Those of a permutation or a list of keys may not."""
    span = int(array.max()) - int(array.min()) + 1
    length = array.shape[-1]
    is_likely_by_chance = array.size * (length - 1) / (2 * span) < EXPECTED_PAIRS
    return is_likely_by_chance or bool((numpy.diff(numpy.sort(array)) == 0).any())


def hard_integers(kind: str, array: Any) -> Any:
    """Returns new values, which are sorted if the array is. Returns None if they cannot change."""
    if array.ndim == 0 or not may_repeat(array):
        return None
    values = INTEGER_KINDS[kind](array, numpy.random.default_rng(0))
    if not (array[..., :-1] <= array[..., 1:]).all():
        return values
    # A list of offsets must keep its ends.
    values = numpy.sort(values)
    values[..., 0], values[..., -1] = array.min(-1), array.max(-1)
    return numpy.clip(values, values[..., :1], values[..., -1:])
