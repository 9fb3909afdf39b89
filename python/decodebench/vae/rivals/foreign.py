"""Loads and runs any autoencoder that diffusers knows, including those that the workload has no loader for.

The workload also runs this file as a script, which prints a model's sizes as JSON. The package is then not on the
path, so this file must not import it.
"""

from __future__ import annotations

import importlib
import inspect
import json
import re
import sys
from pathlib import Path
from typing import Any

import torch

LTX_TIMESTEP = 0.05  # for an LTX config that gives no decode_timestep


def load_autoencoder(weights: Path) -> Any:
    """Loads the model in fp32, with tiling off. `weights` is the weights' file or index in a diffusers folder."""
    name = json.loads(weights.with_name("config.json").read_bytes())["_class_name"]
    model_class = getattr(importlib.import_module("diffusers"), name)
    variant = re.search(r"\.(fp16|bf16)\.", weights.name)
    model = model_class.from_pretrained(
        weights.parent, variant=variant and variant[1], torch_dtype=torch.float32, use_safetensors=True
    )
    # Some models split a long clip and blend its parts, unless that is turned off.
    model.use_framewise_decoding = model.use_tiling = False
    return model.eval().requires_grad_(False)


def decode_with(model: Any, latent: torch.Tensor) -> torch.Tensor:
    keywords: dict[str, Any] = {}
    if "num_frames" in inspect.signature(model.decode).parameters:
        keywords["num_frames"] = len(latent)
    if model.config.get("timestep_conditioning"):
        keywords["temb"] = latent.new_full([len(latent)], model.config.get("decode_timestep", LTX_TIMESTEP))
    return model.decode(latent, **keywords)[0]  # type: ignore[no-any-return]


def shapes_of(model: Any) -> dict[str, Any]:
    """Reads the latent's channels, and finds the other sizes by a trial decode, since configs name them variously."""
    keys = ("vq_embed_dim", "latent_channels", "z_dim", "z_channels", "embed_dim")
    channels = next((model.config[key] for key in keys if model.config.get(key)), None)
    if channels is None:
        raise ValueError(f"its config gives none of {', '.join(keys)}")
    has_3d_convolutions = any(weight.ndim == 5 for weight in model.parameters())
    is_video = has_3d_convolutions and "num_frames" not in inspect.signature(model.decode).parameters
    cells = (3, 4, 4) if is_video else (4, 4)
    shape = decode_with(model, torch.zeros(1, channels, *cells)).shape
    if len(shape) != 2 + len(cells) or shape[-1] % 4 or (is_video and shape[2] % 2 == 0):
        raise ValueError(f"a latent of {list(cells)} cells gave {list(shape)}, which is no picture or clip of ours")
    return {
        "latent_channels": channels,
        "channels": shape[1],
        "scale": shape[-1] // 4,
        "time_scale": shape[2] // 2 if is_video else 1,
        "is_video": is_video,
        "parameters": sum(weight.numel() for name, weight in model.named_parameters() if "encoder" not in name),
    }


if __name__ == "__main__":
    try:
        print("\n" + json.dumps(shapes_of(load_autoencoder(Path(sys.argv[1])))))
    except Exception as error:
        sys.exit(f"\n{type(error).__name__}: {' '.join(str(error).split())[:400]}")
