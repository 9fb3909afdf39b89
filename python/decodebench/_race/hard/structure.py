"""Recognises arrays that have a structure, such as masks and probabilities, so that hard inputs keep it.

A right kernel may rely on such a structure, though the reference would accept an array without it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy

# A smaller array could have a structure by chance.
MIN_SIZE = 8


def sample_of(array: Any) -> Any:
    """Returns the first few values, which are enough to rule most structures out."""
    return array.flat[:1024]


def is_square(array: Any) -> bool:
    return bool(array.ndim >= 2 and array.shape[-1] == array.shape[-2] > 2)


def is_mask(array: Any) -> bool:
    """Recognises 0 and 1, labels of -1 and 1, and the additive masks of attention."""
    if len(numpy.unique(sample_of(array))) > 2:
        return False
    values = numpy.unique(array).tolist()
    return values in ([0, 1], [-1, 1]) or (len(values) == 2 and values[0] <= -1e4 and values[1] == 0)


def is_symmetric(array: Any) -> bool:
    return is_square(array) and numpy.allclose(array[..., 0, :], array[..., 0]) and numpy.allclose(array, mirror(array))


def mirror(array: Any) -> Any:
    return array.swapaxes(-1, -2)


def is_positive_definite(array: Any) -> bool:
    try:
        return is_symmetric(array) and numpy.linalg.cholesky(array.astype("float64")) is not None
    except numpy.linalg.LinAlgError:
        return False


def is_triangular(array: Any) -> bool:
    """Recognises an upper triangular matrix."""
    return is_square(array) and not array[..., 1:, 0].any() and not numpy.tril(array, -1).any() and bool(array.any())


def is_sorted(array: Any) -> bool:
    if array.shape[-1] < MIN_SIZE:
        return False
    return bool((array[..., :-1] <= array[..., 1:]).all() and (array[..., 0] < array[..., -1]).all())


def is_whole(array: Any) -> bool:
    """Recognises counts and indices. An array of one value is more likely a stand-in for any data."""
    return all((part == numpy.round(part)).all() for part in (sample_of(array), array)) and array.min() < array.max()


def norms(array: Any, order: int, axis: int) -> Any:
    return numpy.linalg.norm(array.astype("float64"), order, axis, keepdims=True)


def is_normalised(array: Any, order: int, axis: int) -> bool:
    if axis >= array.ndim or (order == 1 and (sample_of(array) < 0).any()):
        return False
    first_line = numpy.moveaxis(array, axis, -1)[(0,) * (array.ndim - 1)]
    return all(numpy.allclose(norms(*part), 1, atol=5e-3) for part in [(first_line, order, 0), (array, order, axis)])


def as_probabilities(array: Any, axis: int) -> Any:
    sizes = abs(array) + (norms(array, 1, axis) == 0)
    return sizes / norms(sizes, 1, axis)


def as_unit_vectors(array: Any) -> Any:
    filled = array + (norms(array, 2, -1) == 0)
    return filled / norms(filled, 2, -1)


@dataclass(frozen=True)
class Structure:
    is_in: Callable[[Any], bool]
    restore: Callable[[Any], Any] | None  # if None, the array keeps its ordinary values


STRUCTURES = [
    Structure(is_mask, None),
    Structure(is_positive_definite, None),
    Structure(is_symmetric, lambda array: numpy.triu(array) + mirror(numpy.triu(array, 1))),
    Structure(is_triangular, numpy.triu),
    Structure(lambda array: is_square(array) and is_triangular(mirror(array)), numpy.tril),
    Structure(is_whole, numpy.round),
    Structure(is_sorted, numpy.sort),
    Structure(lambda array: is_sorted(-array), lambda array: -numpy.sort(-array)),
    Structure(lambda array: is_normalised(array, 1, -1), lambda array: as_probabilities(array, -1)),
    Structure(lambda array: array.ndim > 2 and is_normalised(array, 1, 1), lambda array: as_probabilities(array, 1)),
    Structure(lambda array: is_normalised(array, 2, -1), as_unit_vectors),
]


def structures_of(array: Any) -> list[Structure]:
    if array.dtype.kind != "f" or array.size < MIN_SIZE:
        return []
    return [structure for structure in STRUCTURES if structure.is_in(array)]


def fixes_lengths(array: Any) -> bool:
    """Says whether the array would lose its meaning at another length, as offsets and permutations do."""
    if array.dtype.kind not in "iu" or array.ndim != 1 or array.size < 3:
        return array.dtype.kind == "f" and array.size >= MIN_SIZE and is_positive_definite(array)
    is_offsets = array[0] == 0 and array[-1] >= array.size and (array[:-1] <= array[1:]).all()
    return bool(is_offsets or numpy.array_equal(numpy.sort(array), numpy.arange(array.size)))
