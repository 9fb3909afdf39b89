"""Makes a diffusers VAE decode through our decoder, wherever that gives the stock picture sooner."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch.compiler import assume_constant_result, is_compiling

from decodebench.plugin import Unsupported
from decodebench.vae._diffusers import DiffusersModel, model_class_for
from decodebench.vae.dropin.chooser import Chooser, Settings, Status, failure

Vae = TypeVar("Vae")
# The attribute in which a VAE holds its Accelerator.
ATTRIBUTE = "_decodebench"


class Accelerator:
    """Holds what `accelerate` has added to one VAE."""

    def __init__(self, vae: Any, settings: Settings) -> None:
        self.vae, self.chooser = vae, Chooser(settings)
        self.model_class: type[DiffusersModel] | None = None
        self.replacement: Replacement | None = None

    def attach(self, decoder: Any) -> None:
        self.detach()
        if self.model_class is not None and decoder is not None:
            owner = self.vae if self.model_class.METHOD == "_decode" else decoder
            self.replacement = Replacement(self, owner, self.model_class.METHOD)

    def detach(self) -> None:
        if self.replacement is not None:
            self.replacement.undo()
        self.replacement = None
        self.chooser.release()

    def check(self) -> None:
        """Runs the trials now, so that `status` has an answer, and `strict` raises before any sampling is done."""
        try:
            self.model_class = model_class_for(self.vae)
            self.attach(self.vae.decoder)
            assert self.replacement is not None
            call = inspect.signature(self.replacement).bind(*self.model_class.example_arguments(self.vae))
        except Exception as error:
            self.chooser.report(failure(error))
            return
        with torch.no_grad():
            model = self.model_class(self.vae, self.replacement.stock, call)
            self.chooser.decode(model, model.latent, check_only=True)


class Replacement:
    """Is an attribute of `owner` that hides its method. If something wraps it later, `undo` can only turn it off."""

    def __init__(self, accelerator: Accelerator, owner: Any, name: str) -> None:
        self.accelerator: Accelerator | None = accelerator
        self.owner, self.name = owner, name
        self.previous: Any = vars(owner).get(name)
        while isinstance(self.previous, Replacement):
            self.previous = self.previous.previous
        vars(owner)[name] = self

    @property
    def stock(self) -> Callable[..., Any]:
        return self.previous or getattr(type(self.owner), self.name).__get__(self.owner)  # type: ignore[no-any-return]

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.stock)

    def undo(self) -> None:
        self.accelerator = None
        if vars(self.owner).get(self.name) is self:
            del vars(self.owner)[self.name]
            if self.previous is not None:
                vars(self.owner)[self.name] = self.previous

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.accelerator is not None:
            if is_compiling():
                report_compilation(self)
            elif (copy := self.calling_copy()) is not None:
                return getattr(type(copy), self.name)(copy, *args, **kwargs)
            elif (result := self.decode_ours(self.accelerator, args, kwargs)) is not None:
                return result
        if self.previous is not None:
            return self.previous(*args, **kwargs)
        return getattr(type(self.owner), self.name)(self.owner, *args, **kwargs)

    def calling_copy(self) -> Any:
        """Returns the shallow copy of the owner whose method is making this call, if one is.

        Such a copy holds this very object, and an attribute is not told through which object it was reached.
        """
        frame = inspect.currentframe()
        while frame is not None:
            caller = frame.f_locals.get("self") if "self" in frame.f_code.co_varnames[:1] else None
            if isinstance(caller, torch.nn.Module) and vars(caller).get(self.name) is self:
                return None if caller is self.owner else caller
            frame = frame.f_back
        return None

    def decode_ours(self, accelerator: Accelerator, args: Any, kwargs: Any) -> Any:
        assert accelerator.model_class is not None
        try:
            call = self.__signature__.bind(*args, **kwargs)
        except (TypeError, ValueError):
            return None  # The stock method says best what is wrong with its arguments.
        model = accelerator.model_class(accelerator.vae, self.stock, call)
        picture = accelerator.chooser.decode(model, model.latent)
        return None if picture is None else model.result(picture)


@assume_constant_result
def report_compilation(replacement: Replacement) -> bool:
    """Runs while torch.compile traces the call, and leaves nothing in its graph."""
    if replacement.accelerator is not None:
        replacement.accelerator.chooser.report(failure(Unsupported("the decode is being compiled by torch.compile")))
    return True


def follow_new_decoder(module: torch.nn.Module, name: str, child: Any) -> None:
    if name == "decoder" and (accelerator := vars(module).get(ATTRIBUTE)) and accelerator.vae is module:
        accelerator.attach(child)


torch.nn.modules.module.register_module_module_registration_hook(follow_new_decoder)


def accelerate(
    vae: Vae,
    *,
    device: str | None = None,
    dtype: Any = None,
    memory_budget: int | None = None,
    strict: bool = False,
    race: str = "auto",
) -> Vae:
    """Makes the VAE decode through our decoder wherever that gives the stock picture sooner, and returns the VAE.

    Otherwise the stock decoder runs, and one log line says why. With `strict`, Unsupported is raised instead, unless
    the stock decoder is merely quicker. `race` says when the two are timed: "always", "never", or with "auto" wherever
    ours is not known to win.
    """
    if not isinstance(vae, torch.nn.Module):
        raise TypeError(f"the VAE is a {type(vae).__name__}; give a PyTorch module, such as pipeline.vae")
    accelerator = Accelerator(vae, Settings(device, dtype, memory_budget, strict, race))
    restore(vae)
    try:
        accelerator.check()
    except BaseException:
        accelerator.detach()
        raise
    vars(vae)[ATTRIBUTE] = accelerator
    return vae


def restore(vae: Vae) -> Vae:
    """Undoes `accelerate`."""
    if accelerator := vars(vae).pop(ATTRIBUTE, None):
        accelerator.detach()
    return vae


def status(vae: Any) -> Status:
    """Says which decoder ran last, why, and by how much it won."""
    accelerator = vars(vae).get(ATTRIBUTE)
    return accelerator.chooser.status if accelerator else Status("stock", "this VAE has not been accelerated")


def release(vae: Any) -> None:
    """Frees all the memory that `accelerate` holds for the VAE, without waiting for it to be idle."""
    if accelerator := vars(vae).get(ATTRIBUTE):
        accelerator.chooser.release()
