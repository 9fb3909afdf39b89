"""Turns the user's weights, be they a path, a hub name or a state dict, into a path that the plugins can read."""

from __future__ import annotations

import ctypes
import errno
import importlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy

from decodebench._arrays import is_torch

# A checkpoint of a whole pipeline holds its VAE under one of these.
CHECKPOINT_PREFIXES = ("first_stage_model.", "vae.")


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


class MemoryFile:
    """Holds a state dict as a safetensors file in memory, which the plugins open through `path`."""

    def __init__(self, state: Mapping[str, Any], config: Mapping[str, Any] | None) -> None:
        tensors = decoder_tensors(state)
        for name, value in tensors.items():
            if not is_torch(value) and not isinstance(value, numpy.ndarray):
                raise TypeError(f"the state dict's '{name}' is a {type(value).__name__}, and not a tensor")
            if is_torch(value) and value.is_meta:
                raise ValueError(f"the state dict's '{name}' is on the meta device, so it has no values")
        if any(map(is_torch, tensors.values())):
            torch, saver = importlib.import_module("torch"), importlib.import_module("safetensors.torch")
            dense = torch.contiguous_format
            tensors = {
                name: torch.as_tensor(value).detach().to("cpu", copy=True, memory_format=dense)
                for name, value in tensors.items()
            }
        else:
            saver = importlib.import_module("safetensors.numpy")
            tensors = {name: numpy.ascontiguousarray(value) for name, value in tensors.items()}
        metadata = {"config": json.dumps({"vae": dict(config or {})}, default=str)}
        self._file = _file_in_memory()
        self._file.write(saver.save(tensors, metadata))
        self._file.flush()
        self.path = f"/proc/self/fd/{self._file.fileno()}"

    def close(self) -> None:
        self._file.close()


def download(repository: str) -> str:
    """Downloads the VAE's config and weights from a pipeline's or a VAE's repository. Returns the weights' path."""
    hub = importlib.import_module("huggingface_hub")
    not_found = importlib.import_module("huggingface_hub.errors").EntryNotFoundError
    for folder in ("vae", None):
        for suffix in ("safetensors", "fp16.safetensors"):
            try:
                hub.hf_hub_download(repository, "config.json", subfolder=folder)
                return str(hub.hf_hub_download(repository, f"diffusion_pytorch_model.{suffix}", subfolder=folder))
            except not_found:
                continue
    raise FileNotFoundError(f"'{repository}' is no file here, and the hub gave no VAE in diffusers' form by that name")


def resolve_path(weights: str | os.PathLike[str]) -> str:
    path = Path(weights).expanduser()
    if path.exists():
        return str(path.absolute())
    looks_like_a_file = path.suffix in (".safetensors", ".sft", ".json", ".ckpt", ".pt", ".pth", ".bin")
    if isinstance(weights, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", weights) and not looks_like_a_file:
        return download(weights)
    raise FileNotFoundError(errno.ENOENT, "There is no such file or folder of weights", str(weights))
