"""Describes how arrays lie in memory, so that another process can lay its own out in the same way."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy

from decodebench._arrays import dtype_name, is_torch

ALIGNMENT = 64
# This fills the gaps in a strided array. It reads as a large number in every type, and so spoils an answer.
GAP_BYTE = 0x77


def is_plain_array(value: object) -> bool:
    """Says whether the value is an array or tensor that a Layout and its values describe in full."""
    if type(value) in (numpy.ndarray, numpy.memmap):
        array: Any = value
        return array.size > 0 and array.itemsize > 0 and not array.dtype.hasobject
    if not is_torch(value):
        return False
    torch = sys.modules["torch"]
    tensor: Any = value
    return (
        type(tensor) in (torch.Tensor, torch.nn.Parameter)
        and tensor.device.type == "cpu"
        and tensor.layout == torch.strided
        and tensor.numel() > 0
        and not (tensor.is_quantized or tensor.is_nested or tensor.is_conj() or tensor.is_neg())
    )


def dense_bytes(array: Any) -> Any:
    """Returns the values as a flat array of bytes, in row-major order and this machine's byte order."""
    if is_torch(array):
        torch = sys.modules["torch"]
        flat = torch.empty(array.numel(), dtype=array.dtype, device="cpu")
        flat.view(array.shape).copy_(array.detach())
        return flat.view(torch.uint8).numpy()
    return numpy.ascontiguousarray(array, array.dtype.newbyteorder("=")).reshape(-1).view("uint8")


def new_block(size: int, for_torch: bool) -> Any:
    """Allocates aligned bytes. A block that holds a tensor must come from PyTorch, which aligns it by itself."""
    if for_torch:
        torch = importlib.import_module("torch")
        return torch.empty(size, dtype=torch.uint8, device="cpu")
    padded = numpy.zeros(size + ALIGNMENT, "uint8")
    return padded[-padded.ctypes.data % ALIGNMENT :][:size]


@dataclass
class Layout:
    """The place of one array in a block of memory. The offset and the strides are in bytes."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    numpy_dtype: Any  # for a PyTorch tensor, any NumPy dtype of the same size
    block: int = 0
    offset: int = 0
    is_writeable: bool = True
    # The remaining fields apply only to a PyTorch tensor.
    torch_dtype: str = ""
    requires_grad: bool = False
    is_parameter: bool = False
    is_inference: bool = False

    def with_axes(self, shape: tuple[int, ...], steps: Sequence[int], offset: int = 0) -> tuple[Layout, Any]:
        """Returns a layout like this one, with strides and an offset given in elements, and a new block for it."""
        size = self.numpy_dtype.itemsize
        layout = replace(self, shape=shape, strides=tuple(size * step for step in steps), offset=size * offset)
        extent = offset + 1 + sum(step * (length - 1) for step, length in zip(steps, shape))
        block = new_block(size * extent, for_torch=bool(self.torch_dtype))
        block[:] = GAP_BYTE
        return layout, block

    def fill(self, block: Any, values: Any) -> Any:
        """Writes the dense values into the block, and returns a new array or tensor that lies there."""
        memory = block.numpy() if is_torch(block) else block
        array: Any = numpy.ndarray(self.shape, self.numpy_dtype, memory, self.offset, self.strides)
        array[...] = numpy.frombuffer(values, self.numpy_dtype.newbyteorder("=")).reshape(self.shape)
        if not self.torch_dtype:
            array.flags.writeable = self.is_writeable
            return array
        torch, size = sys.modules["torch"], self.numpy_dtype.itemsize
        with torch.inference_mode(self.is_inference):
            tensor = torch.empty(0, dtype=getattr(torch, self.torch_dtype), device="cpu")
            tensor.set_(
                block.untyped_storage(), self.offset // size, self.shape, [stride // size for stride in self.strides]
            )
            if self.is_parameter:
                return torch.nn.Parameter(tensor, self.requires_grad)
            return tensor.requires_grad_(self.requires_grad)


def _layout_and_address(array: Any) -> tuple[Layout, int]:
    if not is_torch(array):
        return Layout(array.shape, array.strides, array.dtype, is_writeable=array.flags.writeable), array.ctypes.data
    size = array.element_size()
    layout = Layout(
        tuple(array.shape),
        tuple(size * stride for stride in array.stride()),
        numpy.dtype(f"u{size}" if size <= 8 else f"V{size}"),
        torch_dtype=dtype_name(array),
        requires_grad=array.requires_grad,
        is_parameter=isinstance(array, sys.modules["torch"].nn.Parameter),
        is_inference=array.is_inference(),
    )
    return layout, array.data_ptr() // size * size


class MemoryLayout:
    """The layouts of some arrays. Those whose memory overlaps share a block, and so stay views of each other."""

    def __init__(self, arrays: list[Any]) -> None:
        self.layouts: list[Layout] = []
        self.block_sizes: list[int] = []
        spans = []
        for array in arrays:
            layout, address = _layout_and_address(array)
            extents = [stride * (length - 1) for stride, length in zip(layout.strides, layout.shape)]
            low = address + sum(extent for extent in extents if extent < 0)
            high = address + sum(extent for extent in extents if extent > 0) + layout.numpy_dtype.itemsize
            self.layouts.append(layout)
            spans.append((low, high, address, layout))
        start = end = 0
        for low, high, address, layout in sorted(spans, key=lambda span: span[0]):
            if low >= end:
                start = low - low % ALIGNMENT
                self.block_sizes.append(0)
            end = max(end, high)
            self.block_sizes[-1] = end - start
            layout.block, layout.offset = len(self.block_sizes) - 1, address - start

    def allocate(self) -> list[Any]:
        for_torch = {layout.block for layout in self.layouts if layout.torch_dtype}
        return [new_block(size, index in for_torch) for index, size in enumerate(self.block_sizes)]
