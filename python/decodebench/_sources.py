"""Tracks the files that a Python plugin depends on, so that a change to one invalidates hashes and cached answers."""

from __future__ import annotations

import ast
import importlib.machinery
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Whether every file that is read gets tracked. The runner asks for that only for a reference, which is not timed.
WATCHING = "DECODEBENCH_WATCH_FILES" in os.environ
NUMERICAL_PACKAGES = {
    "torch": "PyTorch", "triton": "Triton", "diffusers": "diffusers", "jax": "JAX", "cupy": "CuPy", "numba": "Numba",
    "onnxruntime": "ONNX Runtime", "openvino": "OpenVINO", "tensorrt": "TensorRT", "scipy": "SciPy", "numpy": "NumPy",
    "ncnn": "ncnn",
}  # fmt: skip

_opened: set[str] = set()
_reported: set[str] = set()


def is_installed(path: str) -> bool:
    return "-packages" in path or path.startswith((os.path.dirname(os.__file__), "<frozen "))


def _record_open(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and not isinstance(arguments[0], int) and not arguments[2] & (os.O_WRONLY | os.O_TRUNC):
        _opened.add(os.path.abspath(os.fsdecode(arguments[0])))


def start_tracking() -> None:
    """Starts tracking files, and turns the bytecode cache off for modules that are not installed.

    That cache misses an edit that leaves a file's size, and the second of its modification time, unchanged.
    """
    original_path_stats = importlib.machinery.SourceFileLoader.path_stats

    def path_stats(loader: Any, path: str) -> Any:
        if is_installed(path):
            return original_path_stats(loader, path)
        raise OSError

    importlib.machinery.SourceFileLoader.path_stats = path_stats  # type: ignore[assignment]
    new_files()
    if WATCHING:
        sys.addaudithook(_record_open)


def new_files() -> set[str]:
    """Returns the files of the modules imported since the last call and, if WATCHING, the other files read since."""
    modules = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    paths = {path for path in modules if isinstance(path, str)} | _opened.copy()
    fresh = paths - _reported
    _reported.update(fresh)
    return {path for path in fresh if not path.startswith(("/proc/", "/sys/")) and os.path.isfile(path)}


def _imported_names(file: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or ""
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def local_imports(script: Path) -> set[str]:
    """Returns the files of the modules and packages beside the script that it imports, even inside a function."""
    found: set[Path] = set()
    pending = [script]
    while pending:
        for name in _imported_names(pending.pop()):
            package = script.parent / name.split(".")[0]
            module = script.parent / f"{name.replace('.', '/')}.py"
            if module.is_file() and module not in found:
                found.add(module)
                pending.append(module)
            if name and package != Path(__file__).parent and (package / "__init__.py").is_file():
                found.update(package.rglob("*.py"))
    return set(map(str, found))


def describe_versions() -> str:
    """Lists the versions of Python and of the imported numerical packages, and PyTorch's number of threads."""
    parts = [f"Python {sys.version.split()[0]}"]
    for module, name in NUMERICAL_PACKAGES.items():
        if version := getattr(sys.modules.get(module), "__version__", None):
            parts.append(f"{name} {version}")
            if module == "torch":
                threads = sys.modules[module].get_num_threads()
                parts[-1] += f" on {threads} thread{'s' * (threads != 1)}"
    return ", ".join(parts)
