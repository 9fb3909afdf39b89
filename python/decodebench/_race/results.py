"""Turns what a function returns into the tensors that the host checks."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy

from decodebench._arrays import dtype_name, is_torch
from decodebench.plugin import Invalid
from decodebench.tensor import DTYPES, Tensor

# The host takes every value that is not finite for a fault. So it gets those as zeros, and this tensor beside them.
KINDS = " (0 is finite, 1 is inf, 2 is -inf, 3 is NaN) "


def leaves(result: Any, name: str = "the result") -> dict[str, Any]:
    """The arrays, numbers and texts that a result consists of, by name."""
    if isinstance(result, Mapping):
        parts = [(f"{name}[{key!r}]", result[key]) for key in sorted(result, key=repr)]
    elif isinstance(result, (tuple, list)) and not (result and isinstance(result[0], (int, float, numpy.number))):
        parts = [(f"{name}[{i}]", each) for i, each in enumerate(result)]
    elif result is None:
        raise TypeError(f"{name} is None, so nothing can be checked; return what the function computes")
    else:
        return {name: result}
    return {key: leaf for part, value in parts for key, leaf in leaves(value, part).items()}


def is_ready(leaf: Any) -> bool:
    """Whether it is known to be computed, and in the CPU's memory. A GPU's or a lazy library's array is not."""
    if is_torch(leaf):
        return bool(leaf.device.type == "cpu")
    return isinstance(leaf, (numpy.ndarray, numpy.generic, int, float, str, bytes, list, tuple))


def fetched(leaf: Any) -> Any:
    return leaf if is_ready(leaf) else leaf.cpu() if is_torch(leaf) else numpy.asarray(leaf)


def array_of(name: str, leaf: Any) -> Any:
    if isinstance(leaf, (str, bytes)):
        # Texts must be equal, and may have any length.
        return numpy.frombuffer(hashlib.sha256(leaf.encode() if isinstance(leaf, str) else leaf).digest(), "int64")
    if is_torch(leaf):
        leaf = (leaf.float() if dtype_name(leaf) == "bfloat16" else leaf).numpy(force=True)
    array = numpy.atleast_1d(leaf)
    if array.dtype.name not in [*DTYPES, "bool"]:
        raise TypeError(f"{name} holds {array.dtype.name}; only real numbers and truth values can be checked")
    return array


def outputs_for(found: dict[str, Any]) -> list[tuple[str, tuple[int, ...], str]]:
    """The name, the shape and the type of each output, for the first function's result."""
    outputs = []
    for name, leaf in found.items():
        array = array_of(name, leaf)
        if array.dtype.kind == "f":
            outputs += [(name + KINDS, array.shape, "int8"), (name, array.shape, array.dtype.name)]
        else:
            # The widest type, so that no wrong value wraps round to a right one.
            outputs.append((name, array.shape, "uint64" if array.dtype.name == "uint64" else "int64"))
    return outputs


def require_like(name: str, leaf: Any, array: Any, output: Tensor) -> None:
    if array.shape != output.shape:
        raise Invalid(
            "",
            f"{name} has the shape {array.shape}, where the first function gave {output.shape}. "
            "If its shape depends on the values, race with vary_inputs=False",
        )
    wanted = numpy.dtype(output.dtype)
    # Python's own numbers have no choice of width. Fewer bits are an approximation, which the report shows.
    is_wider = hasattr(leaf, "dtype") and array.dtype.itemsize > wanted.itemsize
    if array.dtype.kind == "f" and (wanted.kind != "f" or is_wider):
        kind = wanted.name if wanted.kind == "f" else "integers"
        raise Invalid("", f"{name} holds {array.dtype.name}, where the first function gave {kind}")


def write_outputs(found: dict[str, Any], outputs: list[Tensor]) -> set[str]:
    """Returns the names of the types that the result had. Raises Invalid if it is unlike the first function's."""
    by_name = {output.name: output for output in outputs}
    names = [name for name in by_name if not name.endswith(KINDS)]
    if list(found) != names:
        raise Invalid("", f"it returns {', '.join(found)}, and not {', '.join(names)}")
    dtypes = set()
    for name, leaf in found.items():
        array = array_of(name, leaf)
        require_like(name, leaf, array, by_name[name])
        dtypes.add(dtype_name(leaf if is_torch(leaf) else array))
        values = by_name[name].numpy()
        with numpy.errstate(all="ignore"):
            numpy.copyto(values, array, casting="unsafe")
        if name + KINDS not in by_name:
            continue
        kinds, finite = by_name[name + KINDS].numpy(), numpy.isfinite(values)
        kinds[...] = 0
        if not finite.all():
            kinds[values == numpy.inf], kinds[values == -numpy.inf], kinds[numpy.isnan(values)] = 1, 2, 3
            values[~finite] = 0
    return dtypes
