"""Which files a plugin's behaviour comes from, so that no hash or cached answer outlives them."""

from __future__ import annotations

import ast
import importlib.machinery
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The runner sets this for a reference variant, whose calls are not timed.
WATCHING = "DECODEBENCH_WATCH_FILES" in os.environ
PACKAGES = {
    "torch": "PyTorch", "triton": "Triton", "diffusers": "diffusers", "jax": "JAX", "cupy": "CuPy", "numba": "Numba",
    "onnxruntime": "ONNX Runtime", "openvino": "OpenVINO", "tensorrt": "TensorRT", "scipy": "SciPy", "numpy": "NumPy",
}  # fmt: skip

_opened: set[str] = set()
_told: set[str] = set()


def _is_installed(path: str) -> bool:
    return "-packages" in path or path.startswith(os.path.dirname(os.__file__))


def _note_opening(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not isinstance(arguments[0], int) and not arguments[2] & (os.O_WRONLY | os.O_TRUNC):
        _opened.add(os.path.abspath(os.fsdecode(arguments[0])))


def begin() -> None:
    """Python's bytecode cache misses an edit that keeps a file's size and second, so users' modules do without it."""
    usual = importlib.machinery.SourceFileLoader.path_stats

    def path_stats(loader: Any, path: str) -> Any:
        if _is_installed(path):
            return usual(loader, path)
        raise OSError

    importlib.machinery.SourceFileLoader.path_stats = path_stats  # type: ignore[assignment]
    unseen()
    if WATCHING:
        sys.addaudithook(_note_opening)


def unseen() -> set[str]:
    """The modules imported since the last call; and, when watching, the other files that were read."""
    modules = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    paths = {path for path in modules if isinstance(path, str)} | _opened.copy()
    fresh = paths - _told
    _told.update(fresh)
    return {path for path in fresh if not path.startswith(("/proc/", "/sys/")) and os.path.isfile(path)}


def _imported_names(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def neighbours(script: Path) -> set[str]:
    """The modules and packages beside the script that it imports, even if only later, inside a function."""
    found: set[Path] = set()
    waiting = [script]
    while waiting:
        for name in _imported_names(waiting.pop()):
            top = script.parent / name.split(".")[0]
            module = script.parent / f"{name.replace('.', '/')}.py"
            if module.is_file() and module not in found:
                found.add(module)
                waiting.append(module)
            if name and top != Path(__file__).parent and (top / "__init__.py").is_file():
                found.update(top.rglob("*.py"))
    return set(map(str, found))


def surroundings() -> str:
    """The versions of the packages that compute, if they have been imported, and their threads."""
    parts = [f"Python {sys.version.split()[0]}"]
    for module, name in PACKAGES.items():
        if version := getattr(sys.modules.get(module), "__version__", None):
            parts.append(f"{name} {version}")
            if module == "torch":
                threads = sys.modules[module].get_num_threads()
                parts[-1] += f" on {threads} thread{'s' * (threads != 1)}"
    return ", ".join(parts)
