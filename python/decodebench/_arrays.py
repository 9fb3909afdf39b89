"""Helpers that take a NumPy array or a PyTorch tensor. They never import PyTorch themselves."""

from __future__ import annotations

import sys
from typing import Any

import numpy


def is_torch(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def dtype_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.") if is_torch(array) else str(array.dtype.name)


def relative_l2(actual: Any, expected: Any) -> float:
    return float(numpy.linalg.norm(actual - expected) / numpy.linalg.norm(expected))
