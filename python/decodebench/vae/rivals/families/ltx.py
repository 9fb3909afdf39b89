"""The video decoders of LTX-Video and LTX-2. Among the rivals, only diffusers runs them."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any, NoReturn

from decodebench.plugin import Unsupported
from decodebench.vae.rivals.families.common import UNSUPPORTED_VIDEO, Config, Weights, count, rename

RENAME_RULES = [(r"up_blocks\.-1", "mid_block"), ("res_blocks", "resnets"), (r"\.last_", ".")]


def matches(names: Collection[str]) -> bool:
    return "decoder.conv_in.conv.weight" in names


def diffusers_names(names: list[str]) -> dict[str, str]:
    def renumbered(match: re.Match[str]) -> str:
        """Renames a block. The original naming counts the middle block, levels and upsamplers in one sequence."""
        number = int(match[1])
        return f"up_blocks.{number // 2}.upsamplers.0" if number % 2 else f"up_blocks.{number // 2 - 1}"

    is_original = any(".res_blocks." in name for name in names)
    return {
        name: rename(re.sub(r"up_blocks\.(\d+)", renumbered, name), RENAME_RULES) if is_original else name
        for name in names
        if name.startswith("decoder.")
    }


def torch_decoder(_weights: Weights, _config: Config) -> NoReturn:
    raise Unsupported(UNSUPPORTED_VIDEO)


def upsampler_residuals(config: Config, upsamplers: int) -> list[bool]:
    """Says which upsamplers have a residual connection. Like both kinds of config, it lists the last one first."""
    if blocks := config.get("decoder_blocks", config.get("blocks")):
        return [isinstance(spec, dict) and spec.get("residual") is True for kind, spec in blocks if "compress" in kind]
    residuals = config.get("upsample_residual", upsamplers <= 3)
    return residuals if isinstance(residuals, list) else [residuals] * upsamplers


def diffusers_model(diffusers: Any, weights: Weights, config: Config, parameters: dict[str, Any]) -> Any:
    upsampler = "decoder.up_blocks.{}.upsamplers.0.conv.conv.weight"
    numbers = range(count(weights, upsampler))
    levels = ["decoder.mid_block", *(f"decoder.up_blocks.{number}" for number in numbers)]
    widths = [len(weights[f"{level}.resnets.0.conv1.conv.weight"]) for level in levels]
    type_by_expansion = {2: "temporal", 4: "spatial", 8: "spatiotemporal"}
    types = [type_by_expansion[len(weights[upsampler.format(number)]) // widths[number + 1]] for number in numbers]
    patch, padding = config.get("patch_size", 4), parameters["padding"]
    arguments = {
        "latent_channels": weights["decoder.conv_in.conv.weight"].shape[1],
        "out_channels": len(weights["decoder.conv_out.conv.weight"]) // patch**2,
        "patch_size": patch,
        "decoder_block_out_channels": widths[-2::-1],
        "decoder_layers_per_block": [count(weights, level + ".resnets.{}.conv1.conv.weight") for level in levels[::-1]],
        "decoder_spatio_temporal_scaling": [True] * len(numbers),
        "decoder_inject_noise": [False] * len(levels),
        "upsample_factor": [widths[number] // widths[number + 1] for number in reversed(numbers)],
        "upsample_residual": upsampler_residuals(config, len(numbers)),
        "timestep_conditioning": "decoder.scale_shift_table" in weights,
        "decoder_causal": bool(config.get("decoder_causal") or config.get("causal_decoder")),
    }
    if padding == "zeros" and set(types) == {"spatiotemporal"}:
        model = diffusers.AutoencoderKLLTXVideo(**arguments)
    else:
        model = diffusers.AutoencoderKLLTX2Video(**arguments, upsample_type=types, decoder_spatial_padding_mode=padding)
    if "decode_timestep" in config:
        model.register_to_config(decode_timestep=config["decode_timestep"])
    model.latents_mean = model.latents_std = None
    return model
