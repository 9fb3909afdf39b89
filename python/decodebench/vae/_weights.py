"""Turns the user's weights, be they a path, a hub name or a state dict, into a path that the plugins can read."""

from __future__ import annotations

import ctypes
import errno
import importlib
import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy

from decodebench._arrays import dtype_name, is_torch

# A checkpoint of a whole pipeline holds its VAE under one of these.
CHECKPOINT_PREFIXES = ("first_stage_model.", "vae.")
SAFETENSORS_DTYPES = {
    **{f"{kind}{bits}": f"{kind[0].upper()}{bits}" for kind in ("float", "int", "uint") for bits in (8, 16, 32, 64)},
    "bfloat16": "BF16",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "bool": "BOOL",
}
# A memory file always holds the values of tensors up to this size. They include scales that must not be zero.
MAX_SMALL_BYTES = 4096


def decoder_tensors(state: Mapping[str, Any]) -> dict[str, Any]:
    """Drops the tensors that are plainly not the decoder's, because they would only take memory."""
    names = [name for name in state if name.startswith(CHECKPOINT_PREFIXES)] or list(state)
    return {name: state[name] for name in names if not re.search(r"(^|[._])encoder\.", name)}


def _file_in_memory() -> BinaryIO:
    # Pythons from conda and uv have no os.memfd_create, so this calls the C library's.
    close_on_exec = 1
    descriptor = ctypes.CDLL(None, use_errno=True).memfd_create(b"weights", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return os.fdopen(descriptor, "wb")


def _bytes_of(value: Any) -> Any:
    if is_torch(value):
        return numpy.from_dlpack(value.detach().cpu().contiguous().view(-1).view(sys.modules["torch"].uint8))
    return numpy.ascontiguousarray(value, value.dtype.newbyteorder("<")).reshape(-1).view("uint8")


class LentWeights(dict[str, Any]):
    """A state dict of PyTorch's that a Decoder reads where it lies, in place of taking a copy.

    Whenever that Decoder is at work, its owner must hold a LentWeights with the same `addresses` and values.
    """

    def __init__(self, state: Mapping[str, Any]) -> None:
        # A detached tensor keeps its memory even if its parameter is given other data.
        super().__init__({name: tensor.detach() for name, tensor in state.items()})
        large = {name: tensor for name, tensor in self.items() if tensor.nbytes > MAX_SMALL_BYTES}
        self.addresses: dict[str, int] = {
            name: tensor.data_ptr() for name, tensor in large.items() if tensor.is_cpu and tensor.is_contiguous()
        }
        self.is_partly_copied = len(self.addresses) < len(large)


class MemoryFile:
    """Holds a state dict as a safetensors file in memory, which the plugins open through `path`.

    In a `hollow` file the large tensors are holes, which read as zeros and take no memory. The safetensors library can
    write no such file, and would hold two more copies of all the weights while it wrote a full one. Lent tensors are
    holes too, and the header gives their addresses.
    """

    def __init__(self, state: Mapping[str, Any], config: Mapping[str, Any] | None, *, hollow: bool = False) -> None:
        tensors = decoder_tensors(state)
        header: dict[str, Any] = {"__metadata__": {"config": json.dumps({"vae": dict(config or {})}, default=str)}}
        addresses = state.addresses if isinstance(state, LentWeights) else {}
        size = 0
        for name, value in tensors.items():
            if not is_torch(value) and not isinstance(value, numpy.ndarray):
                raise TypeError(f"the state dict's '{name}' is a {type(value).__name__}, and not a tensor")
            if is_torch(value) and value.is_meta:
                raise ValueError(f"the state dict's '{name}' is on the meta device, so it has no values")
            if dtype_name(value) not in SAFETENSORS_DTYPES:
                raise TypeError(f"the state dict's '{name}' holds {dtype_name(value)}, which is not supported")
            start, size = size, size + value.nbytes
            dtype = SAFETENSORS_DTYPES[dtype_name(value)]
            header[name] = {"dtype": dtype, "shape": list(value.shape), "data_offsets": [start, size]}
            if name in addresses:
                header[name]["address"] = addresses[name]
        text = json.dumps(header).encode()
        self._file = _file_in_memory()
        self._file.write(len(text).to_bytes(8, "little") + text)
        for name, value in tensors.items():
            if value.nbytes == 0 or name in addresses or (hollow and value.nbytes > MAX_SMALL_BYTES):
                self._file.seek(value.nbytes, os.SEEK_CUR)
            else:
                self._file.write(_bytes_of(value))
        self._file.truncate()
        self._file.flush()
        self.path = f"/proc/self/fd/{self._file.fileno()}"

    def close(self) -> None:
        self._file.close()


def download(repository: str, revision: str | None) -> str:
    """Downloads the VAE's config and weights from a pipeline's or a VAE's repository. Returns the weights' path."""
    hub, errors = map(importlib.import_module, ("huggingface_hub", "huggingface_hub.errors"))
    cause = "the hub has no VAE in diffusers' form by that name"
    for folder in ("vae", None):
        for suffix in ("safetensors", "fp16.safetensors"):
            place = {"subfolder": folder, "revision": revision}
            try:
                hub.hf_hub_download(repository, "config.json", **place)
                return str(hub.hf_hub_download(repository, f"diffusion_pytorch_model.{suffix}", **place))
            except errors.LocalEntryNotFoundError:
                why = "HF_HUB_OFFLINE is set" if hub.constants.HF_HUB_OFFLINE else "the hub cannot be reached"
                cause = f"{why}, and its cache does not hold {f'the revision {revision} of ' if revision else ''}it"
            except errors.EntryNotFoundError:
                continue
    raise FileNotFoundError(f"'{repository}' is no file here; {cause}")


def resolve_path(weights: str | os.PathLike[str], revision: str | None = None) -> str:
    path = Path(weights).expanduser()
    if path.exists():
        if revision is not None:
            raise ValueError(f"revision is for a name on the hub, but '{weights}' is a file or a folder here")
        return str(path.absolute())
    looks_like_a_file = path.suffix in (".safetensors", ".sft", ".json", ".ckpt", ".pt", ".pth", ".bin")
    if isinstance(weights, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", weights) and not looks_like_a_file:
        return download(weights, revision)
    raise FileNotFoundError(errno.ENOENT, "There is no such file or folder of weights", str(weights))
