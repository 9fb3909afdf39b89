"""The fast decoder; and the decoders in PyTorch, for a variant of vae_decode to start from.

Each name is imported when it is first used, since Decoder needs no PyTorch.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decodebench.vae.acceleration import accelerate, restore
    from decodebench.vae.decoder import Decoder
    from decodebench.vae.rivals.torch_decoder import DTYPE, MODE, TorchDecoder

__all__ = ["DTYPE", "MODE", "Decoder", "TorchDecoder", "accelerate", "restore"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'decodebench.vae' has no attribute '{name}'")
    module = {"Decoder": "decoder", "accelerate": "acceleration", "restore": "acceleration"}.get(
        name, "rivals.torch_decoder"
    )
    return getattr(importlib.import_module(f"decodebench.vae.{module}"), name)
