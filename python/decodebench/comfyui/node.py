"""The node that replaces ComfyUI's VAE Decode."""

from __future__ import annotations

import weakref
from typing import Any

from decodebench.comfyui.model import ComfyModel
from decodebench.vae.dropin.chooser import RACES, Chooser, Settings

# A VAE that ComfyUI unloads takes its chooser with it, and so our copy of its weights.
choosers: weakref.WeakKeyDictionary[Any, Chooser] = weakref.WeakKeyDictionary()


def chooser_for(vae: Any, settings: Settings) -> Chooser:
    try:
        if vae not in choosers or choosers[vae].settings != settings:
            choosers[vae] = Chooser(settings)
        return choosers[vae]
    except TypeError:  # Another pack's VAE can be any object, even one that allows no weak reference.
        return Chooser(settings)


class FastVaeDecode:
    CATEGORY = "latent"
    DESCRIPTION = "Gives VAE Decode's image, with decodebench's decoder wherever that is right and quicker."
    FUNCTION = "decode"
    RETURN_TYPES = ("IMAGE", "STRING")
    RETURN_NAMES = ("IMAGE", "status")
    OUTPUT_TOOLTIPS = ("The decoded image.", "Which decoder ran, why, and by how much it won.")

    @classmethod
    def INPUT_TYPES(cls) -> dict[str, Any]:
        return {
            "required": {"samples": ("LATENT",), "vae": ("VAE",)},
            "optional": {
                "device": (["auto", "cpu", "vulkan", "hip"], {"tooltip": "auto is where ComfyUI's VAE computes"}),
                "precision": (["auto", "fp32", "fp16", "bf16"], {"tooltip": "auto is the VAE's own, or fp32 on a CPU"}),
                "race": (list(RACES), {"tooltip": "When to time both decoders, once, and keep the quicker"}),
                "strict": ("BOOLEAN", {"default": False, "tooltip": "Fails where our decoder cannot be used"}),
            },
        }

    def decode(
        self,
        samples: dict[str, Any],
        vae: Any,
        device: str = "auto",
        precision: str = "auto",
        race: str = "auto",
        strict: bool = False,
    ) -> tuple[Any, str]:
        latent = samples["samples"]
        if latent.is_nested:
            latent = latent.unbind()[0]
        device_setting, dtype = (None if choice == "auto" else choice for choice in (device, precision))
        chooser = chooser_for(vae, Settings(device_setting, dtype, strict=strict, race=race))
        images = chooser.decode(ComfyModel(vae), latent)
        if images is None:
            images = vae.decode(latent)
        return images.flatten(0, 1) if images.ndim == 5 else images, str(chooser.status)
