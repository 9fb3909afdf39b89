"""Describes a comfy.sd.VAE to the chooser, and keeps our memory in step with ComfyUI's."""

from __future__ import annotations

import importlib
import re
from typing import Any

import torch

from decodebench.plugin import Unsupported
from decodebench.vae.decoder import Decoder
from decodebench.vae.dropin.model import Model, with_axes_of
from decodebench.vae.dropin.survey import Survey

PROGRESS_STEPS = 100
# The share of the free memory that a decode may take.
USABLE_SHARE = 0.9
# ComfyUI writes these attributes on a model's layers as it loads and unloads them.
BOOKKEEPING = re.compile(
    r"(prev_comfy|comfy|model|current|lowvram|dynamic)_|\w+_(comfy_model_dtype|lowvram_function)$"
    r"|(_v|_pin|_prefetch|seed_key|skip_injection|device)(_|$)"
)
ENCODING_PARTS = ("encoder", "taesd_encoder", "quant_conv", "conv1", "regularization", "loss")


class ComfyModel(Model):
    def __init__(self, vae: Any) -> None:
        self.vae = vae
        self.memory = importlib.import_module("comfy.model_management")
        self.interruptions = (self.memory.InterruptProcessingException,)

    def survey(self) -> Survey:
        vae = self.vae
        vae.throw_exception_if_invalid()
        # ComfyUI applies these only when it loads the model for a decode of its own.
        for patches in ("patches", "object_patches", "weight_wrapper_patches", "hook_patches"):
            if getattr(vae.patcher, patches, None):
                raise Unsupported(f"the VAE has {patches.replace('_', ' ')}, which only ComfyUI can apply")
        applied = getattr(vae.first_stage_model, "current_weight_patches_uuid", None)
        if applied not in (None, getattr(vae.patcher, "patches_uuid", None)) or getattr(
            vae.patcher, "hook_backup", None
        ):
            raise Unsupported("the weights hold the patches of a clone of this VAE, which only ComfyUI can remove")
        survey = Survey(BOOKKEEPING)
        for name in ("decode", "process_output", "latent_dim", "output_device"):
            survey.add(f"vae.{name}", getattr(vae, name))
        if hasattr(vae, "vae_output_dtype"):
            survey.add("vae.vae_output_dtype", vae.vae_output_dtype())
        survey.add_module("", vae.first_stage_model, ENCODING_PARTS)
        return survey

    def placement(self, survey: Survey) -> tuple[torch.device, torch.dtype]:
        return self.vae.device, self.vae.vae_dtype

    def weights(self, survey: Survey) -> tuple[dict[str, Any], dict[str, Any]]:
        """Reads from the model those settings that its weights do not show."""
        model, config = self.vae.first_stage_model, {}
        if "decoder.up_blocks.0.res_blocks.0.conv1.conv.weight" in survey.tensors:  # LTX
            residuals = [bool(block.residual) for block in model.decoder.up_blocks if hasattr(block, "residual")]
            config = {
                "spatial_padding_mode": model.decoder.conv_in.conv.padding_mode,
                "causal_decoder": bool(model.decoder.causal),
                "upsample_residual": residuals[::-1],
                "decode_timestep": getattr(model, "decode_timestep", None),
            }
        elif "decoder.22.bias" in survey.tensors:  # TAEHV
            is_leaky = isinstance(model.decoder[2], torch.nn.LeakyReLU)
            config = {"clip_output": False, "act_fn": "leaky_relu" if is_leaky else "relu"}
        return survey.state_dict(), config

    def decode_stock(self, latent: torch.Tensor) -> torch.Tensor:
        return self.vae.decode(latent)  # type: ignore[no-any-return]

    def decode_ours(self, decoder: Decoder, latent: torch.Tensor, *, is_trial: bool) -> torch.Tensor:
        if latent.ndim != self.vae.latent_dim + 2:
            raise Unsupported(f"the latent has {latent.ndim} axes, and this VAE's own have {self.vae.latent_dim + 2}")
        latent = self.decoder_input(decoder, latent)
        space: Any = "sampler" if decoder.family == "LTX" else None
        bar = None if is_trial else importlib.import_module("comfy.utils").ProgressBar(PROGRESS_STEPS)

        def progress(done: float) -> None:
            self.memory.throw_exception_if_processing_interrupted()
            if bar is not None:
                bar.update_absolute(int(done * PROGRESS_STEPS))

        try:
            self.fit_in_memory(decoder, latent, space)
            picture = with_axes_of(latent, decoder.decode(latent, space=space, progress=progress))
        finally:
            decoder.release()  # ComfyUI cannot take this memory back when it needs it.
        if decoder.family == "TAEHV":
            picture.add_(1).div_(2)  # ComfyUI's model gives values between 0 and 1.
        return self.vae.process_output(picture.to(self.vae.output_device)).movedim(1, -1)  # type: ignore[no-any-return]

    def decoder_input(self, decoder: Decoder, latent: torch.Tensor) -> torch.Tensor:
        """Does to the latent what ComfyUI's model does before its decoder runs."""
        model = self.vae.first_stage_model
        if decoder.family == "LTX" and getattr(model, "timestep_conditioning", False):
            noise = torch.randn_like(latent.to(self.vae.device, self.vae.vae_dtype)).to(latent.device)
            latent = torch.lerp(latent.float(), noise.float(), float(model.decode_noise_scale))
        elif decoder.family == "TAESD":
            latent = (latent.float() - model.vae_shift.to(latent.device)) * model.vae_scale.to(latent.device)
        elif decoder.family == "TAEHV":
            latent = model.process_in(latent.float())
        return latent.float()

    def fit_in_memory(self, decoder: Decoder, latent: torch.Tensor, space: Any) -> None:
        """Asks ComfyUI for what this decode needs. If it cannot free that much, the decode is tiled exactly."""
        if (target := self.managed_device(decoder.device)) is None:
            return
        decoder.memory_budget = None
        needed = int(decoder.needed_bytes(latent, space=space) / USABLE_SHARE)
        self.make_room(needed, decoder.device)
        if (free := self.memory.get_free_memory(target)) < needed:
            decoder.memory_budget = max(int(USABLE_SHARE * free), 1)

    def make_room(self, size: int, device: str) -> None:
        if (target := self.managed_device(device)) is not None:
            self.memory.free_memory(size, target)
            self.memory.soft_empty_cache()  # What PyTorch has cached counts as free, but we could not allocate it.

    def managed_device(self, device: str) -> torch.device | None:
        """Returns ComfyUI's name for our device, or None for a GPU that ComfyUI is not using."""
        if device == "cpu":
            return torch.device("cpu")
        return None if self.vae.device.type == "cpu" else self.vae.device
