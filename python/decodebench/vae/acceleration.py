"""Makes a diffusers VAE decode through a Decoder."""

from __future__ import annotations

import importlib
from typing import Any, TypeVar

import torch

from decodebench.plugin import Invalid, Unsupported
from decodebench.vae.decoder import Decoder

Vae = TypeVar("Vae")
# These classes tile and slice around a plain decoder. Only that is replaced, so their own code still does the rest.
PICTURE_CLASSES = ("AutoencoderKL", "AutoencoderKLFlux2", "AutoencoderTiny")
# The video classes carry a state from frame to frame, so their whole loop over the frames is replaced.
LTX_CLASSES = ("AutoencoderKLLTXVideo", "AutoencoderKLLTX2Video")
VIDEO_CLASSES = ("AutoencoderKLWan", "AutoencoderKLQwenImage", *LTX_CLASSES)


class WithoutGradient(torch.autograd.Function):
    """Lets a decode run while gradients are enabled, and fails only on a backward pass."""

    @staticmethod
    def forward(_context: Any, decoder: Decoder, latent: torch.Tensor, *_weights: torch.Tensor) -> torch.Tensor:
        return decoder.decode(latent)

    @staticmethod
    def backward(_context: Any, *_gradients: torch.Tensor) -> None:
        raise Unsupported("an accelerated VAE has no gradients; call decodebench.vae.restore(vae) to train through it")


class AcceleratedDecode:
    """Stands in for a VAE's decoding method. It makes a new Decoder when the VAE's device, dtype or weights change."""

    def __init__(self, vae: Any, settings: dict[str, Any]) -> None:
        self.vae, self.settings = vae, settings
        self.is_video = type(vae).__name__ in VIDEO_CLASSES
        self.is_ltx = type(vae).__name__ in LTX_CLASSES
        self.timestep: float | None = None  # LTX's latest timestep, which the decoder folds into its weights
        self.cached: tuple[object, Decoder] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "cached": None}

    def __call__(self, sample: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        if self.is_ltx:
            return self.decode_ltx(sample, *args, **kwargs)
        if self.is_video:
            return self.decode_clip(sample, *args, **kwargs)
        if any(each is not None for each in (*args, *kwargs.values())):
            raise Unsupported("an accelerated decoder takes no latent_embeds")
        return self.decode(sample)

    def decode_ltx(
        self, latent: torch.Tensor, temb: torch.Tensor | None = None, causal: Any = None, return_dict: bool = True
    ) -> Any:
        if self.vae.use_framewise_decoding:
            raise Unsupported("an accelerated video VAE does not blend in time; turn use_framewise_decoding off")
        if causal and not self.vae.config.decoder_causal:
            raise Unsupported("an accelerated LTX VAE is causal only if its config says so")
        if self.vae.config.timestep_conditioning:
            if temb is None or len(temb.unique()) != 1:
                raise Unsupported("an accelerated LTX VAE takes one timestep for the whole batch")
            self.timestep = float(temb.flatten()[0])
        return self.decode_clip(latent, return_dict)

    def decode_clip(self, latent: torch.Tensor, return_dict: bool = True) -> Any:
        vae = self.vae
        limits = vae.tile_sample_min_height, vae.tile_sample_min_width
        if vae.use_tiling and any(
            side > limit // vae.spatial_compression_ratio for side, limit in zip(latent.shape[-2:], limits)
        ):
            raise Unsupported("an accelerated video VAE does not blend tiles as diffusers does; call disable_tiling()")
        clip = self.decode(latent)
        output_class = importlib.import_module("diffusers.models.autoencoders.vae").DecoderOutput
        return output_class(sample=clip) if return_dict else (clip,)

    def decode(self, latent: torch.Tensor) -> torch.Tensor:
        decoder = self.decoder()
        if latent.ndim != (5 if self.is_video else 4):
            raise ValueError(
                f"the latent has the shape {list(latent.shape)}, which is not {'NCTHW' if self.is_video else 'NCHW'}"
            )
        return WithoutGradient.apply(decoder, latent, *self.vae.decoder.parameters())  # type: ignore[no-any-return]

    def replaced_modules(self) -> dict[str, torch.nn.Module]:
        """Returns the modules of the VAE whose work the Decoder takes over."""
        names = ["decoder", "post_quant_conv"] if self.is_video and not self.is_ltx else ["decoder"]
        return {name: getattr(self.vae, name) for name in names}

    def require_unmodified(self) -> None:
        """Raises Unsupported if the VAE was modified in a way that its weights do not show, such as by a hook."""
        padding = self.vae.config.get("decoder_spatial_padding_mode", "zeros")
        for prefix, part in self.replaced_modules().items():
            for name, module in part.named_modules(prefix=prefix):
                if module is part and not self.is_video:
                    continue
                if getattr(module, "padding_mode", padding) != padding:
                    raise Unsupported(f"{name} has {module.padding_mode} padding, and the decoder pads with {padding}")
                if (
                    module._forward_hooks
                    or module._forward_pre_hooks
                    or {"forward", "_conv_forward"} & set(vars(module))
                ):
                    raise Unsupported(f"{name} has a hook or a replaced method, which the decoder would not run")
                for each in (module, getattr(module, "processor", module)):
                    if not type(each).__module__.startswith(("torch.nn.modules.", "diffusers.models.")):
                        raise Unsupported(f"{name} has the class {type(each).__name__}, which the decoder cannot run")

    def decoder(self) -> Decoder:
        self.require_unmodified()
        state = {
            name: value
            for prefix, part in self.replaced_modules().items()
            for name, value in part.named_parameters(prefix)
        }
        for name, value in state.items():
            if value.is_meta:
                raise Unsupported(f"{name} has been offloaded to the meta device, so its values cannot be read")
        first_weight = next(iter(state.values()))
        # A tensor's version counts most changes in place. A sample of its values catches those made through `.data`.
        versions = [0 if value.is_inference() else value._version for value in state.values()]
        sampled = torch.cat([value.detach().reshape(-1)[:: value.numel() // 8 + 1].float() for value in state.values()])
        cache_key = (
            list(state),
            versions,
            sampled.cpu().numpy().tobytes(),
            first_weight.dtype,
            first_weight.device.type,
            self.timestep,
        )
        if self.cached is None or self.cached[0] != cache_key:
            self.cached = None
            self.cached = cache_key, self.make_decoder(state, first_weight)
        return self.cached[1]

    def make_decoder(self, state: dict[str, Any], first_weight: torch.Tensor) -> Decoder:
        config = {**self.vae.config, "_class_name": type(self.vae).__name__}
        if "use_post_quant_conv" in config and not self.is_video:
            config["use_post_quant_conv"] = False
        if self.is_ltx:
            state = {**state, "latents_mean": self.vae.latents_mean}
            config["decode_timestep"] = self.timestep
        on_cpu = first_weight.device.type == "cpu"
        settings = {
            "device": "cpu" if on_cpu else "auto",
            "dtype": "fp32" if on_cpu else first_weight.dtype,
            **self.settings,
        }
        try:
            decoder = Decoder(state, config=config, **settings)
        except Invalid as error:
            raise Unsupported(f"this {type(self.vae).__name__} cannot be accelerated: {error}") from None
        if decoder.device == "cpu" and settings["device"] == "auto" and not on_cpu:
            raise Unsupported(
                f"the VAE is on {first_weight.device}, and decodebench finds no GPU; 'decodebench plugins' says why"
            )
        return decoder


def replaced_method(vae: Any) -> tuple[Any, str]:
    """Returns the object whose method `accelerate` replaces, and that method's name."""
    return (vae, "_decode") if type(vae).__name__ in VIDEO_CLASSES else (vae.decoder, "forward")


def accelerate(vae: Vae, *, device: str | None = None, dtype: Any = None, memory_budget: int | None = None) -> Vae:
    """Makes the VAE decode through a Decoder, and returns it. If it cannot, it raises Unsupported and changes nothing.

    A VAE on the CPU is decoded there in fp32. One on a GPU is decoded on the first GPU, in its own type.
    """
    cls = type(vae)
    if cls.__name__ not in PICTURE_CLASSES + VIDEO_CLASSES or not cls.__module__.startswith("diffusers."):
        raise Unsupported(
            f"{cls.__name__} cannot be accelerated; diffusers' {', '.join(PICTURE_CLASSES + VIDEO_CLASSES)} can"
        )
    owner, method = replaced_method(vae)
    if method in vars(owner) and not isinstance(vars(owner)[method], AcceleratedDecode):
        raise Unsupported(f"something else has already replaced {type(owner).__name__}.{method}")
    given = {"device": device, "dtype": dtype, "memory_budget": memory_budget}
    accelerated = AcceleratedDecode(vae, {key: value for key, value in given.items() if value is not None})
    accelerated.decoder()
    setattr(owner, method, accelerated)
    return vae


def restore(vae: Vae) -> Vae:
    """Undoes `accelerate`."""
    owner, method = replaced_method(vae)
    if isinstance(vars(owner).get(method), AcceleratedDecode):
        delattr(owner, method)
    return vae
