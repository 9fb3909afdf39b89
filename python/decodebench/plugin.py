"""The interface through which a Python file declares its variants and workloads. plugin.h has the contracts."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from decodebench import _abi
from decodebench.tensor import DTYPES, Spec, Tensor

T = TypeVar("T")


class Unsupported(Exception):
    """Raise it to decline a case, with the reason. Until the variant has opened, a missing package also declines."""


class Invalid(ValueError):
    """Raise it if the parameter, option or setting `subject` is wrong. The user is shown the line that set it."""

    def __init__(self, subject: str, message: str) -> None:
        super().__init__(message)
        self.subject = subject

    def __reduce__(self) -> Any:
        return type(self), (self.subject, str(self))


@dataclass(frozen=True)
class Parameter:
    """A workload's parameter or a variant's option."""

    name: str
    default: Any = None
    help: str = ""
    type: str | None = None  # bool, integer, real, text, path, bytes or seconds; if None, it is inferred from `default`
    words: Sequence[str] = ()
    minimum: float | None = None
    maximum: float | None = None
    required: bool = False
    adjustable: bool = False
    exact: Any = None


@dataclass(frozen=True)
class Problem:
    """The work of one call and its output's range, as `resolve` returns them. Zero means unknown."""

    flop: float = 0
    bytes: float = 0
    output_range: tuple[float, float] = (0, 0)


@dataclass(frozen=True)
class HardInput:
    """An input on which each variant is tried before it is timed. dcb_hard_input in plugin.h explains the fields."""

    kind: str
    help: str = ""
    parameters: str = ""
    quick: bool = False
    optional: bool = False


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def raw_value(value: object) -> Any:
    if isinstance(value, int):
        return _abi.Value(type=_abi.TYPE_BOOL if isinstance(value, bool) else _abi.TYPE_INTEGER, integer=value)
    if isinstance(value, float):
        return _abi.Value(type=_abi.TYPE_REAL, real=value)
    return _abi.Value(type=_abi.TYPE_TEXT, text=encode(str(value)))


def value_of(raw: Any) -> Any:
    if raw.type == _abi.TYPE_TEXT:
        return os.fsdecode(raw.text)
    return {_abi.TYPE_BOOL: bool(raw.integer), _abi.TYPE_INTEGER: raw.integer, _abi.TYPE_REAL: raw.real}[raw.type]


class Host:
    """Passes a plugin's notes and declarations to the host. plugin.h says which call may make which note."""

    def __init__(self, address: int) -> None:
        self._address = address
        self._raw = _abi.Host.from_address(address)
        self.cache_folder = Path(os.fsdecode(self._raw.cache_folder))

    def parameter(self, name: str, value: bool | int | float | str) -> None:
        self._note(_abi.NOTE_PARAMETER, name, value)

    def identity(self, name: str, value: str) -> None:
        self._note(_abi.NOTE_IDENTITY, name, value)

    def remark(self, sentence: str) -> None:
        self._note(_abi.NOTE_REMARK, "", sentence)

    def file(self, path: str | os.PathLike[str]) -> None:
        self._note(_abi.NOTE_FILE, "", os.path.abspath(path))

    def precision(self, name: str) -> None:
        self._note(_abi.NOTE_PRECISION, "", name)

    def counter(self, name: str, value: float) -> None:
        self._note(_abi.NOTE_COUNTER, name, float(value))

    def span(self, name: str, seconds: float) -> None:
        self._note(_abi.NOTE_SPAN, name, float(seconds))

    def layer(self, name: str, seconds: float) -> None:
        self._note(_abi.NOTE_LAYER, name, float(seconds))

    def input(self, name: str, shape: Sequence[int], dtype: str = "float32") -> None:
        self._declare(_abi.ROLE_INPUT, name, shape, dtype)

    def output(self, name: str, shape: Sequence[int], dtype: str = "float32") -> None:
        self._declare(_abi.ROLE_OUTPUT, name, shape, dtype)

    def in_place(self, name: str, shape: Sequence[int], dtype: str = "float32") -> None:
        self._declare(_abi.ROLE_IN_PLACE, name, shape, dtype)

    def _note(self, kind: int, name: str, value: bool | int | float | str) -> None:
        self._raw.note(self._address, kind, encode(name), raw_value(value))

    def _declare(self, role: int, name: str, shape: Sequence[int], dtype: str) -> None:
        code, bits, _letter = DTYPES[dtype]
        raw = _abi.Tensor(ndim=len(shape), dtype=_abi.Dtype(code, bits, 1), shape=_abi.array_of(ctypes.c_int64, shape))
        self._raw.declare(self._address, role, encode(name), raw)


@dataclass(frozen=True)
class Case:
    host: Host
    parameters: dict[str, Any]
    file: list[Tensor]  # the tensors of the case's `input` file, if it has one


@dataclass(frozen=True)
class Job:
    host: Host
    parameters: dict[str, Any]
    options: dict[str, Any]
    settings: dict[str, Any]
    inputs: list[Spec]
    outputs: list[Spec]
    device: str  # "cpu" or "hip"
    device_index: int
    stream: int  # the address of the device's stream, or 0 on the CPU


@dataclass(frozen=True)
class VariantEntry:
    cls: Any
    workload: str
    name: str
    help: str
    devices: Sequence[str]
    options: Sequence[Parameter]
    arrays: str | None
    knobs: Mapping[str, Sequence[Any]] = field(default_factory=dict)


@dataclass(frozen=True)
class WorkloadEntry:
    cls: Any
    name: str
    help: str
    reference: str
    parameters: Sequence[Parameter]
    tolerances: Mapping[str, float]
    check_cases: Sequence[str]
    arrays: str | None


@dataclass
class Registry:
    """The classes that the decorators have registered while a plugin's file ran."""

    variants: list[VariantEntry] = field(default_factory=list)
    workloads: list[WorkloadEntry] = field(default_factory=list)


registry = Registry()


def _validated(arrays: str | None) -> str | None:
    if arrays not in (None, "numpy", "torch", "values"):
        raise ValueError(f"arrays is {arrays!r}; choose 'numpy', 'torch', 'values' or None")
    return arrays


def _help_of(cls: Any) -> str:
    return (cls.__doc__ or "").strip().split("\n")[0]


def variant(
    workload: str,
    name: str,
    *,
    arrays: str | None = None,
    devices: Sequence[str] = ("cpu",),
    options: Sequence[Parameter] = (),
    knobs: Mapping[str, Sequence[Any]] | None = None,
) -> Callable[[T], T]:
    """Registers a class as a variant, with its docstring as its help.

    The class has `__init__(job)` and `run(inputs, outputs)`, and may have `load()`, `plan()`, `prepare()`,
    `report(host)` and `close()`. The items of the two lists are Tensors, converted by the method of Tensor that
    `arrays` names, if it names one. The conversion is cached for each address, so warm calls do not pay for it.

    `knobs` gives, for each option that changes only the speed, the values that `tune` should try. The class may then
    have a static `allows(parameters, options)`, which says whether a combination is worth a trial.
    """

    def register(cls: T) -> T:
        if not hasattr(cls, "run"):
            raise TypeError(f"variant '{name}' must be a class with a method run(inputs, outputs)")
        device_list = [devices] if isinstance(devices, str) else devices
        for option, values in (knobs or {}).items():
            if option not in [each.name for each in options]:
                raise ValueError(f"variant '{name}' has the knob '{option}', which is not among its options")
            if isinstance(values, str) or not values:
                raise ValueError(f"the knob '{option}' needs a list of values to try")
        entry = VariantEntry(cls, workload, name, _help_of(cls), device_list, options, _validated(arrays), knobs or {})
        registry.variants.append(entry)
        return cls

    return register


def workload(
    name: str,
    *,
    reference: str,
    tolerances: Mapping[str, float],
    parameters: Sequence[Parameter] = (),
    check_cases: Sequence[str] = (),
    arrays: str | None = None,
) -> Callable[[T], T]:
    """Registers a class as a workload. It has `resolve(case) -> Problem` and `make_inputs(case, seed, inputs)`.

    It may have `read_inputs(case, inputs)`, which fills the inputs from `case.file`. If an input has several right
    answers, it also has `compare(case, inputs, got, want, tolerance)`, which returns a sentence that says what is wrong
    with `got`, or None. To offer hard inputs, it has `hard_inputs(case) -> list[HardInput]`, and may have
    `make_hard_input(case, kind, inputs)`.
    """

    def register(cls: T) -> T:
        entry = WorkloadEntry(
            cls, name, _help_of(cls), reference, parameters, tolerances, check_cases, _validated(arrays)
        )
        registry.workloads.append(entry)
        return cls

    return register
