"""Runs our decoder where it is shown to be right and quicker, and otherwise tells the caller to run the stock one."""

from __future__ import annotations

import contextlib
import dataclasses
import logging
import os
import platform
import threading
import weakref
from typing import Any, Literal

import torch

from decodebench._locations import plugin_file
from decodebench.embedding.device import Device, parse_label
from decodebench.plugin import Invalid, Unsupported
from decodebench.vae.decoder import Decoder, dtype_option, require_known_names, validated_budget
from decodebench.vae.dropin import trials
from decodebench.vae.dropin.digest import digest
from decodebench.vae.dropin.gpus import device_for
from decodebench.vae.dropin.model import Model
from decodebench.vae.dropin.survey import Survey, require_plain_call

log = logging.getLogger("decodebench")
RACES = ("auto", "always", "never")
IDLE_SECONDS = 5.0
# A GPU keeps the weights for longer, because loading them again can cost more than one of its decodes gains.
GPU_IDLE_SECONDS = 600.0
# Loading new weights can cost more than a decode gains. So after this many changes in a row, we wait for them to end.
MAX_CHANGES_IN_A_ROW = 3


@dataclasses.dataclass(frozen=True)
class Settings:
    device: str | None = None
    dtype: Any = None
    memory_budget: int | None = None
    strict: bool = False
    race: str = "auto"

    def __post_init__(self) -> None:
        if self.device not in (None, "auto"):
            parse_label(str(self.device))
        if self.dtype is not None:
            dtype_option(self.dtype)
        validated_budget(self.memory_budget)
        if self.race not in RACES:
            raise ValueError(f"race is {self.race!r}; choose 'auto', 'always' or 'never'")


@dataclasses.dataclass(frozen=True)
class Status:
    """Says which decoder ran last, and why. `speedup` is the stock decoder's time over ours, if they were timed."""

    running: Literal["decodebench", "stock"]
    reason: str
    speedup: float | None = None

    def __str__(self) -> str:
        return f"The {self.running} decoder runs, because {self.reason}"


@dataclasses.dataclass(frozen=True)
class Verdict:
    """The outcome of the trials for one kind of call. A failure is a reason for `strict` to raise."""

    status: Status
    is_failure: bool = False
    output_dtype: torch.dtype = torch.float32


def autocast_dtype(device: torch.device) -> torch.dtype | None:
    """Asks by experiment, because the functions that say so differ between versions of PyTorch."""
    one = torch.ones(1, 1, dtype=torch.float32, device=device)
    dtype = (one @ one).dtype
    return None if dtype == torch.float32 else dtype


def failure(error: Exception) -> Verdict:
    message = " ".join(str(error).split())
    reason = message if isinstance(error, (Unsupported, Invalid)) else f"of {type(error).__name__}: {message}"
    return Verdict(Status("stock", reason), is_failure=True)


class Chooser:
    """Holds what is known about one user's model, and its Decoder. It keeps no reference to the model."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.status = Status("stock", "nothing has been decoded yet")
        self.decoder: Decoder | None = None
        self._lock = threading.RLock()
        self._logged: set[Status] = set()
        self._idle_timer: threading.Timer | None = None
        self._facts: dict[str, object] = {}
        self._digest = b""
        self._changes_in_a_row = 0
        self._last_change = ""
        self._failed_last_time = False
        self._decoder_settings = "", ""  # The device and the dtype.
        # The addresses at which the Decoder reads the user's tensors, and whether it has a copy of any other.
        self._addresses: dict[str, int] = {}
        self._holds_copy = False
        self._is_asleep = False
        self._known_names: object = None
        # These are by the kind of call. The first holds until the model's settings change, whatever its weights are.
        self._lasting_verdicts: dict[object, Verdict] = {}
        self._verdicts: dict[object, Verdict] = {}

    def __reduce__(self) -> Any:
        return Chooser, (self.settings,)

    def decode(self, model: Model, latent: Any, *, check_only: bool = False) -> torch.Tensor | None:
        """Returns our picture, or None if the caller should run the stock decoder."""
        picture = None
        with self._lock:
            try:
                verdict = self._verdict(model, latent)
                if verdict.status.running != "stock" and not check_only:
                    picture = self._run_ours(model, latent).to(verdict.output_dtype)
            except model.interruptions:
                raise
            except Exception as error:
                verdict = failure(error)
            finally:
                model.end_loan()
                self._start_idle_timer()
            self.report(verdict)
        return picture

    def report(self, verdict: Verdict) -> None:
        self.status = verdict.status
        if verdict.is_failure and self.settings.strict:
            raise Unsupported(f"decodebench cannot decode this, because {self.status.reason}")
        if self.status not in self._logged:
            self._logged.add(self.status)
            log.log(logging.WARNING if self.status.running == "stock" else logging.INFO, "decodebench: %s", self.status)

    def release(self) -> None:
        """Frees the working memory and our copy of the weights. What the trials showed is kept."""
        with self._lock:
            if self.decoder is not None:
                self.decoder.close()
            self.decoder = None

    def _run_ours(self, model: Model, latent: torch.Tensor) -> torch.Tensor:
        decoder, failed_before = self._loaded_decoder(model), self._failed_last_time
        try:
            with torch.no_grad():
                picture = model.decode_ours(decoder, latent, is_trial=False)
        except (FloatingPointError, RuntimeError) as error:
            # Such a failure comes after all the work is done, so it must not be added to every stock decode.
            self._failed_last_time = True
            if failed_before:
                self._verdicts = dict.fromkeys(self._verdicts, failure(error))
            self.release()
            raise
        self._failed_last_time = False
        if decoder.device != "cpu":
            decoder.release()  # The next step of sampling may need this memory, and PyTorch could not take it back.
        return picture

    def _verdict(self, model: Model, latent: Any) -> Verdict:
        require_plain_call(latent)
        survey = model.first_survey
        if torch.is_grad_enabled() and any(each.requires_grad for each in (latent, *survey.tensors.values())):
            raise Unsupported("gradients are being recorded; if you need none, decode under torch.no_grad()")
        if latent.ndim not in (4, 5):
            raise Unsupported(f"the latent has the shape {list(latent.shape)}, which is neither NCHW nor NCTHW")
        self._notice_settings(survey)
        device, dtype = model.placement(survey)
        frames = tuple(min(count, trials.MAX_FRAMES) for count in latent.shape[2:-2])
        kind = device, dtype, autocast_dtype(device), latent.device, latent.dtype, latent.shape[1], frames
        if kind in self._lasting_verdicts:
            return self._lasting_verdicts[kind]
        with torch.no_grad():
            try:
                self._require_known_names(model, survey)
                ours = self._choose_device(device, dtype)
            except (Unsupported, Invalid) as error:
                return self._lasting_verdicts.setdefault(kind, failure(error))
            if not self._notice_weights(survey):
                return Verdict(Status("stock", "the model keeps changing between decodes"))
            if kind not in self._verdicts:
                self._verdicts[kind] = self._run_trials(model, latent, ours, kind)
                # A stock decoder may leave notes on its model, and those are no change of the user's.
                self._facts = model.survey().facts
        verdict = self._verdicts[kind]
        if verdict.status.running == "stock" and not verdict.is_failure:
            self._lasting_verdicts[kind] = verdict
        return verdict

    def _notice_settings(self, survey: Survey) -> None:
        old, new = self._facts, survey.facts
        if old != new:
            changed = next(path for path in (*new, *old) if old.get(path, old) != new.get(path, new))
            self._last_change = f", since {changed} changed" if old else ""
            self._facts, self._digest = new, b""
            self._lasting_verdicts.clear()

    def _notice_weights(self, survey: Survey) -> bool:
        """Forgets the trials and the Decoder if the model has changed. Returns whether it is worth trying again."""
        now = digest(survey.tensors.values())
        if now == self._digest:
            self._changes_in_a_row = 0
            return True
        if self._digest:
            self._last_change = ", since its weights changed"
        self._digest = now
        self._changes_in_a_row += 1
        self._verdicts.clear()
        self.release()
        return self.settings.strict or self._changes_in_a_row <= MAX_CHANGES_IN_A_ROW

    def _require_known_names(self, model: Model, survey: Survey) -> None:
        """Refuses another family before any of its weights, which may be many gigabytes, is read."""
        names = [(name, tensor.shape) for name, tensor in survey.tensors.items()]
        if names != self._known_names:
            require_known_names(*model.weights(survey))
            self._known_names = names

    def _choose_device(self, stock_device: torch.device, stock_dtype: torch.dtype) -> Device:
        if stock_dtype not in (torch.float32, torch.float16, torch.bfloat16):
            raise Unsupported(f"the model computes in {stock_dtype}, which our decoder does not")
        device = device_for(stock_device, self.settings.device)
        dtype = self.settings.dtype or ("fp32" if device.kind == "cpu" else stock_dtype)
        if self._decoder_settings != (device.label, dtype_option(dtype)):
            self.release()
            self._decoder_settings = device.label, dtype_option(dtype)
        return device

    def _loaded_decoder(self, model: Model) -> Decoder:
        if self._idle_timer is not None:
            self._idle_timer.cancel()
            self._idle_timer = None
        device, dtype = self._decoder_settings
        lent, config = model.loan
        # A decoder on a GPU takes a copy, so that it need not start again whenever the model is offloaded.
        state, addresses = (lent, lent.addresses) if device == "cpu" else (dict(lent), {})
        if addresses != self._addresses:
            self.release()
        if self.decoder is None or self._is_asleep:
            model.make_room(sum(tensor.numel() for tensor in state.values()) * (4 if dtype == "fp32" else 2), device)
            self._is_asleep = False
        if self.decoder is None:
            self._addresses, self._holds_copy = addresses, device != "cpu" or lent.is_partly_copied
            self.decoder = Decoder(state, device, dtype, config=config, memory_budget=self.settings.memory_budget)
        return self.decoder

    def _run_trials(self, model: Model, latent: torch.Tensor, ours: Device, kind: tuple[Any, ...]) -> Verdict:
        device, dtype, autocast = kind[:3]
        # Ours is measured to be several times quicker than PyTorch in fp32 on an x86-64 CPU, and nowhere else.
        stock_is_plain = (platform.machine(), device.type, dtype, autocast) == ("x86_64", "cpu", torch.float32, None)
        known_to_win = stock_is_plain and self._decoder_settings == ("cpu", "fp32")
        needs_race = self.settings.race == "always" or (self.settings.race == "auto" and not known_to_win)
        memory = trials.RememberedRace(self._race_conditions(model, ours, kind)) if needs_race else None
        speedup = memory.load() if memory else None
        try:
            if speedup is None or speedup >= trials.MIN_SPEEDUP:
                output_dtype, scale = self._compare(model, latent, device, [dtype, autocast or dtype])
            if memory and speedup is None:
                speedup = self._race(model, latent, device, scale)
                memory.store(speedup)
        except (*model.interruptions, *trials.OUT_OF_MEMORY):
            raise  # These say nothing about the next decode, so they leave no verdict.
        except Exception as error:
            self.release()
            return failure(error)
        if speedup is None:
            reason = "it is known to be quicker in fp32 on a CPU" if known_to_win else "it was not to be timed"
        elif speedup >= trials.MIN_SPEEDUP:
            reason = f"it was {speedup:.2f} times as quick as the stock one on this machine"
        else:
            return Verdict(Status("stock", f"ours was only {speedup:.2f} times as quick on this machine", speedup))
        return Verdict(Status("decodebench", reason, speedup), output_dtype=output_dtype)

    def _compare(
        self, model: Model, like: torch.Tensor, device: torch.device, dtypes: list[torch.dtype]
    ) -> tuple[torch.dtype, int]:
        """Raises Unsupported unless the two decoders agree. Returns the picture's type, and its pixels to a cell."""
        decoder = self._loaded_decoder(model)
        error, expected = trials.compare(
            model.decode_stock, lambda latent: model.decode_ours(decoder, latent, is_trial=True), like, device
        )
        precisions = {decoder.dtype, *map(dtype_option, [*dtypes, expected.dtype])}
        if device.type == "cuda":
            precisions.add("tf32")  # PyTorch's convolutions use it by default.
        limit = max(map(decoder.tolerance, precisions))
        if not error <= limit:
            raise Unsupported(
                f"ours decodes a small latent differently{self._last_change}: "
                f"the error is {error:.1e}, and the limit is {limit:.0e}"
            )
        decoder.release(weights=True)  # So small a latent needs the weights packed in a way that a real one does not.
        return expected.dtype, decoder.scale * (1 if like.shape[1] == decoder.latent_channels else 2)

    def _race(self, model: Model, like: torch.Tensor, device: torch.device, scale: int) -> float:
        def ours(latent: torch.Tensor) -> torch.Tensor:
            """Does all that a real decode does after a pause, the checks included."""
            digest(model.survey().tensors.values())
            decoder = self._loaded_decoder(model)
            decoder.release()
            return model.decode_ours(decoder, latent, is_trial=True)

        try:
            return trials.race(model.decode_stock, ours, like, scale, device)
        finally:
            self.release()

    def _race_conditions(self, model: Model, ours: Device, kind: tuple[Any, ...]) -> object:
        device, frames = kind[0], kind[-1]
        plugin = os.stat(plugin_file(f"vae_{ours.kind}") or __file__)
        return (
            (platform.node(), len(os.sched_getaffinity(0)), torch.get_num_threads(), ours.identity),
            torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
            (torch.__version__, plugin.st_size, plugin.st_mtime_ns),
            (self._decoder_settings, self.settings.memory_budget, kind[1:3], max(frames, default=1) > 1),
            (self._known_names, sorted(cls.__qualname__ for cls in model.survey().classes)),
        )

    def _start_idle_timer(self) -> None:
        if self.decoder is not None and self._idle_timer is None:
            method = weakref.WeakMethod(self._release_if_idle)
            seconds = IDLE_SECONDS if self.decoder.device == "cpu" else GPU_IDLE_SECONDS
            self._idle_timer = threading.Timer(seconds, lambda: (alive := method()) and alive())
            self._idle_timer.daemon = True
            self._idle_timer.start()

    def _release_if_idle(self) -> None:
        with self._lock, contextlib.suppress(RuntimeError):  # The interpreter may be shutting down.
            if threading.current_thread() is not self._idle_timer or self.decoder is None:
                return
            if self._holds_copy:
                self.release()
            else:
                # The Decoder then holds only an outline of the model, which would take a while to make again.
                self.decoder.release(weights=True)
                self._is_asleep = True
