"""NumPy's and PyTorch's arrays, without importing PyTorch for those who do not use it."""

from __future__ import annotations

import sys
from typing import Any


def is_torch(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def dtype_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.") if is_torch(array) else str(array.dtype.name)
