"""AutoencoderKL, the decoder of Stable Diffusion and FLUX. Its widths and depths are read from its weights."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from decodebench.vae.rivals.families.common import (
    Config,
    Residual,
    Weights,
    conv,
    count,
    group_norm,
    rename,
    with_weights,
)

ATTENTION = "decoder.mid_block.attentions.0"
FIRST_CONV_OF_LEVEL = "decoder.up_blocks.{}.resnets.0.conv1.weight"
# The keys with which a config can switch a part off, and the prefix of that part's weights.
OPTIONAL_PARTS = {"use_post_quant_conv": "post_quant_conv.", "mid_block_add_attention": "decoder.mid_block.attentions."}
# These turn the original names, and diffusers' older ones, into diffusers' present names.
RENAME_RULES = [
    (r"^decoder\.post_quant_conv", "post_quant_conv"),
    (r"mid\.block_1", "mid_block.resnets.0"),
    (r"mid\.block_2", "mid_block.resnets.1"),
    (r"mid\.attn_1", "mid_block.attentions.0"),
    (r"(attentions\.0)\.norm\.", r"\1.group_norm."),
    (r"(attentions\.0)\.([qkv])(uery|ey|alue)?\.", r"\1.to_\2."),
    (r"(attentions\.0)\.proj_(out|attn)", r"\1.to_out.0"),
    (r"\.block\.", ".resnets."),
    (r"\.upsample\.", ".upsamplers.0."),
    (r"nin_shortcut", "conv_shortcut"),
    (r"decoder\.norm_out", "decoder.conv_norm_out"),
]


def matches(names: Collection[str]) -> bool:
    return "decoder.conv_in.weight" in names


def diffusers_names(names: list[str]) -> dict[str, str]:
    names = [name for name in names if name.startswith(("decoder.", "post_quant_conv."))]
    # The original naming counts levels from the largest picture, and diffusers from the smallest.
    last = max((int(match[1]) for name in names if (match := re.match(r"decoder\.up\.(\d+)", name))), default=0)
    rules = RENAME_RULES + [(rf"\.up\.{level}\.", f".up_blocks.{last - level}.") for level in range(last + 1)]
    return {name: rename(name, rules) for name in names}


def bare_decoder_names(names: list[str]) -> dict[str, str]:
    """Like `diffusers_names`, for a decoder that was saved without its autoencoder. It is empty for any other file."""
    prefixed = [f"decoder.{name}" for name in names]
    renamed = diffusers_names(prefixed) if matches(prefixed) else {}
    return {old.removeprefix("decoder."): new for old, new in renamed.items()}


def as_diffusers_loads(weights: Weights, config: Config) -> Weights:
    """Drops the parts that the config switches off, and turns the attention's 1x1 convolutions into linear layers."""
    unused = tuple(prefix for key, prefix in OPTIONAL_PARTS.items() if config.get(key) is False)
    return {
        name: weight.flatten(1) if re.search(r"\.to_(q|k|v|out\.0)\.weight", name) else weight
        for name, weight in weights.items()
        if not name.startswith(unused)
    }


def norm_groups(config: Config) -> int:
    return int(config.get("norm_num_groups") or 32)


class Attention(nn.Module):
    def __init__(self, norm: nn.Module, weights: Weights) -> None:
        super().__init__()
        self.norm = norm
        width = len(weights[f"{ATTENTION}.to_q.weight"])
        self.query, self.key, self.value, self.out = (
            with_weights(nn.Linear(width, width, device="meta"), weights, f"{ATTENTION}.to_{part}")
            for part in ("q", "k", "v", "out.0")
        )

    def forward(self, x: Tensor) -> Tensor:
        tokens = self.norm(x).flatten(2).transpose(1, 2).unsqueeze(1)
        attended = F.scaled_dot_product_attention(self.query(tokens), self.key(tokens), self.value(tokens))
        return x + self.out(attended).squeeze(1).transpose(1, 2).reshape(x.shape)


def torch_decoder(weights: Weights, config: Config) -> nn.Module:
    def norm(name: str) -> nn.Module:
        return group_norm(weights, name, norm_groups(config), 1e-6)

    def optional_conv(name: str) -> nn.Module:
        return conv(weights, name) if f"{name}.weight" in weights else nn.Identity()

    def resnet(name: str) -> nn.Module:
        halves = [(norm(f"{name}.norm{i}"), nn.SiLU(), conv(weights, f"{name}.conv{i}")) for i in (1, 2)]
        return Residual(optional_conv(f"{name}.conv_shortcut"), *halves[0], *halves[1])

    layers = [
        optional_conv("post_quant_conv"),
        conv(weights, "decoder.conv_in"),
        resnet("decoder.mid_block.resnets.0"),
        Attention(norm(f"{ATTENTION}.group_norm"), weights) if f"{ATTENTION}.to_q.weight" in weights else nn.Identity(),
        resnet("decoder.mid_block.resnets.1"),
    ]
    for number in range(count(weights, FIRST_CONV_OF_LEVEL)):
        level = f"decoder.up_blocks.{number}"
        layers += [resnet(f"{level}.resnets.{i}") for i in range(count(weights, level + ".resnets.{}.conv1.weight"))]
        if f"{level}.upsamplers.0.conv.weight" in weights:
            layers += [nn.Upsample(scale_factor=2), conv(weights, f"{level}.upsamplers.0.conv")]
    return nn.Sequential(*layers, norm("decoder.conv_norm_out"), nn.SiLU(), conv(weights, "decoder.conv_out"))


def diffusers_model(diffusers: Any, weights: Weights, config: Config, _parameters: dict[str, Any]) -> Any:
    levels = reversed(range(count(weights, FIRST_CONV_OF_LEVEL)))
    widths = [len(weights[FIRST_CONV_OF_LEVEL.format(level)]) for level in levels]
    return diffusers.AutoencoderKL(
        latent_channels=weights["decoder.conv_in.weight"].shape[1],
        out_channels=len(weights["decoder.conv_out.weight"]),
        block_out_channels=widths,
        layers_per_block=count(weights, "decoder.up_blocks.0.resnets.{}.conv1.weight") - 1,
        down_block_types=["DownEncoderBlock2D"] * len(widths),
        up_block_types=["UpDecoderBlock2D"] * len(widths),
        use_post_quant_conv="post_quant_conv.weight" in weights,
        mid_block_add_attention=f"{ATTENTION}.to_q.weight" in weights,
        norm_num_groups=norm_groups(config),
    )
