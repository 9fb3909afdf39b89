"""Describes diffusers' VAEs to the chooser: which method is replaced, what it depends on, and how it is called."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable
from typing import Any, ClassVar

import torch

from decodebench.plugin import Unsupported
from decodebench.vae.decoder import Decoder
from decodebench.vae.dropin.model import Model, with_axes_of
from decodebench.vae.dropin.survey import Survey

# What wraps the decoder's own `forward`, as offloading does, runs around ours just as it does around the stock one.
AROUND_FORWARD = frozenset(
    "forward _old_forward _hf_hook _diffusers_hook _compiled_call_impl _forward_hooks _forward_pre_hooks".split()
)


def first_convolution(decoder: torch.nn.Module) -> Any:
    return next(module for module in decoder.modules() if isinstance(module, (torch.nn.Conv2d, torch.nn.Conv3d)))


class DiffusersModel(Model):
    """One call of the replaced method. This base class serves the picture VAEs.

    They tile and slice around a plain decoder. Only that decoder is replaced, so their own code still does the rest.
    """

    METHOD: ClassVar[str] = "forward"

    def __init__(self, vae: Any, stock: Callable[..., Any], call: inspect.BoundArguments) -> None:
        call.apply_defaults()
        self.vae, self.stock = vae, stock
        self.latent: Any = call.args[0] if call.args else None
        self.options = dict(list(call.arguments.items())[1:])

    @classmethod
    def example_arguments(cls, vae: Any) -> list[Any]:
        layer = first_convolution(vae.decoder)
        return [layer.weight.new_zeros(1, layer.in_channels, 1, 1)]

    def survey(self) -> Survey:
        survey = Survey()
        survey.add("decoder.forward", self.stock)
        survey.add_module("decoder", self.vae.decoder, AROUND_FORWARD)
        self.survey_options(survey)
        return survey

    def survey_options(self, _survey: Survey) -> None:
        for name, value in self.options.items():
            if value is not None:
                raise Unsupported(f"our decoder takes no {name}")

    def placement(self, survey: Survey) -> tuple[torch.device, torch.dtype]:
        weight = first_convolution(self.vae.decoder).weight
        return weight.device, weight.dtype

    def weights(self, survey: Survey) -> tuple[dict[str, Any], dict[str, Any]]:
        state = survey.state_dict()
        # fuse_qkv_projections() adds a joined copy of three layers, and unfusing leaves it there, unused.
        for name in [name for name in state if ".to_qkv." in name]:
            joined = state.pop(name)
            if "Fused" in type(self.vae.get_submodule(name.split(".to_qkv.")[0]).processor).__name__:
                state.update(zip((name.replace("to_qkv", part) for part in ("to_q", "to_k", "to_v")), joined.chunk(3)))
        # The VAE's config is not used, because it no longer describes a decoder that has been replaced.
        last_norm = getattr(self.vae.decoder, "conv_norm_out", None)
        return state, {"norm_num_groups": getattr(last_norm, "num_groups", None)}

    def decode_stock(self, latent: torch.Tensor) -> torch.Tensor:
        return self.stock(latent)  # type: ignore[no-any-return]

    def decode_ours(self, decoder: Decoder, latent: torch.Tensor, *, is_trial: bool) -> torch.Tensor:
        return with_axes_of(latent, decoder.decode(latent.float()))

    def result(self, picture: torch.Tensor) -> Any:
        """Wraps the picture as the replaced method would."""
        return picture


class LtxModel(DiffusersModel):
    """LTX's decoder is a plain one too. It also takes a timestep, which ours folds into its weights."""

    @classmethod
    def example_arguments(cls, vae: Any) -> list[Any]:
        layer = first_convolution(vae.decoder)
        timestep = layer.weight.new_full([1], 0.05) if vae.config.timestep_conditioning else None
        return [layer.weight.new_zeros(1, layer.in_channels, 3, 1, 1), timestep]

    def survey_options(self, survey: Survey) -> None:
        temb = self.options.get("temb")
        if temb is not None:
            if temb.numel() != len(self.latent) or len(temb.unique()) != 1:
                raise Unsupported("our decoder takes one timestep for the whole batch")
            if temb.requires_grad and torch.is_grad_enabled():
                raise Unsupported("gradients are being recorded for the timestep")
        survey.add("the timestep", self.timestep())
        survey.add("the argument causal", self.options.get("causal"))

    def timestep(self) -> float | None:
        temb = self.options.get("temb")
        return None if temb is None else float(temb.flatten()[0])

    def weights(self, survey: Survey) -> tuple[dict[str, Any], dict[str, Any]]:
        decoder = self.vae.decoder
        layer = first_convolution(decoder)
        upsamplers = [each for block in decoder.up_blocks for each in block.upsamplers or []]
        causal = self.options.get("causal") or getattr(decoder, "is_causal", None)
        config = {
            "decoder_spatial_padding_mode": layer.padding_mode,
            "decoder_causal": bool(getattr(decoder.conv_in, "is_causal", causal)),
            "upsample_residual": [bool(each.residual) for each in reversed(upsamplers)],
            "patch_size": decoder.patch_size,
            "decode_timestep": self.timestep(),
        }
        # The loader recognises LTX by this tensor, which the decoder itself does not use.
        return {**survey.state_dict(), "latents_mean": torch.zeros(layer.in_channels)}, config

    def decode_stock(self, latent: torch.Tensor) -> torch.Tensor:
        temb = self.options.get("temb")
        options = {**self.options, "temb": None if temb is None else temb.flatten()[:1]}
        return self.stock(latent, **options)  # type: ignore[no-any-return]


class WanModel(DiffusersModel):
    """Wan's and Qwen-Image's decoders carry a state from frame to frame, so the loop over the frames is replaced."""

    METHOD = "_decode"

    @classmethod
    def example_arguments(cls, vae: Any) -> list[Any]:
        layer = first_convolution(vae.post_quant_conv)
        frames = 3 if isinstance(vae, importlib.import_module("diffusers").AutoencoderKLWan) else 1
        return [layer.weight.new_zeros(1, layer.in_channels, frames, 1, 1)]

    def survey(self) -> Survey:
        vae = self.vae
        limits = vae.tile_sample_min_height, vae.tile_sample_min_width
        cells = [limit // vae.spatial_compression_ratio for limit in limits]
        if vae.use_tiling and any(side > limit for side, limit in zip(self.latent.shape[-2:], cells)):
            raise Unsupported("tiling is on, and ours does not blend a clip's tiles; try disable_tiling()")
        survey = Survey()
        survey.add("_decode", self.stock)
        survey.add("clear_cache", vae.clear_cache)
        survey.add("config.patch_size", vae.config.get("patch_size"))
        for name in ("post_quant_conv", "decoder"):
            survey.add_module(name, getattr(vae, name))
        return survey

    def weights(self, survey: Survey) -> tuple[dict[str, Any], dict[str, Any]]:
        return survey.state_dict(), {"patch_size": self.vae.config.get("patch_size") or 1}

    def decode_stock(self, latent: torch.Tensor) -> torch.Tensor:
        # A trial's latent may be larger than a tile, though the user's is not.
        tiling, self.vae.use_tiling = self.vae.use_tiling, False
        try:
            return self.stock(latent, return_dict=False)[0]  # type: ignore[no-any-return]
        finally:
            self.vae.use_tiling = tiling

    def result(self, picture: torch.Tensor) -> Any:
        output_class = importlib.import_module("diffusers.models.autoencoders.vae").DecoderOutput
        return output_class(sample=picture) if self.options["return_dict"] else (picture,)


MODEL_CLASSES: dict[str, type[DiffusersModel]] = {
    "AutoencoderKL": DiffusersModel,
    "AutoencoderKLFlux2": DiffusersModel,
    "AutoencoderTiny": DiffusersModel,
    "AutoencoderKLLTXVideo": LtxModel,
    "AutoencoderKLLTX2Video": LtxModel,
    "AutoencoderKLWan": WanModel,
    "AutoencoderKLQwenImage": WanModel,
    "AutoencoderKLQwenImage21": WanModel,
}


def model_class_for(vae: Any) -> type[DiffusersModel]:
    for base in type(vae).__mro__:
        if base.__module__.startswith("diffusers.") and base.__name__ in MODEL_CLASSES:
            return MODEL_CLASSES[base.__name__]
    raise Unsupported(f"we have no decoder for {type(vae).__name__}")
