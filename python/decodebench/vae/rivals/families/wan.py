"""The decoders of Wan 2.1, Wan 2.2 and Qwen-Image 2.1. Only Wan 2.1 has a version in plain torch.nn layers."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from decodebench.plugin import Unsupported
from decodebench.vae.rivals.families.common import UNSUPPORTED_VIDEO, Config, Residual, Weights, count, rename

ATTENTION = "decoder.mid_block.attentions.0"
FIRST_CONV_OF_LEVEL = "decoder.up_blocks.{}.resnets.0.conv1.weight"
ORIGINAL_LAST_NORM = "decoder.head.0.gamma"
# These turn the original names into diffusers' names.
RENAME_RULES = [
    (r"^conv2", "post_quant_conv"),
    (r"decoder\.conv1", "decoder.conv_in"),
    (r"middle\.0", "mid_block.resnets.0"),
    (r"middle\.1", "mid_block.attentions.0"),
    (r"middle\.2", "mid_block.resnets.1"),
    (r"residual\.0", "norm1"),
    (r"residual\.2", "conv1"),
    (r"residual\.3", "norm2"),
    (r"residual\.6", "conv2"),
    (r"\.shortcut", ".conv_shortcut"),
    (r"head\.0", "norm_out"),
    (r"head\.2", "conv_out"),
]


def matches(names: Collection[str]) -> bool:
    return ORIGINAL_LAST_NORM in names or "decoder.norm_out.gamma" in names


def diffusers_names(names: list[str]) -> dict[str, str]:
    is_original = ORIGINAL_LAST_NORM in names
    names = [name for name in names if name.startswith(("decoder.", "conv2." if is_original else "post_quant_conv."))]
    rules = list(RENAME_RULES) if is_original else []
    if any(".upsamples.0.upsamples." in name for name in names):  # Wan 2.2's original naming nests its levels.
        rules += [
            (r"upsamples\.(\d+)\.upsamples\.\d+\.(?=resample|time_conv)", r"up_blocks.\1.upsampler."),
            (r"upsamples\.(\d+)\.upsamples", r"up_blocks.\1.resnets"),
        ]
        return {name: rename(name, rules) for name in names}
    # Wan 2.1's original naming numbers its blocks and upsamplers in one sequence.
    level = block = 0
    for number in sorted({int(match[1]) for name in names if (match := re.search(r"upsamples\.(\d+)", name))}):
        is_upsampler = f"decoder.upsamples.{number}.resample.1.weight" in names
        part = "upsamplers.0" if is_upsampler else f"resnets.{block}"
        rules.append((rf"upsamples\.{number}\.", f"up_blocks.{level}.{part}."))
        level, block = (level + 1, 0) if is_upsampler else (level, block + 1)
    return {name: rename(name, rules) for name in names}


class CausalConv(nn.Module):
    """Convolves each frame. A filter that spans three frames also sees the two before, which are cached."""

    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        weight = weights[f"{name}.weight"]
        self.weight = nn.Parameter(weight if weight.ndim == 5 else weight.unsqueeze(2))
        self.bias = nn.Parameter(weights[f"{name}.bias"])
        self.cached_frames: Tensor | None = None

    def forward(self, x: Tensor) -> Tensor:
        frames, side = self.weight.shape[2:4]
        if frames > 1:
            x = F.pad(x, (0, 0, 0, 0, 2, 0)) if self.cached_frames is None else torch.cat([self.cached_frames, x], 2)
            self.cached_frames = x[:, :, -2:].clone()
        return F.conv3d(x, self.weight, self.bias, padding=(0, side // 2, side // 2))


class RmsNorm(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        gamma = weights[f"{name}.gamma"]
        self.gain = nn.Parameter(gamma.reshape(-1, 1, 1, 1) * len(gamma) ** 0.5)

    def forward(self, x: Tensor) -> Tensor:
        return F.normalize(x, dim=1) * self.gain


class Attention(nn.Module):
    def forward(self, qkv: Tensor) -> Tensor:
        tokens = qkv.flatten(3).permute(0, 2, 3, 1)
        attended = F.scaled_dot_product_attention(*(part.contiguous() for part in tokens.chunk(3, -1)))
        return attended.permute(0, 3, 1, 2).unflatten(3, qkv.shape[3:])


class DoubleFrames(nn.Module):
    """Turns each frame into two, except for the clip's first frame, which passes unchanged."""

    def __init__(self, conv: CausalConv) -> None:
        super().__init__()
        self.conv = conv
        self.at_first_frame = True

    def forward(self, x: Tensor) -> Tensor:
        is_first, self.at_first_frame = self.at_first_frame, False
        return x if is_first else torch.stack(self.conv(x).chunk(2, 1), 3).flatten(2, 3)


class FrameByFrame(nn.Module):
    """Runs its layers on one latent frame at a time, as the original decoder does."""

    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, latent: Tensor) -> Tensor:
        for module in self.modules():
            if isinstance(module, CausalConv):
                module.cached_frames = None
            if isinstance(module, DoubleFrames):
                module.at_first_frame = True
        return torch.cat([self.layers(frame) for frame in latent.split(1, 2)], 2).clamp(-1, 1)


def is_qwen21(weights: Weights) -> bool:
    """Whether the decoder is for pictures, so that its filters span one frame."""
    return weights["decoder.conv_out.weight"][0, 0].numel() == 9


def as_diffusers_loads(weights: Weights) -> Weights:
    """Removes the time axis from the filters of Qwen-Image 2.1's original file."""
    if not is_qwen21(weights):
        return weights
    return {name: weight[:, :, -1] if weight.ndim == 5 else weight for name, weight in weights.items()}


def torch_decoder(weights: Weights, config: Config) -> nn.Module:
    if is_qwen21(weights):
        raise Unsupported("it has no Qwen-Image 2.1; the variant 'diffusers' does")
    if "decoder.up_blocks.0.upsamplers.0.resample.1.weight" not in weights or (config.get("patch_size") or 1) > 1:
        raise Unsupported(UNSUPPORTED_VIDEO)

    def conv(name: str) -> CausalConv:
        return CausalConv(weights, name)

    def resnet(name: str) -> nn.Module:
        halves = [(RmsNorm(weights, f"{name}.norm{i}"), nn.SiLU(), conv(f"{name}.conv{i}")) for i in (1, 2)]
        shortcut = conv(f"{name}.conv_shortcut") if f"{name}.conv_shortcut.weight" in weights else nn.Identity()
        return Residual(shortcut, *halves[0], *halves[1])

    attention = RmsNorm(weights, f"{ATTENTION}.norm"), conv(f"{ATTENTION}.to_qkv"), Attention()
    layers = [
        conv("post_quant_conv"),
        conv("decoder.conv_in"),
        resnet("decoder.mid_block.resnets.0"),
        Residual(nn.Identity(), *attention, conv(f"{ATTENTION}.proj")),
        resnet("decoder.mid_block.resnets.1"),
    ]
    for number in range(count(weights, FIRST_CONV_OF_LEVEL)):
        level = f"decoder.up_blocks.{number}"
        layers += [resnet(f"{level}.resnets.{i}") for i in range(count(weights, level + ".resnets.{}.conv1.weight"))]
        if f"{level}.upsamplers.0.time_conv.weight" in weights:
            layers.append(DoubleFrames(conv(f"{level}.upsamplers.0.time_conv")))
        if f"{level}.upsamplers.0.resample.1.weight" in weights:
            layers += [nn.Upsample(scale_factor=(1, 2, 2)), conv(f"{level}.upsamplers.0.resample.1")]
    return FrameByFrame(*layers, RmsNorm(weights, "decoder.norm_out"), nn.SiLU(), conv("decoder.conv_out"))


def diffusers_model(diffusers: Any, weights: Weights, config: Config, _parameters: dict[str, Any]) -> Any:
    def doubles_frames(level: int) -> bool:
        upsamplers = (f"decoder.up_blocks.{level}.{name}" for name in ("upsamplers.0", "upsampler"))
        return any(f"{upsampler}.time_conv.weight" in weights for upsampler in upsamplers)

    levels = list(reversed(range(count(weights, FIRST_CONV_OF_LEVEL))))
    out_channels, base_width = weights["decoder.conv_out.weight"].shape[:2]
    is_residual = "decoder.up_blocks.0.upsampler.resample.1.weight" in weights
    is_wan22 = is_residual and out_channels == 12 and "out_channels" not in config
    return (diffusers.AutoencoderKLQwenImage21 if is_qwen21(weights) else diffusers.AutoencoderKLWan)(
        in_channels=out_channels,
        out_channels=out_channels,
        patch_size=config.get("patch_size", 2 if is_wan22 else None),
        is_residual=is_residual,
        decoder_base_dim=base_width,
        base_dim=base_width,
        z_dim=weights["decoder.conv_in.weight"].shape[1],
        dim_mult=[len(weights[FIRST_CONV_OF_LEVEL.format(level)]) // base_width for level in levels],
        num_res_blocks=count(weights, "decoder.up_blocks.0.resnets.{}.conv1.weight") - 1,
        temperal_downsample=[doubles_frames(level) for level in levels[1:]],
    )
