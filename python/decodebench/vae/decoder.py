"""Decoder, which runs the `optimized` variant of vae_decode inside the user's own program."""

from __future__ import annotations

import contextlib
import math
import numbers
import os
import weakref
from collections.abc import Iterator, Mapping
from typing import Any, Literal, TypeVar

import numpy

from decodebench._arrays import relative_l2
from decodebench.embedding.device import open_device
from decodebench.embedding.thread import Progress, plugin_thread
from decodebench.plugin import Invalid
from decodebench.vae._latents import is_finite, prepare_latent, zeros_like
from decodebench.vae._plans import PlanCache, decode_once, default_case
from decodebench.vae._weights import MemoryFile, resolve_path

Array = TypeVar("Array")
DTYPES = {"float32": "fp32", "float16": "fp16", "bfloat16": "bf16"}


def dtype_option(dtype: Any) -> str:
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    if DTYPES.get(name, name) not in DTYPES.values():
        raise ValueError(f"dtype is {dtype!r}; choose 'fp32', 'fp16' or 'bf16'")
    return DTYPES.get(name, name)


def validated_budget(budget: Any) -> int | None:
    is_number = isinstance(budget, numbers.Real)
    if budget is not None and not (is_number and 1 <= budget <= 1e15):
        raise ValueError(f"memory_budget is {budget!r}; give a number of bytes, such as 4 * 2**30")
    return None if budget is None else int(budget)


@contextlib.contextmanager
def readable_errors(memory_file: MemoryFile | None) -> Iterator[None]:
    """Makes an error speak of the state dict, and not of the memory file that stands for it."""
    try:
        yield
    except Invalid as error:
        message = str(error).replace(memory_file.path, "the state dict") if memory_file else str(error)
        raise Invalid(error.subject, message) from None


def require_known_names(state: Mapping[str, Any], config: Mapping[str, Any] | None = None) -> None:
    """Raises Invalid if no loader takes tensors of these names and shapes. It copies none of the large ones."""
    with contextlib.closing(MemoryFile(state, config, hollow=True)) as file, readable_errors(file):
        plugin_thread.run(lambda: default_case(file.path))


def close_all(caches: list[PlanCache], memory_file: MemoryFile | None) -> None:
    for cache in caches:
        cache.release(weights=True)
    if memory_file is not None:
        memory_file.close()


class Decoder:
    """Decodes latents with one model's weights. Any thread may use it, and calls take turns.

    `weights` is a .safetensors file, a diffusers folder, a name on the Hugging Face hub, or a state dict, which may
    come with diffusers' `config`. `revision` is a branch, tag or commit on the hub. `memory_budget` is the working
    memory in bytes, by default half of the device's. A picture that does not fit is tiled exactly. Where even that does
    not fit, `blend` allows blended tiles, which change the picture.
    """

    def __init__(
        self,
        weights: str | os.PathLike[str] | Mapping[str, Any],
        device: str = "auto",
        dtype: Any = "fp32",
        *,
        memory_budget: int | None = None,
        config: Mapping[str, Any] | None = None,
        blend: bool = False,
        revision: str | None = None,
    ) -> None:
        self.memory_budget = memory_budget
        self.dtype = dtype_option(dtype)
        validated_budget(memory_budget)
        opened = plugin_thread.run(lambda: open_device(str(device)))
        self.device: str = opened.label
        if not isinstance(weights, (str, os.PathLike, Mapping)):
            raise TypeError(f"weights is a {type(weights).__name__}; give a path, a hub name or a state dict")
        if config is not None and not isinstance(weights, Mapping):
            raise ValueError("config is for a state dict; a file brings its own")
        if revision is not None and isinstance(weights, Mapping):
            raise ValueError("revision is for a name on the hub, and not for a state dict")
        memory_file = self._memory_file = MemoryFile(weights, config) if isinstance(weights, Mapping) else None
        path = memory_file.path if memory_file else resolve_path(weights, revision)  # type: ignore[arg-type]
        # The finaliser is set up before the cache exists, so that it also cleans up if this constructor is interrupted.
        caches: list[PlanCache] = []
        self._finalizer = weakref.finalize(self, plugin_thread.post, lambda: close_all(caches, memory_file))
        with readable_errors(self._memory_file):
            plugin_thread.run(
                lambda: caches.append(PlanCache(opened, {"dtype": self.dtype, "blend": bool(blend)}, path))
            )
        self._plans = caches[0]
        self._device_verified = opened.kind == "cpu"
        case = self._plans.default_case
        self.family: str = case.notes.parameters["model"]
        self.latent_channels: int = case.latent_shape[1]
        self.scale: int = case.output_shape[-1] // case.latent_shape[-1]
        self.is_video: bool = len(case.latent_shape) == 5

    def decode(
        self, latent: Array, *, space: Literal["vae", "sampler"] | None = None, progress: Progress | None = None
    ) -> Array:
        """Decodes an NCHW latent, or NCTHW for video, to a picture in that order with values nominally in [-1, 1].

        The result has the latent's library, dtype and device, and no gradient. The latent is taken to be what the
        model's own decoder takes, unless `space` says that it is the VAE's or the sampler's. `progress` is called on
        this thread with the fraction that is done, and can stop the decode by raising an exception.
        """
        prepared, parameters = prepare_latent(latent, self._plans.device), self._parameters(space)

        def work() -> Any:
            self._require_open()
            self._verify_device()
            return prepared.decode_with(self._plans.plan_for(prepared.host_array, parameters))

        with readable_errors(self._memory_file):
            picture = plugin_thread.run(work, progress)
        if not is_finite(picture):
            may_overflow = self.dtype == "fp16" and self.device != "cpu"
            remedy = "use dtype='bf16', which has fp32's range" if may_overflow else "check the weights"
            raise FloatingPointError(f"the decode in {self.dtype} gave a NaN or an infinity; {remedy}")
        if progress is not None:
            progress(1.0)
        return prepared.result(picture)  # type: ignore[no-any-return]

    @property
    def working_bytes(self) -> int:
        """The working memory that the cached plans hold."""
        return plugin_thread.run(self._plans.working_bytes)

    def needed_bytes(self, latent: Any, *, space: Literal["vae", "sampler"] | None = None) -> int:
        """Returns the memory that decoding this latent would take, besides the weights, without taking it."""
        values, parameters = zeros_like(latent), self._parameters(space)
        self._require_open()
        with readable_errors(self._memory_file):
            return plugin_thread.run(lambda: self._plans.needed_bytes(values, parameters))

    def tolerance(self, precision: str) -> float:
        """Returns the relative L2 error that rounding explains in "fp32", "tf32", "fp16" or "bf16"."""
        return self._plans.default_case.tolerance(precision)

    def release(self, *, weights: bool = False) -> None:
        """Frees the working memory. With `weights` it frees the packed weights too, until the next decode."""
        plugin_thread.run(lambda: self._plans.release(weights=weights))

    def close(self) -> None:
        """Frees all of the decoder's memory now, without waiting for garbage collection."""
        self._finalizer()
        plugin_thread.run(lambda: None)  # waits for the queued clean-up

    def __enter__(self) -> Decoder:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Decoder of {self.family} on {self.device} in {self.dtype}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Decoder cannot be copied or pickled; make another from the same weights")

    def _require_open(self) -> None:
        if not self._finalizer.alive:
            raise ValueError("this decoder is closed")

    def _parameters(self, space: str | None) -> dict[str, Any]:
        if space not in (None, "vae", "sampler"):
            raise ValueError(f"space is {space!r}; choose 'vae' or 'sampler'")
        parameters: dict[str, Any] = {"tile_size": "auto", **({"latent_space": space} if space else {})}
        if (budget := validated_budget(self.memory_budget)) is not None:
            parameters["memory_budget"] = budget
        return parameters

    def _verify_device(self) -> None:
        """Compares a GPU's decode of a small latent with the reference on the CPU, until that has passed once."""
        if self._device_verified:
            return
        plans = self._plans
        plans.device.require_usable()
        cells = max(64 // self.scale, 2)
        shape = (1, self.latent_channels, *([2] if self.is_video else []), cells, cells + 1)
        latent = numpy.random.default_rng(0).standard_normal(shape, "float32")
        case = plans.case_for(latent, {})
        expected = decode_once(open_device("cpu"), "reference", {}, case, latent)
        actual = plans.plan_for(latent, {}).run(latent)
        plans.release()
        error, limit = relative_l2(actual, expected), case.tolerance(self.dtype)
        if not error <= limit:
            overflows = self.dtype == "fp16" and not math.isfinite(error)
            remedy = "these weights may overflow fp16, so try dtype='bf16'" if overflows else "use device='cpu'"
            raise RuntimeError(
                f"{self.device} ({plans.device.identity.get('name')}) decodes a small latent wrongly in {self.dtype}: "
                f"its error against the CPU is {error:.1e}, and the limit is {limit:.0e}; {remedy}. "
                "'decodebench doctor --gpu' writes a report that you can send us"
            )
        self._device_verified = True
