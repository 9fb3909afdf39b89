"""Races functions, reads stores, and holds what a Python plugin imports. Workers put it on the path themselves."""

from decodebench.plugin import (
    Case,
    Host,
    Invalid,
    Job,
    Parameter,
    Problem,
    Unsupported,
    variant,
    workload,
)
from decodebench.racing import Race, race
from decodebench.store import Store, open
from decodebench.tensor import Spec, Tensor

__all__ = [
    "Case",
    "Host",
    "Invalid",
    "Job",
    "Parameter",
    "Problem",
    "Race",
    "Spec",
    "Store",
    "Tensor",
    "Unsupported",
    "open",
    "race",
    "variant",
    "workload",
]
