"""Finds the program, its plugins and its cache folder, by the same rules as core/base/locations.cpp."""

from __future__ import annotations

import os
from pathlib import Path


def prefix() -> Path:
    """Returns the installation prefix. A wheel has it inside the package. Otherwise it holds lib/decodebench/python."""
    package = Path(__file__).resolve().parent
    return package / "_prefix" if (package / "_prefix").is_dir() else package.parents[3]


def program() -> Path:
    return prefix() / "bin" / "decodebench"


def plugin_file(name: str) -> Path | None:
    search_path = [
        Path(entry).absolute() for entry in os.environ.get("DECODEBENCH_PLUGIN_PATH", "").split(":") if entry
    ]
    for entry in [*search_path, prefix() / "lib" / "decodebench" / "plugins"]:
        file = entry / f"lib{name}.so" if entry.is_dir() else entry
        if file.name == f"lib{name}.so" and file.is_file():
            return file
    return None


def cache_folder() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("DECODEBENCH_CACHE") or user_cache / "decodebench").absolute()
