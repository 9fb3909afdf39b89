"""Loads VAEs and calls nodes in the user's ComfyUI folder, without its server."""

from __future__ import annotations

import asyncio
import functools
import importlib
import inspect
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from decodebench.plugin import Invalid, Unsupported
from decodebench.vae._weights import CHECKPOINT_PREFIXES

BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def awaited(result: Any) -> Any:
    return asyncio.run(result) if inspect.iscoroutine(result) else result


class Checkout:
    def __init__(self, folder: Path, on_cpu: bool) -> None:
        if not (folder / "nodes.py").is_file() or not (folder / "comfy").is_dir():
            raise Invalid("folder", f"{folder} is not ComfyUI's folder, which holds nodes.py and comfy")
        self.folder = folder
        sys.path.insert(0, str(folder))
        # This flag must be set before any other module of ComfyUI is imported and reads it.
        importlib.import_module("comfy.cli_args").args.cpu = on_cpu or not torch.cuda.is_available()
        self.nodes, self.sd, self.utils = map(importlib.import_module, ("nodes", "comfy.sd", "comfy.utils"))
        self.version = "of an unknown version"
        if (folder / "comfyui_version.py").is_file():
            self.version = importlib.import_module("comfyui_version").__version__

    def packs_mentioning(self, name: str) -> list[Path]:
        """Finds the packs whose source mentions the node. Only these are loaded, because loading may run any code."""
        packs = [Path(__file__).with_name("pack")]
        packs += sorted([*self.folder.glob("custom_nodes/*"), *self.folder.glob("comfy_extras/*.py")])
        return [
            pack
            for pack in packs
            if pack.suffix != ".disabled"
            and any(
                name.encode() in file.read_bytes()
                for file in [pack, *pack.rglob("*.py")]
                if file.suffix == ".py" and file.is_file()
            )
        ]

    def node_class(self, name: str, pack: str | None) -> Any:
        registered = self.nodes.NODE_CLASS_MAPPINGS
        packs = (
            [] if name in registered else [self.folder / "custom_nodes" / pack] if pack else self.packs_mentioning(name)
        )
        failed = [
            candidate.name
            for candidate in packs
            if name not in registered and not awaited(self.nodes.load_custom_node(str(candidate)))
        ]
        if name in registered:
            return registered[name]
        if failed:
            raise RuntimeError(f"ComfyUI could not load {', '.join(failed)}; its log says why")
        raise Unsupported(
            f"there is no node '{name}' in {self.folder}; if a pack has it, name that in the option 'pack'"
        )

    def load_vae(self, file: str, dtype: torch.dtype | None, padding: str | None = None) -> Any:
        weights, metadata = self.utils.load_torch_file(file, return_metadata=True)
        for prefix in CHECKPOINT_PREFIXES:
            inner = {name[len(prefix) :]: value for name, value in weights.items() if name.startswith(prefix)}
            weights = inner or weights
        # The case's latent is already what the decoder takes, so whatever would convert it is left out.
        weights = {
            name: value for name, value in weights.items() if not name.startswith(("bn.", "vae_scale", "vae_shift"))
        }
        for name, neutral in (("std-of-means", torch.ones_like), ("mean-of-means", torch.zeros_like)):
            if (key := f"per_channel_statistics.{name}") in weights:
                weights[key] = neutral(weights[key])
        vae = self.sd.VAE(sd=weights, metadata=metadata, dtype=dtype)
        if vae.first_stage_model is None:
            raise Unsupported("ComfyUI does not recognise these weights; give the file that it loads in 'weights'")
        if padding is not None:
            make_ltx_deterministic(vae.first_stage_model, padding)
        return vae


def make_ltx_deterministic(model: Any, padding: str) -> None:
    """Gives the model the case's padding, and turns off the unseeded noise that ComfyUI mixes into the latent."""
    for module in model.decoder.modules():
        if isinstance(module, torch.nn.Conv3d):
            module.padding_mode = padding
    model.decode_noise_scale = 0.0
    if "noise_scale" in inspect.signature(model.decode).parameters:
        model.decode = functools.partial(model.decode, noise_scale=0.0)


def parse_input(name: str, text: str, kind: Any, limits: dict[str, Any]) -> Any:
    """Parses the value of a node's input, given the type and the limits that the node declares for it."""
    choices = limits.get("options") if kind == "COMBO" else kind if isinstance(kind, (list, tuple)) else None
    try:
        if choices is not None:
            return {str(choice): choice for choice in choices}[text]
        parsers: dict[str, Callable[[str], Any]] = {"INT": int, "FLOAT": float, "STRING": str}
        value = BOOLEANS[text.lower()] if kind == "BOOLEAN" else parsers[kind](text)
    except (KeyError, ValueError):
        expected = f"one of {', '.join(map(str, choices))}" if choices is not None else f"of the type {kind}"
        raise Invalid("inputs", f"{name} is '{text}', but it must be {expected}") from None
    if kind in ("INT", "FLOAT") and not limits.get("min", value) <= value <= limits.get("max", value):
        raise Invalid("inputs", f"{name} is {text}, but it must be from {limits.get('min')} to {limits.get('max')}")
    return value


class Node:
    """Calls a node that turns a LATENT and a VAE into an IMAGE. `inputs` sets its other inputs, as NAME=VALUE words."""

    def __init__(self, node_class: Any, inputs: str) -> None:
        declared = node_class.INPUT_TYPES()
        required = declared.get("required", {})
        specs = {name: (*spec, {})[:2] for name, spec in {**required, **declared.get("optional", {})}.items()}
        latents, vaes = ([name for name, spec in specs.items() if spec[0] == each] for each in ("LATENT", "VAE"))
        if not latents or not vaes or "IMAGE" not in node_class.RETURN_TYPES:
            raise Invalid("node", f"{node_class.__name__} does not turn a LATENT and a VAE into an IMAGE")
        self.latent_name, self.vae_name, self.output = latents[0], vaes[0], list(node_class.RETURN_TYPES).index("IMAGE")
        del specs[self.latent_name], specs[self.vae_name]
        self.values: dict[str, Any] = {}
        for name, (type_, limits) in specs.items():
            choices = limits.get("options", []) if type_ == "COMBO" else [] if isinstance(type_, str) else type_
            if "default" in limits or choices:
                self.values[name] = limits["default"] if "default" in limits else choices[0]
        for word in shlex.split(inputs):
            name, equals, text = word.removesuffix(",").partition("=")
            if not equals or name not in specs:
                raise Invalid(
                    "inputs", f"'{word}' must be NAME=VALUE, and the node's inputs are: {', '.join(specs) or 'none'}"
                )
            self.values[name] = parse_input(name, text, *specs[name])
        for name in sorted(set(required) & set(specs) - set(self.values)):
            raise Invalid("inputs", f"the node's input '{name}' has no default; give it as {name}=VALUE")
        self.function = getattr(node_class(), node_class.FUNCTION)

    def __call__(self, latent: torch.Tensor, vae: Any) -> Any:
        with torch.inference_mode():
            result = awaited(
                self.function(**{self.latent_name: {"samples": latent}, self.vae_name: vae}, **self.values)
            )
        return (result["result"] if isinstance(result, dict) else result)[self.output]
