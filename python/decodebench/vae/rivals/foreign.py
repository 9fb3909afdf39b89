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
MINIMAX_H3 = "AutoencoderKLMiniMaxH3"


def load_autoencoder(weights: Path) -> Any:
    """Loads the model in fp32, with optional tiling off. `weights` is a diffusers folder's file or index."""
    name = json.loads(weights.with_name("config.json").read_bytes())["_class_name"]
    model_class = getattr(importlib.import_module("diffusers"), name)
    # Every layer is loaded in fp32 anyway, and a class that lists some would need the package `accelerate`.
    model_class._keep_in_fp32_modules = None
    variant = re.search(r"\.(fp16|bf16)\.", weights.name)
    model = model_class.from_pretrained(
        weights.parent, variant=variant and variant[1], torch_dtype=torch.float32, use_safetensors=True
    )
    # Some models split a long clip and blend its parts, unless that is turned off.
    model.use_framewise_decoding = False
    # MiniMax H3's transformer is meant to see one tile at a time, so its tiles are part of the model.
    model.use_tiling = name == MINIMAX_H3
    return model.eval().requires_grad_(False)


def decode_with(model: Any, latent: torch.Tensor) -> torch.Tensor:
    keywords: dict[str, Any] = {}
    if type(model).__name__ == "AutoencoderKLQwenImage21" and latent.ndim == 4:
        return decode_with(model, latent.unsqueeze(2)).squeeze(2)
    accepted = inspect.signature(model.decode).parameters
    if "num_frames" in accepted:
        keywords["num_frames"] = len(latent)
    if "generator" in accepted:
        # A diffusion decoder starts from noise, which must be the same in every call and on every device.
        keywords["generator"] = torch.Generator().manual_seed(0)
    if model.config.get("timestep_conditioning"):
        keywords["temb"] = latent.new_full([len(latent)], model.config.get("decode_timestep", LTX_TIMESTEP))
    return model.decode(latent, **keywords)[0]  # type: ignore[no-any-return]


def shapes_of(model: Any) -> dict[str, Any]:
    """Reads the latent's channels, and finds the other sizes by a trial decode, since configs name them variously."""
    keys = ("vq_embed_dim", "latent_channels", "z_dim", "z_channels", "embed_dim")
    channels = next((model.config[key] for key in keys if model.config.get(key)), None)
    if channels is None:
        raise ValueError(f"its config gives none of {', '.join(keys)}")
    has_time = hasattr(model, "temporal_compression_ratio") or any(weight.ndim == 5 for weight in model.parameters())
    is_video = has_time and "num_frames" not in inspect.signature(model.decode).parameters
    is_chunked = type(model).__name__ == MINIMAX_H3
    frames = 2 * model.tokens_chunk_size - model.config.token_drop if is_chunked else 3
    # The latent must be as large as the window of LTX 2.5's first attention.
    side = max(4, *model.config.get("decoder_stage_kernels", [[0]])[0])
    cells = (frames, side, side) if is_video else (side, side)
    shape = decode_with(model, torch.zeros(1, channels, *cells)).shape
    if len(shape) != 2 + len(cells) or shape[-1] % side or (is_video and not is_chunked and shape[2] % 2 == 0):
        raise ValueError(f"a latent of {list(cells)} cells gave {list(shape)}, which is no picture or clip of ours")
    # `latent_frames` + k `latent_step` latent frames give `frames` + k `step` frames.
    if is_chunked:
        lengths = frames, shape[2], model.tokens_chunk_size, model.config.clip_length
    else:
        lengths = 1, 1, 1, shape[2] // 2 if is_video else 1
    return {
        "latent_channels": channels,
        "channels": shape[1],
        "scale": shape[-1] // side,
        **dict(zip(("latent_frames", "frames", "latent_step", "step"), lengths)),
        "is_video": is_video,
        "parameters": sum(weight.numel() for name, weight in model.named_parameters() if "encoder" not in name),
    }


if __name__ == "__main__":
    try:
        print("\n" + json.dumps(shapes_of(load_autoencoder(Path(sys.argv[1])))))
    except Exception as error:
        sys.exit(f"\n{type(error).__name__}: {' '.join(str(error).split())[:400]}")
