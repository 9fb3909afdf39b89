"""Gives PyTorch modules the same parameters, and moves those that start at a constant away from it.

A norm's weights start at 1 and its biases at 0, so a kernel that ignores them would otherwise be right.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

Tensors = dict[str, Any]

# Two tensors of at least this size are related if their correlation is this strong.
MIN_SIZE_TO_CORRELATE = 32
MIN_CORRELATION = 0.9


def is_module(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].nn.Module)


def gpu_of(function: Any) -> Any:
    """Returns the device of a module's parameters, unless that is the CPU."""
    tensors = float_tensors(function).values() if is_module(function) else ()
    return next((tensor.device for tensor in tensors if tensor.device.type != "cpu"), None)


def float_tensors(module: Any) -> Tensors:
    named = [*module.named_parameters(), *module.named_buffers()]
    is_lazy = sys.modules["torch"].nn.parameter.is_lazy
    return {name: each for name, each in named if not is_lazy(each) and each.is_floating_point() and each.numel() > 0}


def is_parameter(tensor: Any) -> bool:
    return isinstance(tensor, sys.modules["torch"].nn.Parameter)


def is_constant(tensor: Any) -> bool:
    """Says whether the tensor starts at a default. A buffer's other constants are more likely part of the formula."""
    first = tensor.detach().flatten()[0].item()
    return (is_parameter(tensor) or first in (0, 1)) and bool((tensor == first).all())


def have_equal_values(ours: Any, theirs: Any) -> bool:
    return bool((ours.detach().flatten().to(theirs) == theirs.detach().flatten()).all())


def are_related(ours: Any, theirs: Any) -> bool:
    if ours.numel() < MIN_SIZE_TO_CORRELATE:
        return False
    torch = sys.modules["torch"]
    pair = torch.stack([each.detach().flatten()[:4096].cpu().double() for each in (ours, theirs)])
    return bool(abs(torch.corrcoef(pair)[0, 1]) > MIN_CORRELATION)


def last_word(name: str) -> str:
    return name.replace("_", ".").rpartition(".")[2]


def match(reference: Tensors, other: Tensors) -> dict[str, str]:
    """Maps the names of the reference's tensors to those of the other module's, as far as they have counterparts."""

    def is_same_kind(ours: str, theirs: str) -> bool:
        return is_parameter(reference[ours]) == is_parameter(other[theirs])

    def is_equal(ours: str, theirs: str) -> bool:
        return have_equal_values(reference[ours], other[theirs])

    def is_alike(ours: str, theirs: str) -> bool:
        pair = reference[ours], other[theirs]
        return is_same_kind(ours, theirs) and pair[0].shape == pair[1].shape and not any(map(is_constant, pair))

    rules: list[Callable[[str, str], bool]] = [
        lambda ours, theirs: ours == theirs
        and (reference[ours].shape == other[theirs].shape or is_equal(ours, theirs)),
        lambda ours, theirs: last_word(ours) == last_word(theirs) and is_equal(ours, theirs),
        lambda ours, theirs: is_same_kind(ours, theirs) and is_equal(ours, theirs),
        is_equal,
        lambda ours, theirs: last_word(ours) == last_word(theirs) and is_alike(ours, theirs),
        is_alike,
    ]
    pairs: dict[str, str] = {}
    for rule in rules:
        for ours in [name for name in reference if name not in pairs]:
            free = (name for name in other if other[name].numel() == reference[ours].numel())
            if theirs := next((name for name in free if name not in pairs.values() and rule(ours, name)), None):
                pairs[ours] = theirs
    return pairs


def moved_values(reference: Tensors) -> Tensors:
    """Returns new values for the tensors that are constant. They keep the constant's sign, so a variance stays valid."""
    torch = sys.modules["torch"]
    random = torch.Generator().manual_seed(0)
    moved = {}
    for name, tensor in reference.items():
        if is_constant(tensor):
            noise = 2 * torch.rand(tensor.shape, generator=random, device="cpu") - 1
            step = (0.2 * noise.sign() + 0.3 * noise).to(tensor)
            moved[name] = torch.where(tensor == 0, step, tensor * step.exp()).detach()
    return moved


def load(module: Any, values: Tensors) -> None:
    """Sets the tensors, and then loads the module's state into it, so that its hooks can renew what it derives."""
    tensors = float_tensors(module)
    with sys.modules["torch"].no_grad():
        for name, value in values.items():
            tensors[name].copy_(value.reshape(tensors[name].shape))
    if values:
        module.load_state_dict(module.state_dict())


def has_active_dropout(module: Any) -> bool:
    return any(
        layer.training and "Dropout" in type(layer).__name__ and getattr(layer, "p", 0) > 0
        for layer in module.modules()
    )


def share_parameters(reference: Any, others: list[Any]) -> list[str]:
    """Changes all the modules in place, and returns remarks on what it did."""
    ours = float_tensors(reference)
    moved = moved_values(ours)
    drawn = [name for name in ours if name not in moved]
    for other in others:
        theirs = float_tensors(other)
        pairs = match(ours, theirs)
        differing = [name for name in drawn if name in pairs and not have_equal_values(ours[name], theirs[pairs[name]])]
        # A module that has transposed, merged or scaled its weights has made them from the same numbers already.
        has_derived_weights = any(is_parameter(ours[name]) and name not in pairs for name in drawn) or any(
            are_related(ours[name], theirs[pairs[name]]) for name in differing
        )
        values = {**({} if has_derived_weights else {name: ours[name] for name in differing}), **moved}
        load(other, {pairs[name]: value for name, value in values.items() if name in pairs})
    load(reference, moved)

    remarks = []
    if moved:
        names = ", ".join(list(moved)[:4]) + (f" and {len(moved) - 4} more" if len(moved) > 4 else "")
        remarks.append(f"Every module had these moved away from their constant defaults: {names}.")
    if has_active_dropout(reference):
        for module in [reference, *others]:
            module.eval()
        remarks.append("Dropout is random, so the modules ran in evaluation mode.")
    return remarks
