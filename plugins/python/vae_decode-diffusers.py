from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

import decodebench
from decodebench.vae import DTYPE, TorchDecoder
from decodebench.vae.rivals.foreign import LTX_TIMESTEP, decode_with, load_autoencoder
from decodebench.vae.rivals.weights import Weights, count, groups_of


def autoencoder_kl_config(weights: Weights) -> dict[str, Any]:
    first = "decoder.up_blocks.{}.resnets.0.conv1.weight"
    widths = [len(weights[first.format(level)]) for level in reversed(range(count(weights, first)))]
    return {
        "latent_channels": weights["decoder.conv_in.weight"].shape[1],
        "out_channels": len(weights["decoder.conv_out.weight"]),
        "block_out_channels": widths,
        "layers_per_block": count(weights, "decoder.up_blocks.0.resnets.{}.conv1.weight") - 1,
        "down_block_types": ["DownEncoderBlock2D"] * len(widths),
        "up_block_types": ["UpDecoderBlock2D"] * len(widths),
        "use_post_quant_conv": "post_quant_conv.weight" in weights,
        "mid_block_add_attention": "decoder.mid_block.attentions.0.to_q.weight" in weights,
        "norm_num_groups": groups_of(weights),
    }


def taesd_config(weights: Weights) -> dict[str, Any]:
    if any(".pool." in name for name in weights):
        raise decodebench.Unsupported("diffusers has no TAEF2")
    depths: list[int] = []
    while f"decoder.layers.{(number := 2 + sum(depths) + 2 * len(depths))}.conv.0.weight" in weights:
        depths.append(0)
        while f"decoder.layers.{number + depths[-1]}.conv.0.weight" in weights:
            depths[-1] += 1
    width, latent_channels = weights["decoder.layers.0.weight"].shape[:2]
    return {
        "latent_channels": latent_channels,
        "num_decoder_blocks": depths,
        "decoder_block_out_channels": [width] * len(depths),
    }


def wan_config(weights: Weights) -> dict[str, Any]:
    first = "decoder.up_blocks.{}.resnets.0.conv1.weight"
    levels = list(reversed(range(count(weights, first))))
    base = weights["decoder.conv_out.weight"].shape[1]
    patched = len(weights["decoder.conv_out.weight"]) == 12
    return {
        **({"in_channels": 12, "out_channels": 12, "patch_size": 2} if patched else {}),
        "is_residual": "decoder.up_blocks.0.upsampler.resample.1.weight" in weights,
        "base_dim": base,
        "z_dim": weights["decoder.conv_in.weight"].shape[1],
        "dim_mult": [len(weights[first.format(level)]) // base for level in levels],
        "num_res_blocks": count(weights, "decoder.up_blocks.0.resnets.{}.conv1.weight") - 1,
        "temperal_downsample": [
            any(
                f"decoder.up_blocks.{level}.{name}.time_conv.weight" in weights
                for name in ("upsamplers.0", "upsampler")
            )
            for level in levels[1:]
        ],
    }


def ltx_shortcuts(said: dict[str, Any], upsamplers: int) -> list[bool]:
    """From the picture's end, as both kinds of description list them."""
    if blocks := said.get("decoder_blocks", said.get("blocks")):
        return [isinstance(own, dict) and own.get("residual") is True for kind, own in blocks if "compress" in kind]
    given = said.get("upsample_residual", upsamplers <= 3)
    return given if isinstance(given, list) else [given] * upsamplers


def ltx_model(package: Any, weights: Weights, padding: str) -> nn.Module:
    said = getattr(weights, "config", {})
    upsampler = "decoder.up_blocks.{}.upsamplers.0.conv.conv.weight"
    numbers = range(count(weights, upsampler))
    levels = ["decoder.mid_block", *(f"decoder.up_blocks.{number}" for number in numbers)]
    widths = [len(weights[f"{level}.resnets.0.conv1.conv.weight"]) for level in levels]
    kinds = {2: "temporal", 4: "spatial", 8: "spatiotemporal"}
    types = [kinds[len(weights[upsampler.format(number)]) // widths[number + 1]] for number in numbers]
    patch = said.get("patch_size", 4)
    config = {
        "latent_channels": weights["decoder.conv_in.conv.weight"].shape[1],
        "out_channels": len(weights["decoder.conv_out.conv.weight"]) // patch**2,
        "patch_size": patch,
        "decoder_block_out_channels": widths[-2::-1],
        "decoder_layers_per_block": [count(weights, level + ".resnets.{}.conv1.conv.weight") for level in levels[::-1]],
        "decoder_spatio_temporal_scaling": [True] * len(numbers),
        "decoder_inject_noise": [False] * len(levels),
        "upsample_factor": [widths[number] // widths[number + 1] for number in reversed(numbers)],
        "upsample_residual": ltx_shortcuts(said, len(numbers)),
        "timestep_conditioning": "decoder.scale_shift_table" in weights,
        "decoder_causal": bool(said.get("decoder_causal") or said.get("causal_decoder")),
    }
    if padding == "zeros" and set(types) == {"spatiotemporal"}:
        model = package.AutoencoderKLLTXVideo(**config)
    else:
        model = package.AutoencoderKLLTX2Video(**config, upsample_type=types, decoder_spatial_padding_mode=padding)
    model.register_to_config(decode_timestep=said.get("decode_timestep", LTX_TIMESTEP))
    model.latents_mean = model.latents_std = None
    return model  # type: ignore[no-any-return]


@decodebench.variant("vae_decode", "diffusers", arrays="torch", devices=("cpu", "hip"), options=[DTYPE])
class Diffusers(TorchDecoder):
    """diffusers' own class for the weights"""

    decodes_video = True

    def __init__(self, job: decodebench.Job) -> None:
        super().__init__(job)
        package = self.package = importlib.import_module("diffusers")
        # It imports its models on first use, which should not count as loading.
        self.kinds = package.AutoencoderKL, package.AutoencoderTiny
        self.video_kind = package.AutoencoderKLWan if len(job.inputs[0].shape) == 5 else None
        if self.tiling.tile > 0 and self.tiling.scheme != "diffusers":
            raise decodebench.Unsupported("it tiles only in its own way; use 'tiling: diffusers'")
        if self.tiling.tile > 0 and job.parameters.get("clamp"):
            raise decodebench.Unsupported("it cannot clamp its tiles before it blends them")

    def load(self) -> None:
        if "refusal" in self.job.parameters:
            self.adopt(load_autoencoder(Path(self.job.parameters["weights"])))
        else:
            super().load()

    def build(self, weights: Weights) -> nn.Module:
        tiny = "decoder.conv_in.weight" not in weights
        if tiny and self.tiling.tile > 0:
            raise decodebench.Unsupported("AutoencoderTiny has a tiling of its own, which the workload cannot check")
        with torch.device("meta"):
            if "padding" in self.job.parameters:
                model: Any = ltx_model(self.package, weights, self.job.parameters["padding"])
            elif self.video_kind:
                model = self.video_kind(**wan_config(weights))
            else:
                model = self.kinds[tiny](**(taesd_config if tiny else autoencoder_kl_config)(weights))
        model.encoder = model.quant_conv = None
        model.load_state_dict(weights, assign=True)
        if self.tiling.tile > 0:
            model.enable_tiling()
            model.tile_latent_min_size = self.tiling.tile
            model.tile_sample_min_size = self.tiling.tile * self.tiling.scale
            model.tile_overlap_factor = self.tiling.overlap / self.tiling.tile
            # It rounds the step and the seam down, which can lose a cell or a pixel.
            step = int(model.tile_latent_min_size * (1 - model.tile_overlap_factor))
            seam = int(model.tile_sample_min_size * model.tile_overlap_factor)
            if (step, seam) != (self.tiling.tile - self.tiling.overlap, self.tiling.overlap * self.tiling.scale):
                raise decodebench.Unsupported("its overlap is a share of the tile, and cannot be exactly this one")
        return model

    def decode(self, latent: Tensor) -> Tensor:
        return self.limited(decode_with(self.module, latent))
