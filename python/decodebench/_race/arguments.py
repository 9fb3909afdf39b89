"""Sends the arguments of raced functions to the workers, and rebuilds them for every call as the caller gave them."""

from __future__ import annotations

import hashlib
import importlib
import io
import pickle
from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy

from decodebench._arrays import dtype_name, is_torch
from decodebench._race.layout import MemoryLayout, dense_bytes, is_plain_array
from decodebench.plugin import Invalid
from decodebench.tensor import DTYPES, Spec


def as_tuple(inputs: Any) -> tuple[Any, ...]:
    return inputs if isinstance(inputs, tuple) else (inputs,)


def spec_of(name: str, value: Any) -> Spec | None:
    """Returns the Spec of an array of real numbers or booleans, which the host can vary. Other arguments have none."""
    if not is_plain_array(value) or dtype_name(value) not in [*DTYPES, "bool"]:
        return None
    return Spec(name, tuple(value.shape), dtype_name(value))


def pickle_without_arrays(values: tuple[Any, ...], pickler: Any) -> tuple[bytes, list[Any]]:
    """Pickles the values with an index in place of each array, at any depth. Returns the pickle and those arrays."""
    arrays: list[Any] = []
    indices: dict[int, int] = {}

    class Pickler(pickler):  # type: ignore[misc]
        def persistent_id(self, value: object) -> int | None:
            if not is_plain_array(value):
                return None
            if id(value) not in indices:
                indices[id(value)] = len(arrays)
                arrays.append(value)
            return indices[id(value)]

    file = io.BytesIO()
    try:
        Pickler(file, protocol=4).dump(values)
    except Exception as error:
        raise TypeError(f"inputs cannot be sent to a process of its own: {error}") from error
    return file.getvalue(), arrays


class UnpicklerWithArrays(pickle.Unpickler):
    """Reads what pickle_without_arrays wrote, and puts the given arrays in place of the indices."""

    def __init__(self, template: bytes, arrays: list[Any]) -> None:
        super().__init__(io.BytesIO(template))
        self.arrays = arrays

    def persistent_load(self, index: int) -> Any:
        return self.arrays[index]


def fingerprint(value: Any, depth: int = 0) -> str:
    """Hashes a value alike in every process. A pickle's hash would not do, because the order of a set varies."""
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
        content = importlib.import_module("cloudpickle").dumps(value)
    return hashlib.sha256(repr((type(value).__name__, content)).encode()).hexdigest()


class Arguments:
    """The arguments of one race, in a form that can be pickled.

    Those that have a Spec become the workload's inputs. The others have the same values in every call.
    """

    def __init__(self, inputs: Any, pickler: Any = pickle.Pickler, names: Sequence[str] = ()) -> None:
        """`names` are those of the first arguments. The others are named by their places."""
        self.draw = inputs if callable(inputs) else None
        values = as_tuple(inputs(numpy.random.default_rng(0)) if callable(inputs) else inputs)
        for position, value in enumerate(values):
            if is_torch(value) and value.device.type != "cpu":
                raise ValueError(f"argument {position + 1} is on {value.device}; give it on the CPU")
        self.template, arrays = pickle_without_arrays(values, pickler)
        self.names = [*names, *(f"argument {position + 1}" for position in range(len(names), len(values)))]
        self.memory = MemoryLayout(arrays)
        self.specs = {position: spec for position, spec in enumerate(map(spec_of, self.names, values)) if spec}
        if callable(inputs) and not self.specs:
            raise TypeError("a function for inputs must draw a NumPy or PyTorch array that is not empty")
        # An array's source is its index among the workload's inputs, or else its fixed values as bytes.
        inputs_by_id = {id(values[position]): index for index, position in enumerate(self.specs)}
        self.sources = [inputs_by_id[id(each)] if id(each) in inputs_by_id else dense_bytes(each) for each in arrays]
        self.input_sizes = [dense_bytes(values[position]).size for position in self.specs]
        self.scalars = {
            position: value for position, value in enumerate(values) if isinstance(value, (int, float, str))
        }
        self.identity = self._identity(values, arrays)

    def _identity(self, values: tuple[Any, ...], arrays: list[Any]) -> str:
        """Returns the text that tells this case from others in a history. The host hashes the given arrays itself."""
        parts = [self.describe(), hashlib.sha256(repr(list(self.scalars.values())).encode()).hexdigest()]
        for position, value in enumerate(values):
            if position not in self.scalars and (position not in self.specs or self.draw):
                parts.append(fingerprint(value))
        for array, layout in zip(arrays, self.memory.layouts):
            if not (array.is_contiguous() if is_torch(array) else array.flags.c_contiguous):
                parts.append(str(layout.strides))
        return " ".join(parts)

    @property
    def uses_torch(self) -> bool:
        return b"torch" in self.template or any(layout.torch_dtype for layout in self.memory.layouts)

    def describe(self) -> str:
        shapes = [f"{spec.dtype}[{'x'.join(map(str, spec.shape))}]" for spec in self.specs.values()]
        return ", ".join(shapes) or "no arrays"

    def as_safetensors(self, inputs: Any) -> bytes:
        """Returns the inputs as a safetensors file of plain bytes, because the host would convert floats to fp32."""
        import safetensors.numpy  # here, so that the workers do not load it

        values = as_tuple(inputs)
        return safetensors.numpy.save({spec.name: dense_bytes(values[i]) for i, spec in self.specs.items()})

    def draw_inputs(self, seed: int) -> list[Any]:
        """Calls the user's function for inputs with this seed, and returns the bytes of each input."""
        values = as_tuple(self.draw(numpy.random.default_rng(seed))) if self.draw else ()
        for position, value in enumerate(values):
            if spec_of(self.names[position], value) != self.specs.get(position) or (
                position in self.scalars and value != self.scalars[position]
            ):
                raise Invalid("", f"{self.names[position]} changes from draw to draw; only the values in an array may")
        return [dense_bytes(values[position]) for position in self.specs]

    def build(self, blocks: list[Any], inputs: list[Any]) -> tuple[Any, ...]:
        """Makes new arguments for one call. Their arrays lie in `blocks`, and hold the values of `inputs`."""
        arrays = [
            layout.fill(blocks[layout.block], inputs[source] if isinstance(source, int) else source)
            for layout, source in zip(self.memory.layouts, self.sources)
        ]
        return self.with_arrays(arrays)

    def with_arrays(self, arrays: list[Any]) -> tuple[Any, ...]:
        """Makes new arguments that hold these arrays, of which there is one for each of `sources`."""
        values: tuple[Any, ...] = UnpicklerWithArrays(self.template, arrays).load()
        return values
