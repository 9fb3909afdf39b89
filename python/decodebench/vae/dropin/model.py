"""Describes a user's model in the terms that the choice of a decoder needs."""

from __future__ import annotations

import abc
import functools
from typing import Any

import torch

from decodebench.embedding.thread import plugin_thread
from decodebench.vae._weights import LentWeights
from decodebench.vae.decoder import Decoder
from decodebench.vae.dropin.survey import Survey


class Model(abc.ABC):
    """A user's model, for the length of one call. diffusers and ComfyUI each have a subclass."""

    # Exceptions of these types are the user's wish to stop, so the stock decoder is not tried after them.
    interruptions: tuple[type[BaseException], ...] = ()

    @abc.abstractmethod
    def survey(self) -> Survey:
        """Surveys all that `decode_stock` depends on, or raises Unsupported."""

    @abc.abstractmethod
    def weights(self, survey: Survey) -> tuple[dict[str, Any], dict[str, Any]]:
        """Returns the state dict and the config for a Decoder."""

    @abc.abstractmethod
    def placement(self, survey: Survey) -> tuple[torch.device, torch.dtype]:
        """Returns where the stock decoder computes, and its type."""

    @abc.abstractmethod
    def decode_stock(self, latent: torch.Tensor) -> torch.Tensor: ...

    @abc.abstractmethod
    def decode_ours(self, decoder: Decoder, latent: torch.Tensor, *, is_trial: bool) -> torch.Tensor:
        """Returns what `decode_stock` would, in any type. A trial is a decode that the user did not ask for."""

    @functools.cached_property
    def first_survey(self) -> Survey:
        """The survey of the model as this call found it."""
        return self.survey()

    @functools.cached_property
    def loan(self) -> tuple[LentWeights, dict[str, Any]]:
        """The state dict and the config for a Decoder. The tensors stay where they are until `end_loan`."""
        state, config = self.weights(self.first_survey)
        return LentWeights(state), config

    def end_loan(self) -> None:
        """Lets go of the tensors once the plugin is idle, since a cancelled decode may still be reading them."""
        if loan := vars(self).pop("loan", None):
            plugin_thread.post(loan[0].clear)

    def make_room(self, size: int, device: str) -> None:  # noqa: B027
        """Is told that this many bytes are about to be taken on one of decodebench's devices."""


def with_axes_of(latent: torch.Tensor, picture: torch.Tensor) -> torch.Tensor:
    """Gives a still picture an axis for time if its latent had one, as Qwen-Image 2.1's has in diffusers."""
    return picture.unsqueeze(2) if picture.ndim < latent.ndim else picture
