#!/usr/bin/env python3
"""Write known answers for the workloads, computed in float64 by diffusers and PyTorch.

    make_golden.py FOLDER [--seed N] [--full]

Needs torch, diffusers and safetensors. Weights are random, stored as fp16, and rounded before the
answers are computed. --full writes the 49M-parameter Stable Diffusion decoder too (99 MB).
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path

import diffusers
import torch
import torch.nn.functional as F
from diffusers import AutoencoderKL, AutoencoderKLWan, AutoencoderTiny
from safetensors.torch import save_file
from torch import Tensor, nn

sys.path.insert(0, str(Path(__file__).parents[2] / "python"))
from decodebench.vae.rivals.families import taehv, taesd
from decodebench.vae.rivals.tiling import Tiling

Tensors = dict[str, Tensor]
Decode = Callable[[Tensor], Tensor]


def save(path: Path, tensors: Tensors, dtype: torch.dtype = torch.float32) -> None:
    save_file({name: t.to(dtype).contiguous().clone() for name, t in tensors.items()}, path)


def noise(*shape: int) -> Tensor:
    return torch.randn(*shape).double()


def randomised(model: nn.Module) -> nn.Module:
    """Move norm scales and all biases off their defaults, so that ignoring one changes the answer."""
    for name, p in model.named_parameters():
        if p.dim() == 1 or name.endswith("gamma"):
            p.add_(0.2 * torch.randn_like(p))
        elif re.search(r"to_(q|k|qkv)\.", name):
            p.mul_(3)  # attention far from uniform
    return model.half().double().eval()


def decoder_half(model: nn.Module) -> Tensors:
    return {k: v for k, v in model.state_dict().items() if k.startswith(("decoder.", "post_quant_conv."))}


def original_names(weights: Tensors, prefix: str = "") -> Tensors:
    """The names of the original Stable Diffusion checkpoints, which ComfyUI uses."""
    rules: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
        (r"up_blocks\.(\d)", lambda m: f"up.{3 - int(m[1])}"),
        (r"mid_block\.resnets\.(\d)", lambda m: f"mid.block_{int(m[1]) + 1}"),
        (r"mid_block\.attentions\.0", "mid.attn_1"),
        ("resnets", "block"),
        (r"upsamplers\.0", "upsample"),
        ("conv_shortcut", "nin_shortcut"),
        ("conv_norm_out", "norm_out"),
        ("group_norm", "norm"),
        (r"to_out\.0", "proj_out"),
        (r"to_([qkv])", r"\1"),
    ]
    renamed = {}
    for name, tensor in weights.items():
        for pattern, replacement in rules:
            name = re.sub(pattern, replacement, name)
        renamed[prefix + name] = tensor[:, :, None, None] if tensor.dim() == 2 else tensor
    return renamed


def blended(decode: Decode, z: Tensor, scheme: str) -> Tensor:
    """Decodes in tiles of 8 cells that overlap by 2, and blends them in float64."""
    torch.set_default_dtype(torch.float64)
    picture = Tiling(scheme, tile=8, overlap=2, scale=8).decode(decode, z)
    torch.set_default_dtype(torch.float32)
    return picture


def kl(widths: tuple[int, ...], depth: int, latent: int) -> AutoencoderKL:
    return randomised(
        AutoencoderKL(
            down_block_types=("DownEncoderBlock2D",) * 4,
            up_block_types=("UpDecoderBlock2D",) * 4,
            block_out_channels=widths,
            layers_per_block=depth - 1,
            latent_channels=latent,
            use_post_quant_conv=latent == 4,
            sample_size=64,
        )
    )


def write_kl(folder: Path) -> None:
    model = kl((32, 64, 64, 64), 2, 4)
    weights = decoder_half(model)
    save(folder / "kl4.diffusers.safetensors", weights, torch.float16)
    save(folder / "kl4.checkpoint.safetensors", original_names(weights, "first_stage_model."), torch.float16)

    def decode(z: Tensor) -> Tensor:
        return model.decode(z).sample

    z, batch, cell = noise(1, 4, 13, 17), noise(2, 4, 4, 6), noise(1, 4, 1, 1)
    # The committed files were made with the generator moved on by one more decoder's worth of weights.
    torch.rand(sum(tensor.numel() for name, tensor in weights.items() if "norm" not in name))
    answers = {"latent": z, "untiled": decode(z)}
    answers |= {scheme: blended(decode, z, scheme) for scheme in ("feather", "comfyui")}
    answers["diffusers"] = model.tiled_decode(z).sample
    answers |= {"batch_latent": batch, "batch": decode(batch), "cell_latent": cell, "cell": decode(cell)}
    save(folder / "kl4.answers.safetensors", answers)
    save(folder / "kl4.latent", {"latent_tensor": z, "latent_format_version_0": torch.empty(0)})

    model, z = kl((32, 32, 64, 64), 2, 16), noise(1, 16, 6, 9)
    save(folder / "kl16.original.safetensors", original_names(decoder_half(model)), torch.float16)
    save(folder / "kl16.answers.safetensors", {"latent": z, "untiled": model.decode(z).sample})


def write_full(folder: Path) -> None:
    model, z = kl((128, 256, 512, 512), 3, 4), noise(1, 4, 9, 12)
    save(folder / "sd.original.safetensors", original_names(decoder_half(model)), torch.float16)
    save(folder / "sd.answers.safetensors", {"latent": z, "untiled": model.decode(z).sample})


def write_tiny(folder: Path) -> None:
    model = AutoencoderTiny(decoder_block_out_channels=(16,) * 4)
    for p in model.decoder.parameters():
        if p.dim() == 4:
            p.mul_(1.8)  # keeps the signal alive through 35 convolutions
    model, z = randomised(model), noise(1, 4, 7, 10)
    save(folder / "taesd.diffusers.safetensors", decoder_half(model), torch.float16)
    save(folder / "taesd.answers.safetensors", {"latent": z, "untiled": model.decode(z).sample})


def write_wan(folder: Path) -> None:
    model, z = randomised(AutoencoderKLWan(base_dim=8)), noise(1, 16, 4, 4, 6)
    save(folder / "wan.diffusers.safetensors", decoder_half(model), torch.float16)
    save(folder / "wan.answers.safetensors", {"latent": z, "untiled": model.decode(z).sample})


def write_clip(folder: Path, name: str, model: nn.Module, z: Tensor, *timestep: Tensor) -> None:
    model = randomised(model)
    statistics = {key: value for key, value in model.state_dict().items() if key.startswith("latents_")}
    save(folder / f"{name}.diffusers.safetensors", decoder_half(model) | statistics, torch.float16)
    save(folder / f"{name}.answers.safetensors", {"latent": z, "untiled": model.decode(z, *timestep).sample})


def write_newer_video(folder: Path) -> None:
    wan = AutoencoderKLWan(
        base_dim=8, z_dim=8, num_res_blocks=1, is_residual=True, in_channels=12, out_channels=12, patch_size=2
    )
    write_clip(folder, "wan22", wan, noise(1, 8, 3, 2, 3))
    four_levels = {
        "latent_channels": 8,
        "decoder_block_out_channels": (8, 16, 32),
        "decoder_layers_per_block": (1, 1, 2, 1),
        "decoder_spatio_temporal_scaling": (True,) * 3,
        "upsample_residual": (True,) * 3,
        "upsample_factor": (1, 2, 2),
        "decoder_causal": False,
    }
    ltx = diffusers.AutoencoderKLLTXVideo(**four_levels, timestep_conditioning=True)
    write_clip(folder, "ltx", ltx, noise(1, 8, 2, 1, 2), torch.tensor([0.05]).double())
    write_clip(folder, "ltx2", diffusers.AutoencoderKLLTX2Video(**four_levels), noise(1, 8, 2, 2, 2))
    ltx23 = diffusers.AutoencoderKLLTX2Video(
        latent_channels=8,
        decoder_block_out_channels=(8, 16, 16, 32),
        decoder_layers_per_block=(1,) * 5,
        decoder_spatio_temporal_scaling=True,
        decoder_inject_noise=False,
        upsample_type=("spatiotemporal", "spatiotemporal", "temporal", "spatial"),
        upsample_residual=False,
        upsample_factor=(1, 2, 1, 2),
        decoder_causal=False,
        decoder_spatial_padding_mode="zeros",
    )
    write_clip(folder, "ltx23", ltx23, noise(1, 8, 2, 2, 1))


def write_qwen21(folder: Path) -> None:
    model = diffusers.AutoencoderKLQwenImage21(
        base_dim=8, decoder_base_dim=8, dim_mult=[1, 1, 2, 4, 4], num_res_blocks=1
    )
    model, z = randomised(model), noise(1, 64, 3, 4)
    save(folder / "qwen21.diffusers.safetensors", decoder_half(model), torch.float16)
    save(folder / "qwen21.answers.safetensors", {"latent": z, "untiled": model.decode(z[:, :, None]).sample[:, :, 0]})


def tiny_conv(name: str, inputs: int, outputs: int, side: int = 3, bias: bool = True) -> Tensors:
    layer = nn.Conv2d(inputs, outputs, side, bias=bias)
    return {f"{name}.{key}": (1.8 * value).half().double() for key, value in layer.state_dict().items()}


def tiny_block(name: str, width: int, frames: int) -> Tensors:
    first = tiny_conv(f"{name}.conv.0", frames * width, width)
    return first | tiny_conv(f"{name}.conv.2", width, width) | tiny_conv(f"{name}.conv.4", width, width)


def write_taeqi(folder: Path) -> None:
    """diffusers cannot build taeqi2_1 or TAEHV, so their answers come from the `pytorch` variant's layers."""
    widths, weights = (32, 16, 16, 16), tiny_conv("0", 64, 32)
    for level, width in enumerate(widths):
        if level > 0:
            weights |= tiny_conv(str(5 * level + 1), widths[level - 1], width, bias=False)
        for place in range(3 if level < 3 else 1):
            weights |= tiny_block(str(5 * level + 2 + place), width, 1)
    weights |= tiny_conv("18", 16, 16)
    model = taesd.torch_decoder({f"decoder.layers.{name}": value for name, value in weights.items()}, {})
    numbered = ((name.split(".", 1), value) for name, value in weights.items())
    renamed = {f"taesd_decoder.{int(number) + 1}.{rest}": value for (number, rest), value in numbered}
    z = noise(1, 64, 3, 4)
    save(folder / "taeqi.comfyui.safetensors", renamed, torch.float16)
    save(folder / "taeqi.answers.safetensors", {"latent": z, "untiled": model(z)})


def write_taehv(folder: Path) -> None:
    widths = 16, 16, 8, 8
    for name, z, times, outputs in (
        ("taehv", noise(1, 16, 3, 3, 4), (1, 2, 2), 3),
        ("taeltx", noise(1, 128, 2, 1, 2), (2, 2, 2), 48),
    ):
        weights = tiny_conv("decoder.1", z.shape[1], widths[0])
        for level, (width, time) in enumerate(zip(widths, times)):
            for place in range(3):
                weights |= tiny_block(f"decoder.{6 * level + 3 + place}", width, 2)
            weights |= tiny_conv(f"decoder.{6 * level + 7}.conv", width, time * width, 1, bias=False)
            weights |= tiny_conv(f"decoder.{6 * level + 8}", width, widths[level + 1], bias=False)
        weights |= tiny_conv("decoder.22", widths[-1], outputs)
        # Most of the picture then lies within the clamp.
        weights["decoder.22.weight"] = (weights["decoder.22.weight"] / 4).half().double()
        weights["decoder.22.bias"] = (weights["decoder.22.bias"] + 0.5).half().double()
        save(folder / f"{name}.original.safetensors", weights, torch.float16)
        save(folder / f"{name}.answers.safetensors", {"latent": z, "untiled": taehv.torch_decoder(weights, {})(z)})


def write_resize(folder: Path) -> None:
    answers: Tensors = {}
    for name, source, target in (("double", (32, 32), (64, 32)), ("odd", (7, 11), (16, 5))):
        dy = noise(2, 3, *target)
        with torch.enable_grad():
            x = noise(2, 3, *source).requires_grad_()
            y = F.interpolate(x, size=target, mode="bicubic", align_corners=False)
            answers |= {f"{name}_dy": dy, f"{name}_dx": torch.autograd.grad(y, x, dy)[0]}
    save(folder / "resize_grad.answers.safetensors", answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--full", action="store_true")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    torch.set_grad_enabled(False)
    writers = [write_kl, write_tiny, write_wan, write_newer_video, write_qwen21, write_taeqi, write_taehv, write_resize]
    for write in writers + [write_full] * args.full:
        torch.manual_seed(args.seed)
        write(args.folder)


if __name__ == "__main__":
    main()
