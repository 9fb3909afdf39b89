"""The arguments of raced functions. Every call gets them afresh, as the caller gave them."""

from __future__ import annotations

import hashlib
import importlib
import io
import pickle
from collections.abc import Mapping, Sequence, Set
from typing import Any

import cloudpickle
import numpy

from decodebench._arrays import dtype_name, is_torch
from decodebench._race.layout import Memory, dense_bytes, is_plain_array
from decodebench.plugin import Invalid
from decodebench.tensor import DTYPES, Spec


def as_tuple(inputs: Any) -> tuple[Any, ...]:
    return inputs if isinstance(inputs, tuple) else (inputs,)


def spec_of(place: int, value: Any) -> Spec | None:
    """An argument has one if it is an array of real numbers or truth values, which the host can vary."""
    if not is_plain_array(value) or dtype_name(value) not in [*DTYPES, "bool"]:
        return None
    return Spec(f"argument {place + 1}", tuple(value.shape), dtype_name(value))


def take_arrays_out(values: tuple[Any, ...]) -> tuple[bytes, list[Any]]:
    """Pickles the values with a number in place of each array, at any depth. Returns those arrays too."""
    arrays: list[Any] = []
    numbers: dict[int, int] = {}

    class Pickler(cloudpickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            if not is_plain_array(value):
                return None
            if id(value) not in numbers:
                numbers[id(value)] = len(arrays)
                arrays.append(value)
            return numbers[id(value)]

    file = io.BytesIO()
    try:
        Pickler(file, protocol=4).dump(values)
    except Exception as error:
        raise TypeError(f"inputs cannot be sent to a process of its own: {error}") from error
    return file.getvalue(), arrays


class ArraysPutBack(pickle.Unpickler):
    """Reads what take_arrays_out wrote."""

    def __init__(self, template: bytes, arrays: list[Any]) -> None:
        super().__init__(io.BytesIO(template))
        self.arrays = arrays

    def persistent_load(self, number: int) -> Any:
        return self.arrays[number]


def fingerprint(value: Any, depth: int = 0) -> str:
    """Equal for equal values in any process. A pickle is not, since the order of a set is left to chance."""
    if value is None or isinstance(value, (int, float, complex, str, bytes)):
        return repr(value)
    if is_plain_array(value):
        content: Any = (dtype_name(value), tuple(value.shape), hashlib.sha256(dense_bytes(value)).hexdigest())
    elif depth > 20:
        content = None
    elif isinstance(value, Mapping):
        content = [(fingerprint(key, depth + 1), fingerprint(item, depth + 1)) for key, item in value.items()]
    elif isinstance(value, Set):
        content = sorted(fingerprint(item, depth + 1) for item in value)
    elif isinstance(value, (list, tuple)):
        content = [fingerprint(item, depth + 1) for item in value]
    elif hasattr(value, "__qualname__"):
        content = value.__qualname__
    elif hasattr(value, "__dict__") and not is_torch(value) and not isinstance(value, (Sequence, numpy.ndarray)):
        content = fingerprint(vars(value), depth + 1)
    else:
        content = cloudpickle.dumps(value)
    return hashlib.sha256(repr((type(value).__name__, content)).encode()).hexdigest()


class Arguments:
    """Those that have a Spec are the workload's inputs. The others have the same values in every call."""

    def __init__(self, inputs: Any) -> None:
        self.draw = inputs if callable(inputs) else None
        values = as_tuple(inputs(numpy.random.default_rng(0)) if callable(inputs) else inputs)
        for place, value in enumerate(values):
            if is_torch(value) and value.device.type != "cpu":
                raise ValueError(f"argument {place + 1} is on {value.device}; give it on the CPU")
        self.template, arrays = take_arrays_out(values)
        self.memory = Memory(arrays)
        self.specs = {place: spec for place, value in enumerate(values) if (spec := spec_of(place, value))}
        if callable(inputs) and not self.specs:
            raise TypeError("a function for inputs must draw a NumPy or PyTorch array")
        # For each array: its place among the inputs, or else its values.
        inputs_by_id = {id(values[place]): index for index, place in enumerate(self.specs)}
        self.sources = [inputs_by_id[id(each)] if id(each) in inputs_by_id else dense_bytes(each) for each in arrays]
        self.input_bytes = [dense_bytes(values[place]).size for place in self.specs]
        self.scalars = {place: value for place, value in enumerate(values) if isinstance(value, (int, float, str))}
        self.identity = self._identity(values, arrays)

    def _identity(self, values: tuple[Any, ...], arrays: list[Any]) -> str:
        """What tells this case from others in a history, beside the values that the host hashes itself."""
        parts = [self.describe(), hashlib.sha256(repr(list(self.scalars.values())).encode()).hexdigest()]
        for place, value in enumerate(values):
            if place not in self.scalars and (place not in self.specs or self.draw):
                parts.append(fingerprint(value))
        for array, layout in zip(arrays, self.memory.layouts):
            if not (array.is_contiguous() if is_torch(array) else array.flags.c_contiguous):
                parts.append(str(layout.strides))
        return " ".join(parts)

    def describe(self) -> str:
        shapes = [f"{spec.dtype}[{'x'.join(map(str, spec.shape))}]" for spec in self.specs.values()]
        return ", ".join(shapes) or "no arrays"

    def as_file(self, inputs: Any) -> bytes:
        """As plain bytes, since the host reads every floating-point tensor as fp32."""
        saver = importlib.import_module("safetensors.numpy")
        return bytes(saver.save({spec.name: dense_bytes(as_tuple(inputs)[i]) for i, spec in self.specs.items()}))

    def drawn(self, seed: int) -> list[Any]:
        values = as_tuple(self.draw(numpy.random.default_rng(seed))) if self.draw else ()
        for place, value in enumerate(values):
            if spec_of(place, value) != self.specs.get(place) or (
                place in self.scalars and value != self.scalars[place]
            ):
                raise Invalid("", f"argument {place + 1} changes from draw to draw; only the values in an array may")
        return [dense_bytes(values[place]) for place in self.specs]

    def build(self, blocks: list[Any], inputs: list[Any]) -> tuple[Any, ...]:
        """New arguments for one call. Their arrays lie in `blocks`, and hold the values of `inputs`."""
        arrays = [
            layout.fill(blocks[layout.block], inputs[source] if isinstance(source, int) else source)
            for layout, source in zip(self.memory.layouts, self.sources)
        ]
        values: tuple[Any, ...] = ArraysPutBack(self.template, arrays).load()
        return values
