"""TAEHV, the tiny video autoencoder. diffusers has no class for it, so its tensors keep their own names."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor, nn

from decodebench.plugin import Unsupported
from decodebench.vae.rivals.families.common import Config, Residual, Weights, conv
from decodebench.vae.rivals.families.taesd import SoftClamp, ToSigned


def matches(names: Collection[str]) -> bool:
    return "decoder.22.bias" in names


def diffusers_names(names: list[str]) -> dict[str, str]:
    return {name: name for name in names if name.startswith("decoder.")}


class WithPreviousFrame(nn.Module):
    """Appends the previous frame's channels to each frame's. Zeros come before the clip."""

    previous: Tensor | None = None

    def forward(self, frame: Tensor) -> Tensor:
        previous, self.previous = self.previous, frame
        return torch.cat([frame, torch.zeros_like(frame) if previous is None else previous], 1)


class Stream(nn.Module):
    """Takes one frame at a time through the levels, as ComfyUI does. A level may make two frames of one."""

    def __init__(self, levels: list[nn.Module], widths: list[int], end: nn.Module) -> None:
        super().__init__()
        self.levels, self.widths, self.end = nn.ModuleList(levels), widths, end

    def frames_from(self, frame: Tensor, level: int) -> list[Tensor]:
        if level == len(self.levels):
            return [self.end(frame)]
        grown = self.levels[level](frame).split(self.widths[level], 1)
        return [result for part in grown for result in self.frames_from(part, level + 1)]

    def forward(self, latent: Tensor) -> Tensor:
        for module in self.modules():
            if isinstance(module, WithPreviousFrame):
                module.previous = None
        frames = [result for frame in latent.unbind(2) for result in self.frames_from(frame, 0)]
        # The first latent frame stands for only the last of its frames.
        return torch.stack(frames[len(frames) // latent.shape[2] - 1 :], 2)


def torch_decoder(weights: Weights, config: Config) -> nn.Module:
    def block(number: int) -> nn.Module:
        first, second, third = (conv(weights, f"decoder.{number}.conv.{i}") for i in (0, 2, 4))
        layers = WithPreviousFrame(), first, nn.ReLU(inplace=True), second, nn.ReLU(inplace=True), third
        return nn.Sequential(Residual(nn.Identity(), *layers), nn.ReLU(inplace=True))

    levels: list[nn.Module] = []
    widths = []
    entry = [SoftClamp(), conv(weights, "decoder.1"), nn.ReLU(inplace=True)]
    for first in (3, 9, 15):
        blocks, grow = map(block, range(first, first + 3)), f"decoder.{first + 4}.conv"
        levels.append(nn.Sequential(*entry, *blocks, nn.Upsample(scale_factor=2), conv(weights, grow)))
        widths.append(weights[f"{grow}.weight"].shape[1])
        entry = [conv(weights, f"decoder.{first + 5}")]
    shuffle = nn.PixelShuffle({12: 2, 48: 4}.get(len(weights["decoder.22.bias"]), 1))
    end = nn.Sequential(*entry, nn.ReLU(inplace=True), conv(weights, "decoder.22"), shuffle, ToSigned())
    if config.get("clip_output") is not False:
        end.append(nn.Hardtanh())
    return Stream(levels, widths, end)


def diffusers_model(_diffusers: Any, _weights: Weights, _config: Config, _parameters: dict[str, Any]) -> Any:
    raise Unsupported("diffusers has no TAEHV")
