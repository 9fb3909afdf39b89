"""Makes a small VAE of each family, for diffusers and for the stand-in of ComfyUI, with a latent that fits it."""

import sys
from pathlib import Path

import diffusers
import torch
from known import golden
from safetensors.torch import load_file

STAND_IN = Path(__file__).with_name("stand_in")
sys.path.insert(0, str(STAND_IN))
from comfy import sd  # noqa: E402


def kl(cls=diffusers.AutoencoderKL, **changes):
    blocks = {"down_block_types": ("DownEncoderBlock2D",) * 3, "up_block_types": ("UpDecoderBlock2D",) * 3}
    return cls(**{**blocks, "block_out_channels": (32, 32, 64), "sample_size": 32, **changes}).eval()


def wan(**changes):
    return diffusers.AutoencoderKLWan(base_dim=8, num_res_blocks=1, **changes).eval()


LTX = {"decoder_block_out_channels": (16, 32, 64), "decoder_layers_per_block": (1,) * 4, "layers_per_block": (0,) * 5}
LTX_095 = {
    "block_out_channels": (8,) * 4,
    "decoder_spatio_temporal_scaling": (True,) * 3,
    "upsample_residual": (True,) * 3,
    "upsample_factor": (2,) * 3,
    "timestep_conditioning": True,
}
LTX_2 = {"block_out_channels": (256,) * 4, "spatial_compression_ratio": 32}
WAN_22 = {"is_residual": True, "z_dim": 48, "in_channels": 12, "out_channels": 12, "patch_size": 2}
DIFFUSERS = {
    "kl": (kl, (2, 4, 11, 9)),
    "flux": (lambda: kl(latent_channels=16, use_post_quant_conv=False, norm_num_groups=8), (1, 16, 5, 6)),
    "flux2": (lambda: diffusers.AutoencoderKLFlux2(block_out_channels=(32,) * 4, layers_per_block=1), (1, 32, 4, 5)),
    "tiny": (lambda: diffusers.AutoencoderTiny(decoder_block_out_channels=(16,) * 4), (2, 4, 5, 7)),
    "wan": (wan, (1, 16, 4, 4, 5)),
    "wan22": (lambda: wan(**WAN_22, scale_factor_spatial=16), (1, 48, 2, 2, 3)),
    "wan12": (lambda: wan(out_channels=12), (1, 16, 2, 4, 5)),
    "qwen": (lambda: diffusers.AutoencoderKLQwenImage(base_dim=8, num_res_blocks=1), (1, 16, 1, 4, 5)),
    "qwen21": (lambda: diffusers.AutoencoderKLQwenImage21(base_dim=8, decoder_base_dim=8), (2, 64, 1, 2, 3)),
    "ltx": (lambda: diffusers.AutoencoderKLLTXVideo(**LTX, **LTX_095), (1, 128, 2, 2, 3)),
    "ltx2": (lambda: diffusers.AutoencoderKLLTX2Video(**LTX, **LTX_2), (1, 128, 2, 2, 3)),
}


def diffusers_vae(family):
    """Returns the VAE, and the arguments of its `decode`."""
    make, shape = DIFFUSERS[family]
    vae = make().eval()
    if family == "tiny":  # With PyTorch's initial weights, the latent would hardly reach the picture.
        for weight in vae.decoder.parameters():
            weight.data *= 1.8
    return vae, [torch.randn(shape), *([torch.tensor([0.03])] if family == "ltx" else [])]


def comfyui_taesd():
    weights = {"vae_scale": torch.tensor(0.5), "vae_shift": torch.tensor(0.25)}
    for name, value in load_file(golden("taesd.diffusers")).items():
        if name.startswith("decoder."):
            _, _, number, rest = name.split(".", 3)
            weights[f"taesd_decoder.{int(number) + 1}.{rest}"] = value
    return weights


def comfyui_taeqi():
    scaling = {"vae_scale": 0.5 + torch.rand(64, 1, 1), "vae_shift": torch.randn(64, 1, 1)}
    return {**load_file(golden("taeqi.comfyui")), **scaling}


COMFYUI = {
    "kl": (lambda: load_file(golden("kl16.original")), (2, 16, 5, 4)),
    "taesd": (comfyui_taesd, (1, 4, 5, 7)),
    "taeqi": (comfyui_taeqi, (1, 64, 3, 2)),
    "taehv": (lambda: load_file(golden("taehv.original")), (2, 16, 4, 3, 2)),
    "wan": (lambda: wan().state_dict(), (1, 16, 4, 3, 2)),
    "qwen21": (lambda: DIFFUSERS["qwen21"][0]().state_dict(), (1, 64, 3, 2)),
}


def comfyui_vae(family):
    weights, shape = COMFYUI[family]
    return sd.VAE(sd={name: value.float() for name, value in weights().items()}), torch.randn(shape)
