"""The fast VAE decoder for the user's own programs, and the base class for a variant of vae_decode in PyTorch.

Each name is imported on its first use, so that Decoder works without PyTorch.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decodebench.vae.acceleration import accelerate, release, restore, status
    from decodebench.vae.decoder import Decoder
    from decodebench.vae.rivals.torch_decoder import DTYPE, MODE, TorchDecoder

__all__ = ["DTYPE", "MODE", "Decoder", "TorchDecoder", "accelerate", "release", "restore", "status"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'decodebench.vae' has no attribute '{name}'")
    modules = {"Decoder": "decoder", **dict.fromkeys(("accelerate", "release", "restore", "status"), "acceleration")}
    module = modules.get(name, "rivals.torch_decoder")
    return getattr(importlib.import_module(f"decodebench.vae.{module}"), name)
