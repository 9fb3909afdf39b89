"""Loads the bundled plugins, and implements the host's side of the ABI. Everything here runs on the plugin thread."""

from __future__ import annotations

import ctypes
import functools
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from decodebench import _abi, _locations
from decodebench.embedding.thread import plugin_thread
from decodebench.plugin import Invalid, Unsupported, encode, raw_value, value_of


@dataclass
class Notes:
    """The notes, declarations and failure that a plugin gave during one call."""

    parameters: dict[str, Any] = field(default_factory=dict)
    identity: dict[str, Any] = field(default_factory=dict)
    counters: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    shapes: list[tuple[int, ...]] = field(default_factory=list)  # the declared tensors' shapes, in order
    subject: str = ""
    message: str = ""


class Host:
    def __init__(self) -> None:
        self._notes = Notes()
        self._progress = _abi.Progress(_abi.Advance(lambda _host, done: plugin_thread.advance(done)))
        self._raw = _abi.Host(
            extension=_abi.Extension(self._extension),
            fail=_abi.Fail(self._fail),
            note=_abi.Note(self._note),
            declare=_abi.Declare(self._declare),
            cache_folder=os.fsencode(_locations.cache_folder()),
        )

    def call(self, function: Any, *arguments: Any) -> Notes:
        """Calls a plugin's function, if it is not NULL, and raises its failure. ctypes releases the GIL meanwhile."""
        notes = self._notes = Notes()
        status = function(ctypes.addressof(self._raw), *arguments) if function else _abi.OK
        if status == _abi.OK:
            return notes
        if status == _abi.INVALID:
            raise Invalid(notes.subject, notes.message)
        raise {_abi.UNSUPPORTED: Unsupported, _abi.OUT_OF_MEMORY: MemoryError}.get(status, RuntimeError)(notes.message)

    def _extension(self, _host: int, name: bytes) -> int | None:
        """Offers the progress extension, and passes any other id to the plugin whose name it starts with."""
        if name == _abi.PROGRESS:
            return ctypes.addressof(self._progress)
        try:
            plugin = load_plugin(name.decode().split(".")[0])
        except Unsupported:
            return None
        return plugin.extension(plugin.self, name) if plugin.extension else None

    def _fail(self, _host: int, status: int, subject: bytes | None, message: bytes | None) -> int:
        self._notes.subject, self._notes.message = (os.fsdecode(text or b"") for text in (subject, message))
        return status

    def _note(self, _host: int, kind: int, name: bytes | None, value: Any) -> None:
        notes = self._notes
        by_kind = {
            _abi.NOTE_PARAMETER: notes.parameters,
            _abi.NOTE_IDENTITY: notes.identity,
            _abi.NOTE_COUNTER: notes.counters,
        }
        if kind == _abi.NOTE_REMARK:
            notes.remarks.append(value_of(value[0]))
        elif kind in by_kind:
            by_kind[kind][os.fsdecode(name or b"")] = value_of(value[0])

    def _declare(self, _host: int, _role: int, _name: bytes, tensor: Any) -> None:
        self._notes.shapes.append(tuple(tensor[0].shape[: tensor[0].ndim]))


@functools.cache
def host() -> Host:
    return Host()


def load_plugin(library: str) -> Any:
    file = _locations.plugin_file(library)
    if file is None:
        raise Unsupported(f"this copy of decodebench was built without the plugin '{library}'")
    try:
        return _abi.Plugin.in_dll(ctypes.CDLL(str(file)), "decodebench_plugin")
    except OSError as error:
        raise Unsupported(f"the plugin '{library}' does not load: {error}") from error


def find_descriptor(library: str, kind: str, name: str) -> Any:
    """Returns the descriptor of a "device", "workload" or "variant" in a bundled plugin."""
    plugin = load_plugin(library)
    items = getattr(plugin, f"{kind}s")[: getattr(plugin, f"{kind}_count")]
    for item in items:
        if item.name.decode() == name:
            return item
    raise Unsupported(f"the plugin '{library}' offers no {kind} '{name}'")


def default_of(parameter: Any) -> Any:
    text = parameter.default_text.decode()
    if text in (parameter.words or b"").decode().split("|") or parameter.type == _abi.TYPE_TEXT:
        return text
    if parameter.type == _abi.TYPE_BOOL:
        return text == "true"
    return int(text) if parameter.type == _abi.TYPE_INTEGER else float(text)


def raw_arguments(table: Sequence[Any], given: Mapping[str, Any], filled: Mapping[str, Any] | None = None) -> Any:
    """Merges the table's defaults, the caller's values and those that the workload filled in. The last has priority."""
    values = {each.name.decode(): default_of(each) for each in table if each.default_text}
    values.update({**given, **(filled or {})})
    items = [_abi.Argument(encode(name), raw_value(value), name in given) for name, value in values.items()]
    return _abi.Arguments(_abi.array_of(_abi.Argument, items), len(items))


def raw_tensor(
    name: str, shape: Sequence[int], address: int = 0, dlpack_device: tuple[int, int] = (_abi.DEVICE_CPU, 0)
) -> Any:
    """Returns a dcb_tensors that holds one dense fp32 tensor."""
    lengths = _abi.array_of(ctypes.c_int64, shape)
    strides = _abi.array_of(ctypes.c_int64, [math.prod(shape[axis + 1 :]) for axis in range(len(shape))])
    tensor = _abi.Tensor(address, *dlpack_device, len(shape), _abi.Dtype(_abi.DTYPE_FLOAT, 32, 1), lengths, strides)
    return _abi.Tensors(ctypes.pointer(tensor), _abi.array_of(ctypes.c_char_p, [encode(name)]), 1)
