"""Opens a device through its plugin, and moves arrays to and from it. Everything here runs on the plugin thread."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import re
from collections.abc import Iterator
from typing import Any

from decodebench import _abi, _gpu_runtime
from decodebench.embedding.host import find_descriptor, host
from decodebench.plugin import Unsupported

MAX_GPUS = 16


class Device:
    def __init__(self, kind: str, index: int) -> None:
        self.kind = kind
        self.label = f"{kind}:{index}" if index else kind
        if kind == "hip":
            _gpu_runtime.share_runtime(and_vendor=True)
        self._raw = find_descriptor(kind, "device", kind)
        self._handle, self.stream = ctypes.c_void_p(), ctypes.c_void_p()
        self._pid = os.getpid()
        notes = host().call(self._raw.open, self._raw.self, index, self._handle, self.stream)
        self.identity, self.counters = notes.identity, notes.counters
        if reason := self.identity.get("no_kernels"):
            self._raw.close(self._handle)
            raise Unsupported(reason)
        self.dlpack_device = self._raw.device_type, index

    def require_usable(self) -> None:
        if self.kind != "cpu" and self._pid != os.getpid():
            raise RuntimeError(f"{self.label} was opened before a fork; start processes with the 'spawn' method")

    def synchronize(self) -> None:
        host().call(self._raw.synchronize, self._handle)

    @contextlib.contextmanager
    def on_device(self, array: Any, *, is_output: bool) -> Iterator[int]:
        """Yields the array's address on the device. An input is copied there first, and an output back afterwards."""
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
_open_cached = functools.cache(Device)


def parse_label(label: str) -> tuple[str, int]:
    parts = re.fullmatch(r"(cpu|hip|vulkan)(?::(\d{1,4}))?", label)
    if parts is None:
        raise ValueError(f"'{label}' is no device; choose auto, cpu, vulkan or hip, as in 'vulkan:1' for a second GPU")
    return parts[1], int(parts[2] or 0)


@functools.cache
def device_at(address: str, kinds: tuple[str, ...], likely_index: int) -> Device:
    """Opens the GPU at a PCI address, such as "0000:03:00", through the first of these kinds of device that has it."""
    for kind in kinds:
        # Opening a card takes some of its memory, so the likeliest one is tried first.
        for index in sorted(range(MAX_GPUS), key=lambda index: index != likely_index):
            with contextlib.suppress(Unsupported):
                device = _open_cached(kind, index)
                if str(device.identity.get("address")).lower().startswith(f"{address}."):
                    return device
    raise Unsupported(f"we find no GPU at the PCI address {address}; 'decodebench plugins' lists those that we find")


def open_device(label: str) -> Device:
    """Opens a device such as "vulkan:1". "auto" takes the first GPU that is not emulated, and otherwise the CPU."""
    if label == "auto":
        for kind in ("hip", "vulkan"):
            with contextlib.suppress(Unsupported):
                if _abi.IDENTITY_SOFTWARE.decode() not in _open_cached(kind, 0).identity:
                    return _open_cached(kind, 0)
        return _open_cached("cpu", 0)
    try:
        return _open_cached(*parse_label(label))
    except Unsupported as error:
        raise Unsupported(f"device '{label}' is unavailable: {error}") from None
