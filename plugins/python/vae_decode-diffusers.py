"""The variant `diffusers` of vae_decode."""

from __future__ import annotations

import importlib
from pathlib import Path

import torch
from torch import Tensor, nn

import decodebench
from decodebench.vae import DTYPE, TorchDecoder
from decodebench.vae.rivals.families import family_of, taesd
from decodebench.vae.rivals.foreign import decode_with, load_autoencoder


@decodebench.variant("vae_decode", "diffusers", arrays="torch", devices=("cpu", "hip"), options=[DTYPE])
class Diffusers(TorchDecoder):
    """diffusers' own class for the weights"""

    decodes_video = True

    def __init__(self, job: decodebench.Job) -> None:
        super().__init__(job)
        self.diffusers = importlib.import_module("diffusers")
        # diffusers imports a model on its first use. Do that now, so that it is not timed as loading.
        for name in ["AutoencoderKL", "AutoencoderTiny"] + ["AutoencoderKLWan"] * self.is_video:
            getattr(self.diffusers, name)
        if self.tiling.tile > 0 and self.tiling.scheme != "diffusers":
            raise decodebench.Unsupported("it tiles only in its own way; use 'tiling: diffusers'")
        if self.tiling.tile > 0 and job.parameters.get("clamp"):
            raise decodebench.Unsupported("it cannot clamp its tiles before it blends them")

    def load(self) -> None:
        if "refusal" in self.job.parameters:
            self.adopt(load_autoencoder(Path(self.job.parameters["weights"])))
        else:
            super().load()

    def build(self, weights: dict[str, Tensor]) -> nn.Module:
        family = family_of(weights)
        if family is taesd and self.tiling.tile > 0:
            raise decodebench.Unsupported("AutoencoderTiny has a tiling of its own, which the workload cannot check")
        with torch.device("meta"):
            model = family.diffusers_model(self.diffusers, weights, self._config, self.job.parameters)
        model.encoder = model.quant_conv = None
        model.load_state_dict(weights, assign=True)
        if self.tiling.tile > 0:
            model.enable_tiling()
            model.tile_latent_min_size = self.tiling.tile
            model.tile_sample_min_size = self.tiling.tile * self.tiling.scale
            model.tile_overlap_factor = self.tiling.overlap / self.tiling.tile
            # diffusers rounds the step and the seam down, which can lose a cell or a pixel.
            step = int(model.tile_latent_min_size * (1 - model.tile_overlap_factor))
            seam = int(model.tile_sample_min_size * model.tile_overlap_factor)
            if (step, seam) != (self.tiling.tile - self.tiling.overlap, self.tiling.overlap * self.tiling.scale):
                raise decodebench.Unsupported("its overlap is a share of the tile, and cannot be exactly this one")
        return model

    def decode(self, latent: Tensor) -> Tensor:
        return self.clamped(decode_with(self.module, latent))
