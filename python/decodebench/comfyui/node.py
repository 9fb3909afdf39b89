"""The node that replaces ComfyUI's VAE Decode with a Decoder."""

from __future__ import annotations

import importlib
import logging
import weakref
from typing import Any

import torch

from decodebench.plugin import Invalid, Unsupported
from decodebench.vae.decoder import Decoder

PROGRESS_STEPS = 100
log = logging.getLogger("decodebench")
# This maps each loaded VAE to the node's device and precision, and to their Decoder or the reason that there is none.
decoders: weakref.WeakKeyDictionary[Any, tuple[tuple[str, str], Decoder | str]] = weakref.WeakKeyDictionary()


def ltx_config(model: Any) -> dict[str, Any] | None:
    """Reads from ComfyUI's LTX model the settings that its weights do not show. Returns None for any other VAE."""
    if not hasattr(model, "per_channel_statistics"):
        return None
    residuals = [bool(block.residual) for block in model.decoder.up_blocks if hasattr(block, "residual")]
    return {
        "spatial_padding_mode": model.decoder.conv_in.conv.padding_mode,
        "causal_decoder": bool(model.decoder.causal),
        "upsample_residual": residuals[::-1],
        "decode_timestep": getattr(model, "decode_timestep", None),
    }


def make_decoder(vae: Any, device: str, precision: str) -> Decoder | str:
    """Returns a Decoder for the VAE, or the reason that there can be none."""
    on_cpu = vae.device.type == "cpu"
    target = "cpu" if device == "auto" and on_cpu else device
    dtype = precision if precision != "auto" else "fp32" if target == "cpu" else vae.vae_dtype
    try:
        decoder = Decoder(vae.get_sd(), target, dtype, config=ltx_config(vae.first_stage_model))
    except Invalid as refusal:
        return str(refusal)
    return "it finds no GPU to use" if target == "auto" and decoder.device == "cpu" else decoder


def decoder_for(vae: Any, device: str, precision: str) -> Decoder:
    if vae not in decoders or decoders[vae][0] != (device, precision):
        decoders.pop(vae, None)
        decoders[vae] = (device, precision), make_decoder(vae, device, precision)
    decoder = decoders[vae][1]
    if isinstance(decoder, str):
        raise Unsupported(decoder)
    # Check the padding on every decode, because packs for seamless textures change it in place.
    paddings = ("zeros", "reflect") if decoder.family == "LTX" else ("zeros",)
    for name, module in vae.first_stage_model.named_modules():
        if getattr(module, "padding_mode", "zeros") not in paddings:
            raise Unsupported(f"{name} has {module.padding_mode} padding")
    return decoder


def fast_decode(decoder: Decoder, vae: Any, latent: torch.Tensor) -> torch.Tensor:
    memory, utils = (importlib.import_module(f"comfy.{name}") for name in ("model_management", "utils"))
    # ComfyUI does not track the Decoder's memory. So ask it to make room first, and release the memory afterwards.
    if decoder.device == "cpu" or vae.device.type != "cpu":
        target = torch.device("cpu") if decoder.device == "cpu" else vae.device
        memory.free_memory(vae.memory_used_decode(latent.shape, vae.vae_dtype), target)
        memory.soft_empty_cache()
        decoder.memory_budget = max(int(0.8 * memory.get_free_memory(target)), 1)
    bar = utils.ProgressBar(PROGRESS_STEPS)

    def progress(done: float) -> None:
        memory.throw_exception_if_processing_interrupted()
        bar.update_absolute(int(done * PROGRESS_STEPS))

    # FLUX.2's latent arrives packed and in the sampler's space. The decoder detects that from its channels.
    packed = latent.ndim > 1 and latent.shape[1] != decoder.latent_channels
    space: Any = "sampler" if decoder.family == "LTX" else None if packed else "vae"
    try:
        picture = decoder.decode(latent.float(), space=space, progress=progress)
    finally:
        decoder.release()
    return picture.to(vae.output_device).add_(1).div_(2).clamp_(0, 1).movedim(1, -1)


class FastVaeDecode:
    CATEGORY = "latent"
    DESCRIPTION = "Decodes a latent with decodebench's decoder. A VAE that it cannot run is left to ComfyUI."
    FUNCTION = "decode"
    RETURN_TYPES = ("IMAGE",)

    @classmethod
    def INPUT_TYPES(cls) -> dict[str, Any]:
        return {
            "required": {"samples": ("LATENT",), "vae": ("VAE",)},
            "optional": {
                "device": (
                    ["auto", "cpu", "vulkan", "hip"],
                    {"tooltip": "auto takes a GPU if ComfyUI's VAE is on one"},
                ),
                "precision": (["auto", "fp32", "fp16", "bf16"], {"tooltip": "auto is the VAE's own, or fp32 on a CPU"}),
            },
        }

    def decode(self, samples: dict[str, Any], vae: Any, device: str = "auto", precision: str = "auto") -> tuple[Any]:
        latent = samples["samples"]
        if latent.is_nested:
            latent = latent.unbind()[0]
        vae.throw_exception_if_invalid()
        try:
            images = fast_decode(decoder_for(vae, device, precision), vae, latent)
        except (Unsupported, MemoryError) as reason:
            log.warning("decodebench leaves this decode to ComfyUI: %s", reason)
            images = vae.decode(latent)
        return (images.flatten(0, 1) if images.ndim == 5 else images,)
