"""Records everything about a PyTorch model that can change what it computes, and finds code that we cannot vouch for.

A comparison on a small latent shows whether the libraries' own layers, with their present settings, compute what our
decoder does. It proves nothing about other code, which may have side effects, or depend on the size or on a state.
"""

from __future__ import annotations

import functools
import re
import sys
import types
from collections.abc import Collection, Mapping
from typing import Any

import torch

from decodebench._sources import is_installed
from decodebench.plugin import Unsupported

LIBRARY_CODE = re.compile(
    r"(torch|builtins|collections)$|torch\.(nn\.modules|nn\.functional|_C)|diffusers\.models\.|comfy\."
)
# Any other layer of torch.nn could agree with ours on the small latent and differ on a real one, as ReLU6 would.
KNOWN_LAYERS = frozenset(
    "Module Sequential ModuleList Identity Conv2d Conv3d Linear ZeroPad2d GroupNorm LayerNorm BatchNorm2d "
    "SiLU ReLU LeakyReLU Dropout Upsample PixelShuffle".split()
)
# The decoders' layers call these functions of PyTorch, so a replacement for one of them is part of the model.
OPERATIONS = (
    "conv2d conv3d linear matmul bmm baddbmm einsum scaled_dot_product_attention softmax group_norm layer_norm "
    "rms_norm batch_norm normalize silu relu leaky_relu sigmoid tanh clamp sqrt rsqrt mean pad interpolate "
    "pixel_shuffle dropout cat stack"
).split()
MODULE_BOOKKEEPING = frozenset(vars(torch.nn.Module())) - {"training"}
SCALARS = (type(None), bool, int, float, str, bytes, torch.dtype, torch.device)
MAX_DEPTH = 4


def _origin(code: Any) -> str:
    """Returns the name of the module that defines a function or a class, even if `functools.wraps` has disguised it."""
    if isinstance(code, types.FunctionType):
        return str(code.__globals__.get("__name__"))
    return getattr(code, "__module__", None) or "builtins"


def _require_library_code(path: str, code: Any) -> None:
    if not LIBRARY_CODE.match(_origin(code)):
        raise Unsupported(
            f"{path} is {getattr(code, '__name__', 'code')} from {_origin(code)}, which only PyTorch can run"
        )


def _require_own_operations() -> None:
    for owner in (torch, torch.nn.functional, torch.Tensor):
        for name in OPERATIONS:
            code = vars(owner).get(name)
            if code is not None and _origin(code).partition(".")[0] not in ("torch", "builtins"):
                raise Unsupported(f"{owner.__name__}.{name} is code from {_origin(code)}, which only PyTorch can run")


def _globals_of(module: types.ModuleType) -> tuple[object, ...]:
    """Returns a library module's code and constants. Raises Unsupported if a script has put a function there."""
    package = module.__name__.partition(".")[0]
    values = []
    for name, value in vars(module).items():
        if isinstance(value, types.FunctionType) and _origin(value).partition(".")[0] != package:
            if not is_installed(value.__code__.co_filename):
                _require_library_code(f"{module.__name__}.{name}", value)
        if callable(value) or type(value) in SCALARS:
            values.append(value)
    return tuple(values)


class Survey:
    """Walks a model. Its methods raise Unsupported at the first thing that our decoder could not be trusted with.

    `facts` maps a path to a setting, and holds no reference to the model. `tensors` holds the weights by their names.
    `ignored` matches the names of attributes in which the model's host keeps its own accounts.
    """

    def __init__(self, ignored: re.Pattern[str] | None = None) -> None:
        self.facts: dict[str, object] = {"torch.nn.functional": _globals_of(torch.nn.functional)}
        self.tensors: dict[str, torch.Tensor] = {}
        self._unsaved: set[str] = set()
        self.classes: set[type] = set()
        self._ignored = ignored
        _require_own_operations()
        hooks = torch.nn.modules.module
        if hooks._global_forward_hooks or hooks._global_forward_pre_hooks:
            raise Unsupported("a hook is registered for all modules, and only PyTorch can run it")

    def add_module(self, path: str, module: torch.nn.Module, skip: Collection[str] = ()) -> None:
        """Adds the module and all below it, apart from the children and attributes that `skip` names."""
        where, prefix = path or "the model", f"{path}." if path else ""
        self.facts[where] = type(module)
        self._add_class(where, type(module))
        for hooks in ("_forward_hooks", "_forward_pre_hooks"):
            if hooks not in skip and getattr(module, hooks):
                raise Unsupported(f"{where} has a hook, which only PyTorch can run")
        if isinstance(module, torch.nn.Dropout) and module.training and module.p > 0:
            raise Unsupported(f"{where} drops values at random, because the model is in training mode")
        attributes = {name: value for name, value in vars(module).items() if name not in MODULE_BOOKKEEPING}
        for name, value in (*module._parameters.items(), *module._buffers.items(), *attributes.items()):
            if name not in skip and not (self._ignored and self._ignored.match(name)):
                self.add(prefix + name, value)
        self._unsaved.update(prefix + name for name in module._non_persistent_buffers_set)
        self.facts[f"the order of {where}"] = tuple(module._modules)
        for name, child in module._modules.items():
            if child is not None and name not in skip:
                self.add_module(prefix + name, child)

    def state_dict(self) -> dict[str, torch.Tensor]:
        """Returns the tensors that the model would save, which are those that a loader expects."""
        return {name: tensor for name, tensor in self.tensors.items() if name not in self._unsaved}

    def add(self, path: str, value: Any) -> None:
        """Adds a setting, a function or a tensor."""
        is_plain = type(value) in SCALARS or (type(value) is tuple and set(map(type, value)) <= {int})
        self.facts[path] = value if is_plain else self._describe(path, value, 0)

    def _describe(self, path: str, value: Any, depth: int) -> object:
        if isinstance(value, SCALARS):
            return value
        if isinstance(value, torch.Tensor):
            return self._describe_tensor(path, value)
        if depth == MAX_DEPTH:
            return type(value)
        if isinstance(value, (tuple, list)):
            return tuple(self._describe(path, item, depth + 1) for item in value)
        if isinstance(value, Mapping):
            return tuple((key, self._describe(f"{path}.{key}", item, depth + 1)) for key, item in value.items())
        if isinstance(value, functools.partial):
            return self._describe(path, (value.func, value.args, value.keywords), depth)
        if isinstance(value, types.MethodType):
            owner = None if isinstance(value.__self__, torch.nn.Module) else type(value.__self__)
            return self._describe(path, value.__func__, depth), owner
        if isinstance(value, (type, types.FunctionType, types.BuiltinFunctionType)):
            _require_library_code(path, value)
            return id(value), getattr(value, "__code__", None)
        if callable(value):
            self._add_class(path, type(value))
        return type(value), self._describe(path, getattr(value, "__dict__", None), depth + 1)

    def _describe_tensor(self, path: str, tensor: torch.Tensor) -> object:
        if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or tensor.layout != torch.strided:
            raise Unsupported(f"{path} is a quantised, sparse or otherwise special {type(tensor).__name__}")
        if tensor.is_meta:
            raise Unsupported(f"{path} has been offloaded to the meta device, so its values cannot be read")
        last = tensor.storage_offset() + sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride()))
        if tensor.numel() > 0 and last * tensor.itemsize >= tensor.untyped_storage().nbytes():
            raise Unsupported(f"the memory of {path} has been freed, so its values cannot be read")
        self.tensors[path] = tensor
        return tensor.shape, tensor.dtype

    def _add_class(self, path: str, cls: type) -> None:
        """Records the code of the class and of its bases, so that patching a class or its module counts as a change."""
        if cls in self.classes:
            return
        self.classes.add(cls)
        _require_library_code(path, cls)
        layer = next((base for base in cls.__mro__ if base.__module__.startswith("torch.nn.")), torch.nn.Module)
        if layer.__name__ not in KNOWN_LAYERS:
            raise Unsupported(f"{path} is a {layer.__name__}, which our decoder lacks")
        for base in cls.__mro__[:-1]:
            name = f"{base.__module__}.{base.__qualname__}"
            if name in self.facts:
                continue
            self.facts[name] = tuple(map(id, vars(base).values()))
            if base.__module__ not in self.facts and base.__module__ in sys.modules:
                self.facts[base.__module__] = _globals_of(sys.modules[base.__module__])
            for method, code in vars(base).items():
                if method.endswith(("forward", "decode", "__call__")):
                    self.add(f"{name}.{method}", code)


def require_plain_call(latent: Any) -> None:
    """Raises Unsupported if PyTorch is recording or transforming this call, which it cannot do for our decoder."""
    if type(latent) not in (torch.Tensor, torch.nn.Parameter):
        raise Unsupported(f"the latent is a {type(latent).__name__}, and not a plain tensor")
    modes = [
        mode for mode in torch.overrides._get_current_function_mode_stack() if "_device" not in _origin(type(mode))
    ]
    if (
        modes
        or torch.jit.is_tracing()
        or torch._C._len_torch_dispatch_stack() > 0
        or torch._C._are_functorch_transforms_active()
        or torch.autograd.forward_ad._current_level >= 0
    ):
        raise Unsupported("PyTorch is tracing or transforming this call")
