"""A workload, the logistic function, with the reference that gives its right answers and a variant.

These need no package. With arrays="numpy" or arrays="torch", they get those instead of memoryviews.
"""

from __future__ import annotations

import math
import random
from array import array
from typing import Any

import decodebench


@decodebench.workload(
    "NEW_NAME",
    reference="reference",
    parameters=[decodebench.Parameter("size", 10000, "How many values", minimum=1)],
    tolerances={"fp32": 1e-5},  # the largest relative L2 error that passes
    arrays="values",
)
class Sigmoid:
    """1 / (1 + exp(-x))"""

    def resolve(self, case: decodebench.Case) -> decodebench.Problem:
        size = case.parameters["size"]
        case.host.input("x", [size])
        case.host.output("y", [size])
        return decodebench.Problem(bytes=8 * size)

    def make_inputs(self, case: decodebench.Case, seed: int, inputs: list[Any]) -> None:
        noise = random.Random(seed)
        inputs[0][:] = array("f", [noise.uniform(-4, 4) for _ in inputs[0]])

    def hard_inputs(self, case: decodebench.Case) -> list[decodebench.HardInput]:
        """Each variant is also tried on large and tiny values, zeros, ties and so on."""
        return [decodebench.HardInput("standard")]


@decodebench.variant("NEW_NAME", "reference", arrays="values")
class Reference:
    """By the definition"""

    def run(self, inputs: list[Any], outputs: list[Any]) -> None:
        for i, x in enumerate(inputs[0]):
            outputs[0][i] = 1 / (1 + math.exp(min(-x, 700)))  # a larger exponent would overflow


@decodebench.variant("NEW_NAME", "quick", arrays="values")
class Quick:
    """Through tanh"""

    def run(self, inputs: list[Any], outputs: list[Any]) -> None:
        """This is what is timed. It writes every value of the output, in place."""
        outputs[0][:] = array("f", [0.5 + 0.5 * math.tanh(0.5 * x) for x in inputs[0]])
