"""Turns what a function returns into the tensors that the host checks."""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Container, Mapping, Set
from typing import Any

import numpy

from decodebench._arrays import dtype_name, is_torch
from decodebench.plugin import Invalid
from decodebench.tensor import DTYPES, Tensor

# The host treats an infinity or a NaN as a fault. So a floating-point output has zeros in their place, and a second
# output, whose name ends in this suffix, says where they were.
NON_FINITE_SUFFIX = " (0 is finite, 1 is inf, 2 is -inf, 3 is NaN) "
# The numbers in a list or tuple this short are probably unrelated, so each is checked by itself.
MAX_SEPARATE_NUMBERS = 16
NUMBERS = (int, float, complex, numpy.number)
PRECISIONS = {"bfloat16": "bf16", "float16": "fp16", "float32": "fp32", "float64": "fp64"}  # the coarsest first


def leaves(result: Any, name: str = "the result") -> dict[str, Any]:
    """Flattens a result into the arrays, numbers and strings that it consists of, each named by its path."""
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


def split(named_leaves: dict[str, Any], names: Container[str]) -> dict[str, Any]:
    """Replaces each leaf that `names` lists with one leaf for each of its items."""
    parts = {}
    for name, leaf in named_leaves.items():
        parts.update({f"{name}[{i}]": each for i, each in enumerate(leaf)} if name in names else {name: leaf})
    return parts


def is_materialized(leaf: Any, gpu: Any = None) -> bool:
    """Says whether the leaf is known to be computed, unlike a lazy array or one on a GPU that was not waited for."""
    if is_torch(leaf):
        torch = sys.modules["torch"]
        return type(leaf) in (torch.Tensor, torch.nn.Parameter) and (leaf.device.type == "cpu" or leaf.device == gpu)
    return isinstance(leaf, (numpy.ndarray, numpy.generic, *NUMBERS, str, bytes, list, tuple, Set))


def materialize(leaf: Any) -> Any:
    if is_materialized(leaf):
        return leaf
    if not is_torch(leaf):
        return numpy.asarray(leaf)
    # A subclass of Tensor could put its work off until it is read.
    torch = sys.modules["torch"]
    return torch.empty(leaf.shape, dtype=leaf.dtype, device="cpu").copy_(leaf.detach()).as_subclass(torch.Tensor)


def as_array(name: str, leaf: Any) -> Any:
    if isinstance(leaf, Set):
        leaf = repr(sorted(repr(each.item() if isinstance(each, numpy.generic) else each) for each in leaf))
    if isinstance(leaf, int) and not -(2**63) <= leaf < 2**64:
        leaf = hex(leaf)
    if isinstance(leaf, (str, bytes)):
        # Strings must match exactly and may have any length, so their hashes are compared.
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


def dtype_of(leaf: Any, array: Any) -> str:
    """Returns the name of a leaf's own type, given its array."""
    return (
        dtype_name(leaf) if is_torch(leaf) and array.dtype.kind == "f" and not leaf.is_complex() else array.dtype.name
    )


def precision_of(dtypes: Container[str]) -> str:
    return next((name for dtype, name in PRECISIONS.items() if dtype in dtypes), "fp32")


def checked_arrays(named_leaves: dict[str, Any]) -> dict[str, Any]:
    """Returns the arrays that are checked, by name, given the leaves of the first function's result."""
    short_lists = [
        name
        for name, leaf in named_leaves.items()
        if isinstance(leaf, (list, tuple)) and len(leaf) <= MAX_SEPARATE_NUMBERS
    ]
    return {name: as_array(name, leaf) for name, leaf in split(named_leaves, short_lists).items()}


def aligned(named_leaves: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Splits the leaves as the first function's were split. Raises Invalid if that does not give its `names`."""
    named_leaves = split(
        named_leaves, [name for name, leaf in named_leaves.items() if f"{name}[0]" in names and numpy.ndim(leaf) == 1]
    )
    if list(named_leaves) != names:
        raise Invalid("", f"it returns {', '.join(named_leaves)}, and not {', '.join(names)}")
    return named_leaves


def output_specs(named_leaves: dict[str, Any]) -> list[tuple[str, tuple[int, ...], str]]:
    """Returns the name, the shape and the type of each output, given the leaves of the first function's result."""
    outputs = []
    for name, array in checked_arrays(named_leaves).items():
        if array.dtype.kind == "f":
            outputs += [(name + NON_FINITE_SUFFIX, array.shape, "int8"), (name, array.shape, array.dtype.name)]
        else:
            # Integers get the widest type, so that no wrong value wraps round to a right one.
            outputs.append((name, array.shape, "uint64" if array.dtype.name == "uint64" else "int64"))
    return outputs


def validate_shape_and_type(name: str, leaf: Any, array: Any, output: Tensor) -> None:
    if array.shape != output.shape:
        raise Invalid(
            "",
            f"{name} has the shape {array.shape}, where the first function gave {output.shape}. "
            "If its shape depends on the values, race with vary_inputs=False",
        )
    expected = numpy.dtype(output.dtype)
    # A Python float cannot choose its width, so it passes. A narrower type passes too, and the report shows it.
    is_wider = hasattr(leaf, "dtype") and array.dtype.itemsize > expected.itemsize
    if array.dtype.kind == "f" and (expected.kind != "f" or is_wider):
        kind = expected.name if expected.kind == "f" else "integers"
        raise Invalid("", f"{name} holds {array.dtype.name}, where the first function gave {kind}")


def write_outputs(named_leaves: dict[str, Any], outputs: list[Tensor]) -> set[str]:
    """Writes the leaves, and returns their dtypes. Raises Invalid if their form is not the first function's."""
    by_name = {output.name: output for output in outputs}
    names = [name for name in by_name if not name.endswith(NON_FINITE_SUFFIX)]
    dtypes = set()
    for name, leaf in aligned(named_leaves, names).items():
        array = as_array(name, leaf)
        validate_shape_and_type(name, leaf, array, by_name[name])
        dtypes.add(dtype_of(leaf, array))
        values = by_name[name].numpy()
        with numpy.errstate(all="ignore"):
            numpy.copyto(values, array, casting="unsafe")
        if name + NON_FINITE_SUFFIX not in by_name:
            continue
        codes, finite = by_name[name + NON_FINITE_SUFFIX].numpy(), numpy.isfinite(values)
        codes[...] = 0
        if not finite.all():
            codes[values == numpy.inf], codes[values == -numpy.inf], codes[numpy.isnan(values)] = 1, 2, 3
            values[~finite] = 0
    return dtypes
