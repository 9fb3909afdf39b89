"""A decoder's weights from any file that the workload accepts, under diffusers' names."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

import torch

from decodebench.vae.rivals.tensor_files import TensorFiles

Weights = dict[str, torch.Tensor]


class Described(Weights):
    """With the keys of the model's own description, which the workload has checked."""

    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        super().__init__(weights)
        self.config = config


OPTIONAL_PARTS = {"use_post_quant_conv": "post_quant_conv.", "mid_block_add_attention": "decoder.mid_block.attentions."}
# Applied in order, to the original names and to diffusers' older ones.
RENAMINGS = [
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


WAN_RENAMINGS = [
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


def rename(name: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        name = re.sub(pattern, replacement, name)
    return name


def autoencoder_names(names: list[str]) -> dict[str, str]:
    names = [name for name in names if name.startswith(("decoder.", "post_quant_conv."))]
    # The original numbers its levels from the largest picture.
    last = max((int(found[1]) for name in names if (found := re.match(r"decoder\.up\.(\d+)", name))), default=0)

    def renamed(name: str) -> str:
        name = rename(name, RENAMINGS)
        return re.sub(r"\.up\.(\d+)", lambda found: f".up_blocks.{last - int(found[1])}", name)

    return {name: renamed(name) for name in names}


def wan_names(names: list[str]) -> dict[str, str]:
    original = "decoder.head.0.gamma" in names
    names = [name for name in names if name.startswith(("decoder.", "conv2." if original else "post_quant_conv."))]
    rules = list(WAN_RENAMINGS) if original else []
    if any(".upsamples.0.upsamples." in name for name in names):  # Wan 2.2
        rules += [
            (r"upsamples\.(\d+)\.upsamples\.\d+\.(?=resample|time_conv)", r"up_blocks.\1.upsampler."),
            (r"upsamples\.(\d+)\.upsamples", r"up_blocks.\1.resnets"),
        ]
        return {name: rename(name, rules) for name in names}
    # The original of Wan 2.1 numbers its blocks and upsamplers in one sequence.
    level = block = 0
    for number in sorted({int(found[1]) for name in names if (found := re.search(r"upsamples\.(\d+)", name))}):
        upsamples = f"decoder.upsamples.{number}.resample.1.weight" in names
        part = "upsamplers.0" if upsamples else f"resnets.{block}"
        rules.append((rf"upsamples\.{number}\.", f"up_blocks.{level}.{part}."))
        level, block = (level + 1, 0) if upsamples else (level, block + 1)
    return {name: rename(name, rules) for name in names}


def ltx_names(names: list[str]) -> dict[str, str]:
    def level(found: re.Match[str]) -> str:
        """The original numbers its levels and upsamplers in one sequence."""
        number = int(found[1])
        return f"up_blocks.{number // 2}.upsamplers.0" if number % 2 else f"up_blocks.{number // 2 - 1}"

    def renamed(name: str) -> str:
        name = re.sub(r"up_blocks\.(\d+)", level, name)
        return rename(name, [(r"up_blocks\.-1", "mid_block"), ("res_blocks", "resnets"), (r"\.last_", ".")])

    original = any(".res_blocks." in name for name in names)
    return {name: renamed(name) if original else name for name in names if name.startswith("decoder.")}


def taesd_names(names: list[str]) -> dict[str, str]:
    for scope, first in (("", 1), ("taesd_decoder.", 1), ("decoder.layers.", 0)):
        if f"{scope}{first + 2}.conv.0.weight" in names:
            found = (re.fullmatch(re.escape(scope) + r"(\d+)(\..*)", name) for name in names)
            return {one[0]: f"decoder.layers.{int(one[1]) - first}{one[2]}" for one in found if one}
    return {}


def description_of(path: Path, files: TensorFiles) -> dict[str, Any]:
    beside = path.with_name("config.json")
    if path.name.startswith("diffusion_pytorch_model") and beside.exists():
        return json.loads(beside.read_bytes())
    try:
        whole = json.loads(files.metadata.get("config", "{}"))
        return dict(whole["vae"] if "vae" in whole or not whole["_class_name"].startswith("Autoencoder") else whole)
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}


def decoder_names(stored: list[str]) -> dict[str, str]:
    """From the file's names to diffusers'."""
    if "conv_in.weight" in stored:  # a decoder that was saved by itself
        whole = autoencoder_names([f"decoder.{name}" for name in stored])
        return {old.removeprefix("decoder."): new for old, new in whole.items()}
    for prefix in ("", "first_stage_model.", "vae."):
        names = [name[len(prefix) :] for name in stored if name.startswith(prefix)]
        if "decoder.head.0.gamma" in names or "decoder.norm_out.gamma" in names:
            wanted = wan_names(names)
        elif "decoder.conv_in.conv.weight" in names:
            wanted = ltx_names(names)
        else:
            wanted = autoencoder_names(names) if "decoder.conv_in.weight" in names else taesd_names(names)
        if wanted:
            return {prefix + old: new for old, new in wanted.items()}
    return {}


def read_weights(path: str, as_stored: bool = False) -> Described:
    """In fp32. Of a whole checkpoint, only the decoder is read, unless all is wanted `as_stored`."""
    files = TensorFiles(Path(path))
    if as_stored:
        return Described({name: files.read(name) for name in files.names()}, description_of(Path(path), files))
    weights = Described({}, description_of(Path(path), files))
    unused = tuple(scope for key, scope in OPTIONAL_PARTS.items() if weights.config.get(key) is False)
    for old, new in decoder_names(files.names()).items():
        if not new.startswith(unused):
            value = files.read(old)
            # The original's attention has 1x1 convolutions where diffusers' has linear layers.
            weights[new] = value.flatten(1) if re.search(r"\.to_(q|k|v|out\.0)\.weight", new) else value
    if not weights:
        raise ValueError(f"{path} holds no AutoencoderKL, LTX, TAESD or Wan decoder")
    return weights


def groups_of(weights: Weights) -> int:
    """Of AutoencoderKL's norms."""
    return int(getattr(weights, "config", {}).get("norm_num_groups") or 32)


def count(weights: Weights, pattern: str) -> int:
    """How many of the names that the pattern gives for 0, 1, ... are there."""
    number = 0
    while pattern.format(number) in weights:
        number += 1
    return number
