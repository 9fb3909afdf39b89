"""Wraps the host's tensors, so that any array library can use them without a copy."""

from __future__ import annotations

import ctypes
import math
from dataclasses import dataclass
from typing import Any

from decodebench import _abi

# Each type's code and bits in DLPack, and its format character in the struct module.
DTYPES = {
    **{f"float{bits}": (_abi.DTYPE_FLOAT, bits, letter) for bits, letter in zip((16, 32, 64), "efd")},
    "bfloat16": (_abi.DTYPE_BFLOAT, 16, "H"),
    **{f"int{bits}": (_abi.DTYPE_INT, bits, letter) for bits, letter in zip((8, 16, 32, 64), "bhiq")},
    **{f"uint{bits}": (_abi.DTYPE_UINT, bits, letter) for bits, letter in zip((8, 16, 32, 64), "BHIQ")},
}

_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)


@dataclass(frozen=True)
class Spec:
    """A tensor's name, shape and type, without its values."""

    name: str
    shape: tuple[int, ...]
    dtype: str


class Tensor:
    """A dense, row-major tensor in the memory of the variant's device. It may be used only during the call."""

    def __init__(self, spec: Spec, raw: Any) -> None:
        self.name, self.shape, self.dtype = spec.name, spec.shape, spec.dtype
        self._raw = _abi.Tensor.from_buffer_copy(raw)
        self._raw.shape = (ctypes.c_int64 * raw.ndim)(*spec.shape)
        self._raw.strides = (ctypes.c_int64 * raw.ndim)(*raw.strides[: raw.ndim])
        # The wrappers have no deleter, so each can serve any number of consumers.
        self._managed = _abi.DLManagedTensor(dl_tensor=self._raw)
        self._versioned = _abi.DLManagedTensorVersioned(_abi.DLPackVersion(1, 0), dl_tensor=self._raw)

    @property
    def address(self) -> int:
        return self._raw.data or 0

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._raw.device_type, self._raw.device_id

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        """Exports the tensor without a copy. `stream` is ignored, since the device is idle when a call begins."""
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("a decodebench tensor is only ever lent where it lies")
        if max_version is not None and max_version[0] >= 1:
            return _new_capsule(ctypes.addressof(self._versioned), b"dltensor_versioned", None)
        return _new_capsule(ctypes.addressof(self._managed), b"dltensor", None)

    def memory(self) -> memoryview:
        """Returns a view of the tensor's bytes."""
        if self._raw.device_type != _abi.DEVICE_CPU:
            raise BufferError(f"'{self.name}' is not in the CPU's memory; use torch() or DLPack")
        size = math.prod(self.shape) * self._raw.dtype.bits // 8
        return memoryview((ctypes.c_char * size).from_address(self.address)).cast("B")

    def values(self) -> Any:
        """Returns a flat, typed view of the values, which needs no package."""
        letter: Any = DTYPES[self.dtype][2]
        return self.memory().cast(letter)

    def numpy(self) -> Any:
        import numpy

        memory = self.memory()
        array = numpy.from_dlpack(self) if hasattr(numpy, "from_dlpack") else None
        if array is not None and array.flags.writeable:
            return array
        # Older versions of NumPy make every array from DLPack read-only.
        return numpy.frombuffer(memory, self.dtype).reshape(self.shape)

    def torch(self) -> Any:
        import torch

        return torch.from_dlpack(self)


def specs_of(raw: Any) -> list[Spec]:
    names = {(code, bits): name for name, (code, bits, _letter) in DTYPES.items()}
    return [
        Spec(name.decode(errors="replace"), tuple(item.shape[: item.ndim]), names[item.dtype.code, item.dtype.bits])
        for name, item in zip(raw.names[: raw.count], raw.items[: raw.count])
    ]


def raw_tensors(arrays: dict[str, Any]) -> Any:
    """Describes dense NumPy arrays to the host, by name. The arrays must outlive the result."""
    items = [
        _abi.Tensor(
            data=array.ctypes.data,
            device_type=_abi.DEVICE_CPU,
            ndim=array.ndim,
            dtype=_abi.Dtype(*DTYPES[array.dtype.name][:2], 1),
            shape=_abi.array_of(ctypes.c_int64, array.shape),
        )
        for array in arrays.values()
    ]
    names = _abi.array_of(ctypes.c_char_p, [name.encode() for name in arrays])
    return _abi.Tensors(_abi.array_of(_abi.Tensor, items), names, len(items))


# Tensors are never freed, because a consumer reads the DLPack wrapper again when it releases its array.
# The host reuses its addresses, so this stays small.
_tensors: dict[tuple[int, Spec], Tensor] = {}


def tensors_of(raw: Any) -> list[Tensor]:
    keys = [(raw.items[i].data, spec) for i, spec in enumerate(specs_of(raw))]
    for i, key in enumerate(keys):
        if key not in _tensors:
            _tensors[key] = Tensor(key[1], raw.items[i])
    return [_tensors[key] for key in keys]
