"""Turns what a function returns into the tensors that the host checks."""

from __future__ import annotations

import hashlib
from collections.abc import Container, Mapping, Set
from typing import Any

import numpy

from decodebench._arrays import dtype_name, is_torch
from decodebench.plugin import Invalid
from decodebench.tensor import DTYPES, Tensor

# The host takes every value that is not finite for a fault. So it gets those as zeros, and this tensor beside them.
KINDS = " (0 is finite, 1 is inf, 2 is -inf, 3 is NaN) "
# So few numbers in a list or a tuple are likely to be unrelated, so each is checked against its own size.
MOST_SEPARATE_NUMBERS = 16
NUMBERS = (int, float, complex, numpy.number)


def leaves(result: Any, name: str = "the result") -> dict[str, Any]:
    """The arrays, numbers and texts that a result consists of, by name."""
    if isinstance(result, Mapping):
        parts = [(f"{name}[{key!r}]", result[key]) for key in sorted(result, key=repr)]
    elif isinstance(result, (tuple, list)) and not (result and all(isinstance(each, NUMBERS) for each in result)):
        parts = [(f"{name}[{i}]", each) for i, each in enumerate(result)]
    elif isinstance(result, numpy.ma.MaskedArray):
        parts = [(name, result.filled(0)), (f"the mask of {name}", numpy.ma.getmaskarray(result))]
    elif result is None:
        raise TypeError(f"{name} is None, so nothing can be checked; return what the function computes")
    else:
        return {name: result}
    return {key: leaf for part, value in parts for key, leaf in leaves(value, part).items()}


def split(found: dict[str, Any], names: Container[str]) -> dict[str, Any]:
    """Gives each item of the named leaves a name of its own."""
    parts = {}
    for name, leaf in found.items():
        parts.update({f"{name}[{i}]": each for i, each in enumerate(leaf)} if name in names else {name: leaf})
    return parts


def is_ready(leaf: Any) -> bool:
    """Whether it is known to be computed, and in the CPU's memory. A GPU's or a lazy library's array is not."""
    if is_torch(leaf):
        return bool(leaf.device.type == "cpu")
    return isinstance(leaf, (numpy.ndarray, numpy.generic, *NUMBERS, str, bytes, list, tuple, Set))


def fetched(leaf: Any) -> Any:
    return leaf if is_ready(leaf) else leaf.cpu() if is_torch(leaf) else numpy.asarray(leaf)


def array_of(name: str, leaf: Any) -> Any:
    if isinstance(leaf, Set):
        leaf = repr(sorted(repr(each.item() if isinstance(each, numpy.generic) else each) for each in leaf))
    if isinstance(leaf, int) and not -(2**63) <= leaf < 2**64:
        leaf = hex(leaf)
    if isinstance(leaf, (str, bytes)):
        # Texts must be equal, and may have any length.
        return numpy.frombuffer(hashlib.sha256(leaf.encode() if isinstance(leaf, str) else leaf).digest(), "int64")
    if is_torch(leaf):
        leaf = (leaf.float() if dtype_name(leaf) == "bfloat16" else leaf).numpy(force=True)
    array = numpy.atleast_1d(leaf)
    if array.dtype.kind == "c":
        return numpy.stack([array.real, array.imag], axis=-1)
    if array.dtype.kind in "mM":
        return array.astype(f"{array.dtype.kind}8[ns]").view("int64")
    if array.dtype.name not in [*DTYPES, "bool"]:
        raise TypeError(f"{name} holds {array.dtype.name}, which cannot be checked; return numbers, arrays or texts")
    return array


def outputs_for(found: dict[str, Any]) -> list[tuple[str, tuple[int, ...], str]]:
    """The name, the shape and the type of each output, for the first function's result."""
    outputs = []
    few = [
        name for name, leaf in found.items() if isinstance(leaf, (list, tuple)) and len(leaf) <= MOST_SEPARATE_NUMBERS
    ]
    for name, leaf in split(found, few).items():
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
    found = split(found, [name for name, leaf in found.items() if f"{name}[0]" in by_name and numpy.ndim(leaf) == 1])
    if list(found) != names:
        raise Invalid("", f"it returns {', '.join(found)}, and not {', '.join(names)}")
    dtypes = set()
    for name, leaf in found.items():
        array = array_of(name, leaf)
        require_like(name, leaf, array, by_name[name])
        dtypes.add("bfloat16" if is_torch(leaf) and dtype_name(leaf) == "bfloat16" else array.dtype.name)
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
