"""Finds the lengths that a reference has written into it, such as the 64 of `x / math.sqrt(64)`.

It would accept another length there, but its answer would not be the one that its author means.
"""

from __future__ import annotations

import contextlib
import inspect
import types
from collections.abc import Iterator
from typing import Any

from decodebench._race.parameters import is_module


def values_in(code: types.CodeType, global_values: dict[str, Any]) -> Iterator[Any]:
    yield from (global_values.get(name) for name in code.co_names)
    for constant in code.co_consts:
        yield from values_in(constant, global_values) if isinstance(constant, types.CodeType) else [constant]


def values_known_to(function: Any) -> Iterator[Any]:
    """Yields a function's constants, globals, defaults and closure, or those of a module with its attributes."""
    if is_module(function):
        # PyTorch's own layers reject a length that does not fit them.
        for layer in [each for each in function.modules() if not type(each).__module__.startswith("torch.")]:
            yield from vars(layer).values()
            for name, member in vars(type(layer)).items():
                yield from values_known_to(member) if name != "__init__" else ()
    elif inspect.isfunction(function):
        yield from values_in(function.__code__, function.__globals__)
        yield from function.__defaults__ or ()
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # the cell is empty
                yield cell.cell_contents


def lengths_written_into(function: Any) -> set[int]:
    lengths = set()
    for value in values_known_to(function):
        for number in value if isinstance(value, tuple) else [value]:
            if type(number) is int:
                lengths.add(number)
            elif type(number) is float and 1e-9 < number < 1e9:
                # A scale may be a length's reciprocal or root.
                powers = (number**exponent for exponent in (1, 2, -1, -2))
                lengths.update(round(power) for power in powers if abs(power - round(power)) < 1e-9 * power)
    return lengths
