"""Gives PyTorch modules the same parameters, and moves those that start at a constant away from it.

A norm's weights start at 1 and its biases at 0, so a kernel that ignores them would otherwise be right.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any

Tensors = dict[str, Any]

# Two tensors are related if their correlation is this many standard errors from zero.
CORRELATION_LIMIT = 6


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
    """Says whether one was made from the other, as by scaling, pruning or reordering, and not drawn by itself."""
    torch = sys.modules["torch"]
    pair = torch.stack([each.detach().flatten().cpu().double() for each in (ours, theirs)])
    sizes = pair.abs().sort().values
    is_reordered = ours.numel() > 2 and torch.allclose(sizes[0] * sizes[1, -1], sizes[1] * sizes[0, -1], 1e-6, 0)
    return bool(is_reordered or abs(torch.corrcoef(pair)[0, 1]) > CORRELATION_LIMIT / ours.numel() ** 0.5)


def is_learned(name: str, tensor: Any) -> bool:
    """Says whether training sets the tensor. Any other buffer, such as a mask, is part of what a module computes."""
    return is_parameter(tensor) or last_word(name) in ("mean", "var")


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
    """Returns new values for the tensors that are constant. A buffer keeps its sign, so a variance stays valid."""
    torch = sys.modules["torch"]
    random = torch.Generator().manual_seed(0)
    moved = {}
    for name, tensor in reference.items():
        if is_constant(tensor):
            noise = 2 * torch.rand(tensor.shape, generator=random, device="cpu") - 1
            step = (0.2 * noise.sign() + 0.3 * noise).to(tensor)
            moved[name] = torch.where(tensor == 0, step, tensor * step.exp()).detach().contiguous()
            if is_parameter(tensor):
                moved[name].view(-1)[3::4] *= 6  # so a slope of a quarter passes 1
            if is_parameter(tensor) and bool((tensor == 1).all()):
                # Training can make a scale negative, and it then cannot be moved past a ReLU or a maximum.
                moved[name].view(-1)[2::4] *= -1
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


def listed(names: Iterable[str]) -> str:
    every = list(names)
    return ", ".join(every[:4]) + (f" and {len(every) - 4} more" if len(every) > 4 else "")


def give_parameters(ours: Tensors, moved: Tensors, other: Any) -> list[str]:
    """Gives a module the reference's tensors, and returns remarks on those that it got or could not get."""
    theirs = float_tensors(other)
    pairs = match(ours, theirs)
    learned = [name for name in ours if name not in moved and is_learned(name, ours[name])]
    differing = [name for name in learned if name in pairs and not have_equal_values(ours[name], theirs[pairs[name]])]
    unmatched = [name for name in [*learned, *moved] if name not in pairs]
    # A module that has transposed, merged or scaled its weights has made them from the same numbers already.
    has_derived_weights = any(name in learned for name in unmatched) or any(
        not is_constant(theirs[pairs[name]]) and are_related(ours[name], theirs[pairs[name]]) for name in differing
    )
    values = {} if has_derived_weights else {name: ours[name] for name in differing}
    for name in moved.keys() & pairs.keys():
        if is_learned(name, ours[name]) or have_equal_values(ours[name], theirs[pairs[name]]):
            values[name] = moved[name]
    load(other, {pairs[name]: value for name, value in values.items()})

    remarks = [f"it has no tensor that matches the reference's {listed(unmatched)}"] if unmatched else []
    if differing:
        names = listed(pairs[name] for name in differing)
        remarks.append(
            f"it kept its own values of {names}, which differ from the reference's"
            if has_derived_weights
            else f"its own values of {names} were replaced by the reference's"
        )
    return remarks


def share_parameters(reference: Any, others: list[Any]) -> list[list[str]]:
    """Changes all the modules in place. Returns remarks on the whole race, and then on each of the others."""
    ours = float_tensors(reference)
    moved = moved_values(ours)
    remarks_on_others = [give_parameters(ours, moved, other) for other in others]
    load(reference, moved)
    remarks = [f"Every module had these moved away from their constant defaults: {listed(moved)}."] if moved else []
    if has_active_dropout(reference):
        for module in [reference, *others]:
            module.eval()
        remarks.append("Dropout is random, so the modules ran in evaluation mode.")
    return [remarks, *remarks_on_others]
