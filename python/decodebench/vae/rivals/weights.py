"""Reads a decoder's weights from any file that the workload accepts, and gives them diffusers' names."""

from __future__ import annotations

import json
from pathlib import Path

import torch
from safetensors import safe_open

from decodebench.vae._weights import CHECKPOINT_PREFIXES
from decodebench.vae.rivals.families import autoencoder_kl, family_of, wan
from decodebench.vae.rivals.families.common import Config, Weights


def locate_tensors(path: Path) -> dict[str, Path]:
    """Maps each tensor's name to the file that holds it. `path` is a safetensors file, or an index of shards."""
    if path.suffix == ".json":
        return {name: path.parent / shard for name, shard in json.loads(path.read_bytes())["weight_map"].items()}
    with safe_open(str(path), "pt") as file:
        return dict.fromkeys(file.keys(), path)


def read_tensor(path: Path, name: str) -> torch.Tensor:
    # The file is mapped anew for each tensor, or all of its pages would count towards the variant's peak memory.
    with safe_open(str(path), "pt") as file:
        # The copy has PyTorch's own alignment, and does not depend on the mapping.
        return file.get_tensor(name).to(torch.float32, copy=True)


def read_config(path: Path, shards: set[Path]) -> Config:
    """Reads the config.json of a diffusers folder, or else the config in the file's metadata, if it has one."""
    config_file = path.with_name("config.json")
    if path.name.startswith("diffusion_pytorch_model") and config_file.exists():
        return json.loads(config_file.read_bytes())
    metadata: dict[str, str] = {}
    for shard in sorted(shards):
        with safe_open(str(shard), "pt") as file:
            metadata.update(file.metadata() or {})
    try:
        config = json.loads(metadata.get("config", "{}"))
        return dict(config["vae"] if "vae" in config or not config["_class_name"].startswith("Autoencoder") else config)
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def decoder_names(stored_names: list[str]) -> dict[str, str]:
    """Maps the stored names of the decoder's tensors to diffusers' names. It is empty if no family fits."""
    if renamed := autoencoder_kl.bare_decoder_names(stored_names):
        return renamed
    for prefix in ("", *CHECKPOINT_PREFIXES):
        names = [name.removeprefix(prefix) for name in stored_names if name.startswith(prefix)]
        if renamed := family_of(names).diffusers_names(names):
            return {prefix + old: new for old, new in renamed.items()}
    return {}


def read_weights(path: str, as_stored: bool = False) -> tuple[Weights, Config]:
    """Returns the decoder's weights in fp32, and the model's config.

    With `as_stored`, it returns every tensor of the file under its stored name, whatever the family.
    """
    files = locate_tensors(Path(path))
    config = read_config(Path(path), set(files.values()))
    if as_stored:
        return {name: read_tensor(file, name) for name, file in files.items()}, config
    weights = {new: read_tensor(files[old], old) for old, new in decoder_names(list(files)).items()}
    if not weights:
        raise ValueError(f"{path} holds no decoder of a known family")
    if family_of(weights) is autoencoder_kl:
        weights = autoencoder_kl.as_diffusers_loads(weights, config)
    if family_of(weights) is wan:
        weights = wan.as_diffusers_loads(weights)
    return weights, config
