"""Takes a user's latent to a plan and brings its picture back, through the host's memory or within a GPU's."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy

from decodebench import _abi
from decodebench._arrays import dtype_name, is_torch
from decodebench.embedding.device import Device
from decodebench.vae._plans import Instance


def zeros_like(latent: Any) -> Any:
    """Checks the latent's type, and returns an array of its shape in the CPU's memory, which is all that a plan needs."""
    if not is_torch(latent) and not isinstance(latent, numpy.ndarray):
        raise TypeError(f"the latent is a {type(latent).__name__}; give a NumPy array or a PyTorch tensor")
    if "float" not in dtype_name(latent):
        raise TypeError(f"the latent holds {dtype_name(latent)}; it must be floating-point")
    if is_torch(latent) and (latent.is_meta or latent.is_nested or latent.layout != sys.modules["torch"].strided):
        raise ValueError("the latent is a meta, nested or sparse tensor; give a dense one that has values")
    return numpy.zeros(tuple(latent.shape), "float32")


def not_finite_error(position: Any) -> ValueError:
    return ValueError(f"the latent has a NaN or an infinity, first at {position.tolist()}")


class HostLatent:
    """A dense fp32 copy in the CPU's memory, so the caller may change the original during the decode."""

    def __init__(self, latent: Any) -> None:
        self._original = latent
        self.host_array = zeros_like(latent)
        with numpy.errstate(over="ignore"):
            self.host_array[...] = latent.detach().cpu().float().numpy(force=True) if is_torch(latent) else latent
        if not numpy.isfinite(self.host_array).all():
            raise not_finite_error(numpy.argwhere(~numpy.isfinite(self.host_array))[0])

    def decode_with(self, plan: Instance) -> Any:
        """Runs on the plugin thread."""
        return plan.run(self.host_array)

    def result(self, picture: Any) -> Any:
        """Converts the picture to the latent's library, dtype and device."""
        if is_torch(self._original):
            return sys.modules["torch"].from_numpy(picture).to(self._original.device, self._original.dtype)
        return picture.astype(self._original.dtype, copy=False)


class GpuLatent:
    """A dense fp32 copy of a PyTorch tensor on the decoder's own GPU. No value of it or its picture leaves the GPU."""

    def __init__(self, latent: Any) -> None:
        torch = sys.modules["torch"]
        self.host_array = zeros_like(latent)
        self._dtype = latent.dtype
        self._callers_stream = torch.cuda.current_stream(latent.device)
        self._values = latent.detach().to(torch.float32, copy=True, memory_format=torch.contiguous_format)
        if not self._values.isfinite().all():
            raise not_finite_error((~self._values.isfinite()).nonzero()[0])

    def decode_with(self, plan: Instance) -> Any:
        """Runs on the plugin thread. Our stream waits for the caller's, and the caller's then waits for ours."""
        torch = sys.modules["torch"]
        gpu, theirs = self._values.device, self._callers_stream
        ours = torch.cuda.ExternalStream(plan.device.stream.value, gpu)
        with torch.cuda.device(gpu), torch.cuda.stream(theirs):
            try:
                latent, picture = self._converted(plan), self._values.new_empty(plan.case.output_shape)
            except torch.cuda.OutOfMemoryError as error:
                raise MemoryError(str(error)) from None
            ours.wait_stream(theirs)
            try:
                plan.run_at(latent.data_ptr(), picture.data_ptr())
            finally:
                # This follows a cancelled decode too, since PyTorch will give both tensors' memory to later work.
                theirs.wait_stream(ours)
        return picture

    def _converted(self, plan: Instance) -> Any:
        """Does on the GPU what the workload does to a latent on the host."""
        torch = sys.modules["torch"]
        values, shape = self._values, plan.case.latent_shape
        if values.shape[-1] != shape[-1]:  # FLUX.2's sampler packs each 2x2 block into four channels.
            values = torch.pixel_shuffle(values.view(shape[0], -1, *values.shape[-2:]), 2)
        values = values.view(shape)
        if (scaling := plan.case.scaling) is None:
            return values
        gain, offset = (torch.from_numpy(each).to(values.device) for each in scaling)
        return torch.addcmul(offset, values, gain)

    def result(self, picture: Any) -> Any:
        return picture.to(self._dtype)


def dlpack_device_of(tensor: Any) -> tuple[int, int] | None:
    """Returns DLPack's name for the GPU that holds a PyTorch tensor, or None if it is on no GPU."""
    if not tensor.is_cuda:
        return None
    return _abi.DEVICE_ROCM if sys.modules["torch"].version.hip else _abi.DEVICE_CUDA, tensor.device.index


def prepare_latent(latent: Any, device: Device) -> HostLatent | GpuLatent:
    # The `hip` device shares PyTorch's runtime or driver, so the two number their GPUs alike.
    is_there = device.kind == "hip" and is_torch(latent) and dlpack_device_of(latent) == device.dlpack_device
    return GpuLatent(latent) if is_there else HostLatent(latent)


def is_finite(picture: Any) -> bool:
    return math.isfinite(picture.min() + picture.max())
