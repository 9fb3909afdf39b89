"""TAESD, the tiny autoencoder. Its layers are numbered in one sequence, where those without weights leave gaps."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor, nn

from decodebench.plugin import Unsupported
from decodebench.vae.rivals.families.common import Config, Residual, Weights, conv, group_norm


def matches(_names: Collection[str]) -> bool:
    """Accepts any tensors, since TAESD is tried only when no other family matches."""
    return True


def diffusers_names(names: list[str]) -> dict[str, str]:
    # Each way of naming the layers has its own prefix, and its own number for the first convolution.
    for prefix, first in (("", 1), ("taesd_decoder.", 1), ("decoder.layers.", 0)):
        if f"{prefix}{first + 2}.conv.0.weight" in names:
            layers = filter(None, (re.fullmatch(re.escape(prefix) + r"(\d+)(\..*)", name) for name in names))
            return {match[0]: f"decoder.layers.{int(match[1]) - first}{match[2]}" for match in layers}
    return {}


class SoftClamp(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return 3 * torch.tanh(x / 3)


class ToSigned(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return 2 * x - 1


def last_number(weights: Weights) -> int:
    return max(int(name.split(".")[2]) for name in weights)


def ends_in_shuffle(weights: Weights) -> bool:
    """Whether this is taeqi2_1, whose levels narrow, and whose last convolution gives 2x2 pixels."""
    outputs, width = weights[f"decoder.layers.{last_number(weights)}.weight"].shape[:2]
    return len(weights["decoder.layers.0.weight"]) > width and outputs > 4


def torch_decoder(weights: Weights, _config: Config) -> nn.Module:
    layers = [SoftClamp(), conv(weights, "decoder.layers.0"), nn.ReLU()]
    for number in range(2, last_number(weights) + 1):
        name = f"decoder.layers.{number}"
        if f"{name}.pool.0.weight" in weights:  # Only TAEF2 has this branch.
            pool = conv(weights, f"{name}.pool.0"), group_norm(weights, f"{name}.pool.1", 4, 1e-5), nn.ReLU()
            layers.append(Residual(nn.Identity(), *pool, conv(weights, f"{name}.pool.3")))
        if f"{name}.conv.0.weight" in weights:
            first, second, third = (conv(weights, f"{name}.conv.{i}") for i in (0, 2, 4))
            layers += [Residual(nn.Identity(), first, nn.ReLU(), second, nn.ReLU(), third), nn.ReLU()]
        else:
            layers.append(conv(weights, name) if f"{name}.weight" in weights else nn.Upsample(scale_factor=2))
    if ends_in_shuffle(weights):
        layers.append(nn.PixelShuffle(2))
    return nn.Sequential(*layers, ToSigned())


def diffusers_model(diffusers: Any, weights: Weights, _config: Config, _parameters: dict[str, Any]) -> Any:
    if any(".pool." in name for name in weights):
        raise Unsupported("diffusers has no TAEF2")
    if ends_in_shuffle(weights):
        raise Unsupported("diffusers has no taeqi2_1")
    # Two layers come before each level's blocks: a convolution and a ReLU, or an upsampling and a convolution.
    depths: list[int] = []
    while f"decoder.layers.{(number := 2 + sum(depths) + 2 * len(depths))}.conv.0.weight" in weights:
        depths.append(0)
        while f"decoder.layers.{number + depths[-1]}.conv.0.weight" in weights:
            depths[-1] += 1
    width, latent_channels = weights["decoder.layers.0.weight"].shape[:2]
    return diffusers.AutoencoderTiny(
        latent_channels=latent_channels, num_decoder_blocks=depths, decoder_block_out_channels=[width] * len(depths)
    )
