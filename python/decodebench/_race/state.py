"""Carries the settings that are in force around a call of `race` into the process of each function."""

from __future__ import annotations

import contextlib
import decimal
import gc
import importlib
import pickle
import sys
from operator import attrgetter
from typing import Any

import numpy

# This maps the getter of each PyTorch setting to its setter.
TORCH_SETTINGS = {
    "get_num_threads": "set_num_threads",
    "get_default_dtype": "set_default_dtype",
    "get_float32_matmul_precision": "set_float32_matmul_precision",
    "are_deterministic_algorithms_enabled": "use_deterministic_algorithms",
    "is_anomaly_enabled": "set_anomaly_enabled",
    "is_grad_enabled": "set_grad_enabled",
}
# These settings are attributes of a module in torch.backends.
TORCH_FLAGS = ["mkldnn.enabled", "cudnn.enabled", "cudnn.benchmark", "cudnn.deterministic"]

# The contexts that are entered here stay in force until the process ends.
PROCESS_CONTEXTS = contextlib.ExitStack()


def flushes_denormals() -> bool:
    return sys.float_info.min / 2 == 0


class TorchState:
    def __init__(self, torch: Any) -> None:
        self.settings = {setter: getattr(torch, getter)() for getter, setter in TORCH_SETTINGS.items()}
        self.flags = {name: attrgetter(name)(torch.backends) for name in TORCH_FLAGS}
        self.is_inference = torch.is_inference_mode_enabled()
        self.default_device = torch.empty(0).device
        self.flushes_denormals = flushes_denormals()
        one = torch.ones(1, 1, dtype=torch.float32, device="cpu")
        enabled = {"cuda": torch.is_autocast_enabled(), "cpu": (one @ one).dtype != one.dtype}
        # An autocast that is made without a dtype takes the current one, which reveals it.
        self.autocasts = {device: torch.autocast(device).fast_dtype for device, is_on in enabled.items() if is_on}

    def apply(self) -> None:
        torch = importlib.import_module("torch")
        contexts = [torch.autocast(device, dtype) for device, dtype in self.autocasts.items()]
        contexts += [torch.inference_mode()] if self.is_inference else []
        contexts += [self.default_device] if self.default_device.type != "cpu" else []
        for context in contexts:
            PROCESS_CONTEXTS.enter_context(context)
        # Set only what differs, because some of the setters import much of PyTorch's compiler.
        for getter, setter in TORCH_SETTINGS.items():
            if getattr(torch, getter)() != self.settings[setter]:
                getattr(torch, setter)(self.settings[setter])
        for name, value in self.flags.items():
            module, flag = name.split(".")
            setattr(getattr(torch.backends, module), flag, value)
        if self.flushes_denormals:
            torch.set_flush_denormal(True)


class CallerState:
    def __init__(self) -> None:
        # PyTorch's state is pickled separately, so that a worker that does not use PyTorch need not import it.
        self.torch = pickle.dumps(TorchState(sys.modules["torch"])) if "torch" in sys.modules else None
        self.numpy_errors = numpy.geterr()
        self.decimal = decimal.getcontext().copy()
        self.recursion_limit = sys.getrecursionlimit()
        self.collects_garbage = gc.isenabled()
        # Only threadpoolctl can have changed the threads of BLAS and OpenMP since they were loaded.
        pools = sys.modules["threadpoolctl"].threadpool_info() if "threadpoolctl" in sys.modules else []
        self.threads = {pool["prefix"]: pool["num_threads"] for pool in pools}

    def apply(self, uses_torch: bool) -> None:
        """Applies the settings for the rest of this process's life. Call it after the function's modules are loaded."""
        numpy.seterr(**self.numpy_errors)
        decimal.setcontext(self.decimal)
        sys.setrecursionlimit(max(self.recursion_limit, sys.getrecursionlimit()))
        if not self.collects_garbage:
            gc.disable()
        if self.threads:
            importlib.import_module("threadpoolctl").threadpool_limits(self.threads)
        if self.torch and uses_torch:
            pickle.loads(self.torch).apply()
