"""One module for each model family, which is the only place that knows the names of that family's weights.

Each module has these functions:

- `matches(names)` says whether the tensors are this family's, under either their original names or diffusers'.
- `diffusers_names(names)` maps the names of the decoder's tensors to diffusers' names, and leaves the others out.
- `torch_decoder(weights, config)` builds the decoder from plain torch.nn layers, or raises Unsupported.
- `diffusers_model(diffusers, weights, config, parameters)` makes diffusers' own model of the weights' sizes, without
  loading them. `parameters` are the case's.
"""

from __future__ import annotations

from collections.abc import Collection
from types import ModuleType

from decodebench.vae.rivals.families import autoencoder_kl, ltx, taehv, taesd, wan

# The first that matches is taken. Wan comes before AutoencoderKL, some of whose names it shares.
FAMILIES = (wan, ltx, autoencoder_kl, taehv, taesd)


def family_of(names: Collection[str]) -> ModuleType:
    return next(family for family in FAMILIES if family.matches(names))
