"""The helpers and layers that several model families share."""

from __future__ import annotations

import re
from typing import Any

from torch import Tensor, nn

Weights = dict[str, Tensor]
Config = dict[str, Any]  # the model's own description of itself, which the workload has already validated
RenameRules = list[tuple[str, str]]  # regular expressions and their replacements, which are applied in order

UNSUPPORTED_VIDEO = "of the video decoders, it has only Wan 2.1's and TAEHV"


def rename(name: str, rules: RenameRules) -> str:
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name


def count(weights: Weights, pattern: str) -> int:
    """Counts the consecutive numbers, from 0, for which `pattern.format(number)` names a weight."""
    number = 0
    while pattern.format(number) in weights:
        number += 1
    return number


def with_weights(layer: nn.Module, weights: Weights, name: str) -> nn.Module:
    """Gives a layer that was made on the meta device the parameters that are stored under `name`."""
    for parameter, _placeholder in list(layer.named_parameters()):
        setattr(layer, parameter, nn.Parameter(weights[f"{name}.{parameter}"], requires_grad=False))
    return layer


def conv(weights: Weights, name: str) -> nn.Module:
    outputs, inputs, side, _ = weights[f"{name}.weight"].shape
    layer = nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=f"{name}.bias" in weights, device="meta")
    return with_weights(layer, weights, name)


def group_norm(weights: Weights, name: str, groups: int, epsilon: float) -> nn.Module:
    return with_weights(nn.GroupNorm(groups, len(weights[f"{name}.weight"]), epsilon, device="meta"), weights, name)


class Residual(nn.Module):
    def __init__(self, shortcut: nn.Module, *layers: nn.Module) -> None:
        super().__init__()
        self.shortcut, self.layers = shortcut, nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return self.shortcut(x) + self.layers(x)
