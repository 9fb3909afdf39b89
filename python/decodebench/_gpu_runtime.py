"""Makes the `hip` device follow this Python's PyTorch, if that is built for ROCm. It never imports PyTorch.

The device reads these variables in plugins/devices/hip.
"""

from __future__ import annotations

import importlib.util
import os
from pathlib import Path


def _folder_of_rocm_torch() -> Path | None:
    try:
        spec = importlib.util.find_spec("torch")
    except ValueError:  # Something has put a module without a spec in its place.
        return None
    folder = Path(spec.origin).parent if spec and spec.origin else None
    return folder if folder and (folder / "lib" / "libtorch_hip.so").exists() else None


def _runtime(variable: str) -> dict[str, str]:
    """Names PyTorch's HIP runtime, which lies in its own folder or in AMD's package beside it."""
    if torch := _folder_of_rocm_torch():
        files = [*torch.glob("lib/libamdhip64.so*"), *torch.parent.glob("_rocm_sdk_core*/lib/libamdhip64.so*")]
        if files:
            return {variable: str(files[0])}
    return {}


def _vendor() -> dict[str, str]:
    return {"DECODEBENCH_GPU": os.environ.get("DECODEBENCH_GPU") or "amd"} if _folder_of_rocm_torch() else {}


def variables_for_program() -> dict[str, str]:
    """Returns the variables for the `decodebench` program, whose own workers never load PyTorch."""
    return {**_vendor(), **_runtime("DECODEBENCH_FALLBACK_HIP_RUNTIME")}


def share_runtime(*, and_vendor: bool) -> None:
    """Has this process load the runtime that PyTorch will. A worker must keep the vendor that its run has chosen."""
    os.environ.update({**(_vendor() if and_vendor else {}), **_runtime("DECODEBENCH_HIP_RUNTIME")})
