from __future__ import annotations

import importlib
from typing import Any

import torch
from torch import Tensor, nn

import decodebench
from decodebench.vae import DTYPE, TorchDecoder
from decodebench.vae.weights import Weights, count, groups_of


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
    return {
        "base_dim": base,
        "z_dim": weights["decoder.conv_in.weight"].shape[1],
        "dim_mult": [len(weights[first.format(level)]) // base for level in levels],
        "num_res_blocks": count(weights, "decoder.up_blocks.0.resnets.{}.conv1.weight") - 1,
        "temperal_downsample": [
            f"decoder.up_blocks.{level}.upsamplers.0.time_conv.weight" in weights for level in levels[1:]
        ],
    }


@decodebench.variant("vae_decode", "diffusers", arrays="torch", devices=("cpu", "hip"), options=[DTYPE])
class Diffusers(TorchDecoder):
    """diffusers' own AutoencoderKL, AutoencoderTiny or AutoencoderKLWan"""

    decodes_video = True

    def __init__(self, job: decodebench.Job) -> None:
        super().__init__(job)
        package = importlib.import_module("diffusers")
        # It imports its models on first use, which should not count as loading.
        self.kinds = package.AutoencoderKL, package.AutoencoderTiny
        self.video_kind = package.AutoencoderKLWan if len(job.inputs[0].shape) == 5 else None
        if self.tiling.tile > 0 and self.tiling.scheme != "diffusers":
            raise decodebench.Unsupported("it tiles only in its own way; use 'tiling: diffusers'")
        if self.tiling.tile > 0 and job.parameters.get("clamp"):
            raise decodebench.Unsupported("it cannot clamp its tiles before it blends them")

    def build(self, weights: Weights) -> nn.Module:
        tiny = "decoder.conv_in.weight" not in weights
        if tiny and self.tiling.tile > 0:
            raise decodebench.Unsupported("AutoencoderTiny has a tiling of its own, which the workload cannot check")
        with torch.device("meta"):
            if self.video_kind:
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
        return self.limited(self.module.decode(latent).sample)
