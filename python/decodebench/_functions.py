"""The workload and the variants behind `race`: arguments become tensors, and results become outputs."""

from __future__ import annotations

import copy
import hashlib
import importlib
import json
import pickle
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy

from decodebench._arrays import dtype_name, is_torch
from decodebench.plugin import Case, Host, Invalid, variant, workload
from decodebench.tensor import DTYPES, Spec, Tensor

PRECISIONS = {"bfloat16": "bf16", "float16": "fp16", "float32": "fp32", "float64": "fp64"}  # the coarsest first
TOLERANCES = {"bf16": 5e-2, "fp16": 1e-2, "fp32": 1e-4, "fp64": 1e-9}


def is_array(value: object) -> bool:
    return isinstance(value, numpy.ndarray) or is_torch(value)


def bytes_of(array: Any) -> Any:
    if is_torch(array):
        return array.detach().contiguous().reshape(-1).view(sys.modules["torch"].uint8).numpy()
    return numpy.ascontiguousarray(array, array.dtype.newbyteorder("=")).reshape(-1).view("uint8")


def spec_of(name: str, array: Any) -> Spec:
    if dtype_name(array) not in [*DTYPES, "bool"]:
        raise TypeError(f"{name} holds {dtype_name(array)}; only real numbers and truth values can be checked")
    return Spec(name, tuple(array.shape), dtype_name(array))


def declare(add: Any, spec: Spec) -> None:
    add(spec.name, spec.shape or (1,), "uint8" if spec.dtype == "bool" else spec.dtype)


def as_tuple(inputs: Any) -> tuple[Any, ...]:
    return inputs if isinstance(inputs, tuple) else (inputs,)


class Arguments:
    """The arrays among them are the workload's inputs. The others are the same in every call."""

    def __init__(self, inputs: Any) -> None:
        self.draw = inputs if callable(inputs) else None
        values = as_tuple(inputs(numpy.random.default_rng(0)) if callable(inputs) else inputs)
        self.specs = {i: spec_of(f"argument {i + 1}", each) for i, each in enumerate(values) if is_array(each)}
        self.torch = {i for i in self.specs if is_torch(values[i])}
        self.constants = [None if i in self.specs else each for i, each in enumerate(values)]
        plain = [each for each in self.constants if isinstance(each, (int, float, str))]
        self.constants_digest = hashlib.sha256(repr(plain).encode()).hexdigest()
        for i in self.torch:
            if values[i].device.type != "cpu":
                raise ValueError(f"argument {i + 1} is on {values[i].device}; give it on the CPU")
        if callable(inputs) and not self.specs:
            raise TypeError("a function for inputs must draw a NumPy or PyTorch array")

    def describe(self) -> str:
        shapes = [f"{spec.dtype}[{'x'.join(map(str, spec.shape))}]" for spec in self.specs.values()]
        return ", ".join(shapes) or "no arrays"

    def as_file(self, inputs: Any) -> bytes:
        """As plain bytes, since the host reads every floating-point tensor as fp32."""
        saver = importlib.import_module("safetensors.numpy")
        return bytes(saver.save({spec.name: bytes_of(as_tuple(inputs)[i]) for i, spec in self.specs.items()}))

    def drawn(self, seed: int) -> list[Any]:
        values = as_tuple(self.draw(numpy.random.default_rng(seed))) if self.draw else ()
        for i, each in enumerate(values):
            kind = spec_of(f"argument {i + 1}", each) if is_array(each) else None
            if kind != self.specs.get(i) or (isinstance(each, (int, float, str)) and each != self.constants[i]):
                raise Invalid("", f"argument {i + 1} changes from draw to draw; only the values in an array may")
        return [bytes_of(values[i]) for i in self.specs]

    def around(self, memories: list[Any]) -> list[Any]:
        """All of them, with the arrays lying in these bytes."""
        values = copy.deepcopy(self.constants)
        for (i, spec), memory in zip(self.specs.items(), memories):
            if i in self.torch:
                torch = importlib.import_module("torch")
                values[i] = torch.frombuffer(memory, dtype=getattr(torch, spec.dtype)).reshape(spec.shape)
            else:
                values[i] = numpy.frombuffer(memory, spec.dtype).reshape(spec.shape)
        return values


def leaves(result: Any, name: str = "the result") -> dict[str, Any]:
    """The arrays that a result consists of, computed and in the CPU's memory."""
    if is_torch(result):
        return {name: result.detach().cpu()}
    if isinstance(result, Mapping):
        parts = [(f"{name}[{key!r}]", result[key]) for key in sorted(result, key=repr)]
    elif isinstance(result, (tuple, list)) and not (result and isinstance(result[0], (int, float, numpy.number))):
        parts = [(f"{name}[{i}]", each) for i, each in enumerate(result)]
    elif result is None:
        raise TypeError(f"{name} is None, so nothing can be checked; return what the function computes")
    else:
        return {name: result if isinstance(result, (str, bytes, list, tuple)) else numpy.asarray(result)}
    return {key: leaf for part, value in parts for key, leaf in leaves(value, part).items()}


def array_of(leaf: Any) -> Any:
    if is_torch(leaf):
        return (leaf.float() if dtype_name(leaf) == "bfloat16" else leaf).numpy()
    if isinstance(leaf, (str, bytes)):
        # Texts must be equal, and may have any length.
        return numpy.frombuffer(hashlib.sha256(leaf.encode() if isinstance(leaf, str) else leaf).digest(), "int64")
    return numpy.asarray(leaf)


def output_array(name: str, leaf: Any) -> Any:
    array = array_of(leaf)
    spec_of(name, array)
    # The host takes bytes for quantities, which have a tolerance.
    return numpy.atleast_1d(array.astype("int32") if array.dtype.itemsize == 1 else array)


class Function:
    file: Path

    def __init__(self, _job: object) -> None:
        self.function = pickle.loads(self.file.read_bytes())
        self.arguments: Arguments = pickle.loads(self.file.with_name("arguments.pickle").read_bytes())
        self.values: dict[tuple[int, ...], list[Any]] = {}
        self.dtypes: set[str] = set()

    def run(self, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        key = tuple([tensor.address for tensor in inputs])
        if key not in self.values:
            self.values[key] = self.arguments.around([tensor.memory() for tensor in inputs])
        self.answer = outputs, leaves(self.function(*self.values[key]))

    def _deliver(self) -> None:
        outputs, found = self.answer
        del self.answer
        if list(found) != [tensor.name for tensor in outputs]:
            raise TypeError(f"it returns {', '.join(found)}, and not {', '.join(each.name for each in outputs)}")
        for tensor, (name, leaf) in zip(outputs, found.items()):
            array = output_array(name, leaf)
            if array.shape != tensor.shape:
                raise ValueError(
                    f"{name} has the shape {array.shape}, where the first function gave {tensor.shape}. "
                    "If its shape depends on the values, race with vary_inputs=False"
                )
            self.dtypes.add(dtype_name(leaf if is_torch(leaf) else array))
            numpy.copyto(tensor.numpy(), array, casting="same_kind")

    def report(self, host: Host) -> None:
        host.precision(next((name for dtype, name in PRECISIONS.items() if dtype in self.dtypes), "fp32"))


class Functions:
    """Python functions, of which the first gives the right answers"""

    folder: Path

    def __init__(self) -> None:
        self.arguments: Arguments = pickle.loads((self.folder / "arguments.pickle").read_bytes())

    def given(self, case: Case) -> list[Any]:
        by_name = {tensor.name: tensor for tensor in case.file}
        return [by_name[spec.name].memory() for spec in self.arguments.specs.values()]

    def resolve(self, case: Case) -> None:
        for file in self.folder.glob("*.pickle"):
            case.host.file(file)
        case.host.identity("arguments", f"{self.arguments.describe()} {self.arguments.constants_digest}")
        for spec in self.arguments.specs.values():
            declare(case.host.input, spec)
        if not self.arguments.specs:
            case.host.remark("No argument is an array, so every call is alike, and a remembered answer would pass.")
        memories = self.given(case) if case.file else self.arguments.drawn(0)
        first = pickle.loads((self.folder / "function0.pickle").read_bytes())
        for name, leaf in leaves(first(*self.arguments.around([bytearray(each) for each in memories]))).items():
            declare(case.host.output, spec_of(name, output_array(name, leaf)))

    def make_inputs(self, _case: Case, seed: int, inputs: list[Tensor]) -> None:
        for tensor, memory in zip(inputs, self.arguments.drawn(seed)):
            tensor.memory()[:] = memory.data

    def read_inputs(self, case: Case, inputs: list[Tensor]) -> None:
        for tensor, memory in zip(inputs, self.given(case)):
            tensor.memory()[:] = memory


def offer(script: str) -> None:
    """Offers the race that `race` left in the script's folder."""
    folder = Path(script).parent
    setup = json.loads((folder / "setup.json").read_bytes())
    sys.path[:] = setup["path"] + sys.path
    Functions.folder = folder
    workload("functions", reference="function0", tolerances=TOLERANCES)(Functions)
    for name in (f"function{i}" for i in range(setup["count"])):
        variant("functions", name)(type(name, (Function,), {"file": folder / f"{name}.pickle"}))
