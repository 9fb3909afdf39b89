"""Races Python functions, reads stores, and provides what a Python plugin imports.

A plugin's interpreter need not have this package installed, because the worker puts it on the path.
"""

from decodebench.plugin import (
    Case,
    HardInput,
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
    "HardInput",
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
