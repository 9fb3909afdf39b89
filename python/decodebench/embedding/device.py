"""An open device. Everything here runs on the plugin thread."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import re
from collections.abc import Iterator
from typing import Any

from decodebench import _abi
from decodebench.embedding.host import host, offered
from decodebench.plugin import Unsupported


class Device:
    def __init__(self, kind: str, index: int) -> None:
        self.kind = kind
        self.label = f"{kind}:{index}" if index else kind
        self._raw = offered(kind, "device", kind)
        self._handle, self.stream = ctypes.c_void_p(), ctypes.c_void_p()
        self._process = os.getpid()
        notes = host().call(self._raw.open, self._raw.self, index, self._handle, self.stream)
        self.identity, self.counters = notes.identity, notes.counters
        self.place = self._raw.device_type, index

    def require_usable(self) -> None:
        if self.kind != "cpu" and self._process != os.getpid():
            raise RuntimeError(f"{self.label} was opened before a fork; start processes with the 'spawn' method")

    def synchronize(self) -> None:
        host().call(self._raw.synchronize, self._handle)

    @contextlib.contextmanager
    def mirror(self, array: Any, *, is_output: bool) -> Iterator[int]:
        """The address at which a variant finds the array."""
        if not self._raw.allocate:
            yield array.ctypes.data
            return
        data = ctypes.c_void_p()
        host().call(self._raw.allocate, self._handle, array.nbytes, data)
        try:
            if not is_output:
                host().call(self._raw.copy, self._handle, _abi.COPY_TO_DEVICE, data, array.ctypes.data, array.nbytes)
            try:
                yield data.value or 0
            finally:
                self.synchronize()
            if is_output:
                host().call(self._raw.copy, self._handle, _abi.COPY_TO_HOST, array.ctypes.data, data, array.nbytes)
        finally:
            self._raw.release(self._handle, data)


# A device stays open for as long as the process lives.
_opened = functools.cache(Device)


def open_device(label: str) -> Device:
    """For "auto", it takes the first real GPU, and otherwise the CPU."""
    if label == "auto":
        for kind in ("hip", "vulkan"):
            with contextlib.suppress(Unsupported):
                if _abi.IDENTITY_SOFTWARE.decode() not in _opened(kind, 0).identity:
                    return _opened(kind, 0)
        return _opened("cpu", 0)
    parts = re.fullmatch(r"(cpu|hip|vulkan)(?::(\d{1,4}))?", label)
    if parts is None:
        raise ValueError(f"'{label}' is no device; choose auto, cpu, vulkan or hip, as in 'vulkan:1' for a second GPU")
    try:
        return _opened(parts[1], int(parts[2] or 0))
    except Unsupported as error:
        raise Unsupported(f"device '{label}' is unavailable: {error}") from None
