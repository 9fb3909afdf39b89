"""Calls the reference on hard arguments, and decides whether another answer to them is right.

The limits are those of ordinary inputs. But hard inputs magnify rounding, so each value also gets an allowance: how
far the reference's own value moves in float64, or when the arguments move by the tolerance.
"""

from __future__ import annotations

import contextlib
import copy
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy

from decodebench._race.arguments import Arguments
from decodebench._race.calls import Callee
from decodebench._race.hard.call import HardCall
from decodebench._race.parameters import is_module
from decodebench._race.results import aligned, as_array, checked_arrays
from decodebench.plugin import Unsupported

Answer = dict[str, Any]  # arrays by name

# One value may be off by this many times the tolerance, as in the host's check of ordinary inputs.
WORST_VALUE_FACTOR = 20
# A right variant's rounding may be this many times the reference's own.
ROUNDING_FACTOR = 10
# An error is always allowed if it is this share of what would pass on ordinary inputs. So exp(x) - 1 may be 0.
SHARE_OF_ORDINARY_ERROR = 0.1


def root_mean_square(array: Any) -> float:
    sizes = abs(array[numpy.isfinite(array)].astype("float64"))
    largest = float(sizes.max(initial=0))
    return largest * float(numpy.sqrt(numpy.mean((sizes / largest) ** 2))) if largest else 0


def distance(got: Any, want: Any) -> Any:
    if got.dtype.kind == "f" or want.dtype.kind == "f":
        return abs(got.astype("float64") - want)
    # A float64 cannot tell all neighbouring integers apart.
    return numpy.maximum(abs(got.astype("float64") - want), got != want)


@dataclass
class Fault:
    message: str
    output: str = ""
    index: tuple[int, ...] = ()


def fault_in(name: str, got: Any, want: Any, limit: float, allowance: Any) -> Fault | None:
    """Compares one array. Values that are not finite in `want` are left out."""
    if got.shape != want.shape:
        return Fault(f"{name} has the shape {got.shape}, where the reference gave {want.shape}")
    counted = numpy.isfinite(want)
    excess = numpy.where(counted, numpy.maximum(distance(got, want) - allowance, 0), 0)
    if not excess.any():
        return None
    scale = root_mean_square(want) or 1
    relative = excess / numpy.maximum(numpy.where(counted, abs(want.astype("float64")), 0), scale)
    error = root_mean_square(excess) / scale
    # Methods such as Winograd's spread the rounding of a peak over its neighbours, so no single value is judged then.
    has_peaks = limit > 0 and abs(want[counted]).max() > WORST_VALUE_FACTOR * scale
    if (lost := counted & ~numpy.isfinite(got)).any():
        wrong, summary = lost, f"{lost.sum()} of {got.size} values are NaN or infinite"
    elif (far := relative > WORST_VALUE_FACTOR * limit).any() and (error > limit or not has_peaks):
        wrong, summary = far, f"{far.sum()} of {got.size} values are off"
    elif error > limit:
        wrong, summary = relative >= min(limit, relative.max()), f"error {error:.2g}, limit {limit:.2g}"
    else:
        return None
    index = tuple(map(int, numpy.unravel_index(wrong.argmax(), wrong.shape)))
    place = f"{name}[{', '.join(map(str, index))}]"
    return Fault(f"{summary}; first at {place}: got {got[index]!s}, wanted {want[index]!s}", name, index)


class Oracle:
    def __init__(self, reference: Callee, arguments: Arguments, ordinary_leaves: dict[str, Any]) -> None:
        self.reference = reference
        self.arguments = arguments
        ordinary = checked_arrays(ordinary_leaves)
        self.ordinary_scales = {name: root_mean_square(array) for name, array in ordinary.items()}
        self.is_finite = {name: bool(numpy.isfinite(array).all()) for name, array in ordinary.items()}

    def accepts(self, call: HardCall) -> bool:
        return self._answer(call) is not None

    def expect(self, call: HardCall) -> None:
        """Computes the right answer to the call. Raises Unsupported if the reference has none."""
        answer = self._answer(call)
        if answer is None:
            raise Unsupported("the reference fails on it, or gives values that are not finite")
        self.call, self.want = call, answer

    def find_fault(self, leaves: dict[str, Any], float_limit: float, integer_limit: float) -> Fault | None:
        """Judges a variant's answer to the call that was expected last."""
        got = {name: as_array(name, leaf) for name, leaf in aligned(leaves, list(self.want)).items()}
        limits = {name: float_limit if want.dtype.kind == "f" else integer_limit for name, want in self.want.items()}
        allowances: dict[str, Any] = {
            name: SHARE_OF_ORDINARY_ERROR * limit * self.ordinary_scales.get(name, 0) for name, limit in limits.items()
        }

        def first_fault() -> Fault | None:
            faults = (fault_in(name, got[name], self.want[name], limits[name], allowances[name]) for name in got)
            return next(filter(None, faults), None)

        with numpy.errstate(all="ignore"):
            # The further calls of the reference are made only if the answer needs them.
            fault = first_fault()
            if fault and fault.output:
                for name, movement in self._movements(float_limit):
                    is_exact = limits[name] == 0
                    allowances[name] = numpy.maximum(
                        allowances[name], numpy.where(movement > 0, numpy.inf, 0) if is_exact else movement
                    )
                fault = first_fault()
            if fault and fault.output and self._breaks_ties_arbitrarily():
                return None
            return fault

    def _answer(self, call: HardCall, reference: Callee | None = None) -> Answer | None:
        """Returns None if the reference raises, or if it gives values that are not finite where it usually does not."""
        try:
            leaves = (reference or self.reference).call(call.build(self.arguments))
            answer = {name: numpy.array(array) for name, array in checked_arrays(leaves).items()}
        except Exception:
            return None
        is_finite = all(numpy.isfinite(array).all() for name, array in answer.items() if self.is_finite.get(name, True))
        return answer if is_finite else None

    def _answer_in_float64(self, call: HardCall) -> Answer | None:
        reference = self.reference
        if is_module(reference.function):
            with contextlib.suppress(Exception):  # not every module can be copied
                module: Any = copy.deepcopy(reference.function)
                reference = Callee(module.double(), reference.gpu)
        return self._answer(replace(call, in_float64=True), reference)

    def _distances(self, answer: Answer | None) -> Iterator[tuple[str, Any]]:
        for name, want in self.want.items():
            if answer and name in answer and answer[name].shape == want.shape:
                yield name, numpy.nan_to_num(distance(answer[name], want))

    def _movements(self, tolerance: float) -> Iterator[tuple[str, Any]]:
        """Yields, for each of several ways of computing the answer again, how far each of its values may move."""
        for name, error in self._distances(self._answer_in_float64(self.call)):
            is_float = self.want[name].dtype.kind == "f"
            yield name, ROUNDING_FACTOR * numpy.maximum(error, root_mean_square(error)) if is_float else error
        # Ties and round thresholds are the point of that kind, and the arithmetic on them is mostly exact.
        if "ties" in self.call.kind:
            return
        for seed in range(2):
            # Each noise is used with both signs, so that a value near a threshold is seen to cross it.
            for sign in (1, -1):
                yield from self._distances(self._answer(self._jittered(seed, sign * tolerance)))

    def _jittered(self, seed: int, amount: float) -> HardCall:
        random = numpy.random.default_rng(seed)

        def jitter(array: Any) -> Any:
            step = numpy.copysign(max(abs(amount), 4 * numpy.finfo(array.dtype).eps), amount)
            sizes = numpy.where(array == 0, root_mean_square(array) or 1, array) if "zeros" in self.call.kind else array
            return (array + step * sizes * random.standard_normal(array.shape)).astype(array.dtype)

        return replace(
            self.call, arrays=[jitter(each) if each.dtype.kind == "f" else each for each in self.call.arrays]
        )

    def _breaks_ties_arbitrarily(self) -> bool:
        """Says whether the reference gives indices that favour neither the first of equal values nor the last.

        An unstable sort does that, and any other order of the ties is then as right as its own.
        """
        indices = [name for name, want in self.want.items() if want.dtype.kind in "iu"]
        if "ties" not in self.call.kind or not indices:
            return False
        scale = max(map(root_mean_square, self.call.arrays))
        # One slope orders the ties within an array, and the other those between arrays.
        for within, between in itertools.product((1e-10, -1e-10), (1e-9, -1e-9)):
            arrays = [
                array + scale * (between * i + within * numpy.linspace(0, 1, array.size).reshape(array.shape))
                if array.dtype.kind == "f"
                else array
                for i, array in enumerate(self.call.arrays)
            ]
            answer = self._answer_in_float64(replace(self.call, arrays=arrays)) or {}
            if all(numpy.array_equal(answer.get(name), self.want[name]) for name in indices):
                return False
        return True
