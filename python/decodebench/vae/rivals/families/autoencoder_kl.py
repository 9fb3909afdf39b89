"""AutoencoderKL's and TAESD's decoders, from plain torch.nn layers, with the widths and depths of their weights."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from decodebench.vae.rivals.weights import Weights, count, groups_of


def filled(layer: nn.Module, weights: Weights, name: str) -> nn.Module:
    for part, _empty in list(layer.named_parameters()):
        setattr(layer, part, nn.Parameter(weights[f"{name}.{part}"], requires_grad=False))
    return layer


def conv(weights: Weights, name: str) -> nn.Module:
    outputs, inputs, side, _ = weights[f"{name}.weight"].shape
    return filled(
        nn.Conv2d(inputs, outputs, side, padding=side // 2, bias=f"{name}.bias" in weights, device="meta"),
        weights,
        name,
    )


def conv_if_any(weights: Weights, name: str) -> nn.Module:
    return conv(weights, name) if f"{name}.weight" in weights else nn.Identity()


def norm(weights: Weights, name: str, groups: int | None = None, epsilon: float = 1e-6) -> nn.Module:
    channels = len(weights[f"{name}.weight"])
    return filled(nn.GroupNorm(groups or groups_of(weights), channels, epsilon, device="meta"), weights, name)


class Residual(nn.Module):
    def __init__(self, shortcut: nn.Module, *layers: nn.Module) -> None:
        super().__init__()
        self.shortcut, self.layers = shortcut, nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        return self.shortcut(x) + self.layers(x)


class Attention(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        self.norm = norm(weights, f"{name}.group_norm")
        width = len(weights[f"{name}.to_q.weight"])
        self.query, self.key, self.value, self.out = (
            filled(nn.Linear(width, width, device="meta"), weights, f"{name}.to_{part}")
            for part in ("q", "k", "v", "out.0")
        )

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.norm(x).flatten(2).transpose(1, 2).unsqueeze(1)
        mixed = F.scaled_dot_product_attention(self.query(tokens), self.key(tokens), self.value(tokens))
        return x + self.out(mixed).squeeze(1).transpose(1, 2).reshape(x.shape)


class SoftClamp(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return 3 * torch.tanh(x / 3)


class ToSigned(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return 2 * x - 1


def autoencoder_kl(weights: Weights) -> nn.Module:
    def resnet(name: str) -> nn.Module:
        halves = [(norm(weights, f"{name}.norm{i}"), nn.SiLU(), conv(weights, f"{name}.conv{i}")) for i in (1, 2)]
        return Residual(conv_if_any(weights, f"{name}.conv_shortcut"), *halves[0], *halves[1])

    layers = [conv_if_any(weights, "post_quant_conv"), conv(weights, "decoder.conv_in")]
    middle = "decoder.mid_block"
    attention = f"{middle}.attentions.0"
    layers += [
        resnet(f"{middle}.resnets.0"),
        Attention(weights, attention) if f"{attention}.to_q.weight" in weights else nn.Identity(),
        resnet(f"{middle}.resnets.1"),
    ]
    for number in range(count(weights, "decoder.up_blocks.{}.resnets.0.conv1.weight")):
        level = f"decoder.up_blocks.{number}"
        layers += [resnet(f"{level}.resnets.{i}") for i in range(count(weights, level + ".resnets.{}.conv1.weight"))]
        if f"{level}.upsamplers.0.conv.weight" in weights:
            layers += [nn.Upsample(scale_factor=2), conv(weights, f"{level}.upsamplers.0.conv")]
    return nn.Sequential(*layers, norm(weights, "decoder.conv_norm_out"), nn.SiLU(), conv(weights, "decoder.conv_out"))


def taesd(weights: Weights) -> nn.Module:
    """Its layers are numbered in sequence, and those without weights show only as gaps."""
    layers = [SoftClamp(), conv(weights, "decoder.layers.0"), nn.ReLU()]
    for number in range(2, max(int(name.split(".")[2]) for name in weights) + 1):
        name = f"decoder.layers.{number}"
        if f"{name}.pool.0.weight" in weights:  # TAEF2
            pool = conv(weights, f"{name}.pool.0"), norm(weights, f"{name}.pool.1", 4, 1e-5), nn.ReLU()
            layers.append(Residual(nn.Identity(), *pool, conv(weights, f"{name}.pool.3")))
        if f"{name}.conv.0.weight" in weights:
            first, second, third = (conv(weights, f"{name}.conv.{i}") for i in (0, 2, 4))
            layers += [Residual(nn.Identity(), first, nn.ReLU(), second, nn.ReLU(), third), nn.ReLU()]
        else:
            layers.append(conv(weights, name) if f"{name}.weight" in weights else nn.Upsample(scale_factor=2))
    return nn.Sequential(*layers, ToSigned())


def decoder_of(weights: Weights) -> nn.Module:
    return autoencoder_kl(weights) if "decoder.conv_in.weight" in weights else taesd(weights)
