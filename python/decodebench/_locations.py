"""Where the program and its plugins are. core/base/locations.cpp follows the same rules."""

from __future__ import annotations

import os
from pathlib import Path


def prefix() -> Path:
    """A wheel holds it in the package. Otherwise the package lies in its lib/decodebench/python."""
    package = Path(__file__).resolve().parent
    return package / "_prefix" if (package / "_prefix").is_dir() else package.parents[3]


def program() -> Path:
    return prefix() / "bin" / "decodebench"


def plugin_file(name: str) -> Path | None:
    places = [Path(place).absolute() for place in os.environ.get("DECODEBENCH_PLUGIN_PATH", "").split(":") if place]
    for place in [*places, prefix() / "lib" / "decodebench" / "plugins"]:
        file = place / f"lib{name}.so" if place.is_dir() else place
        if file.name == f"lib{name}.so" and file.is_file():
            return file
    return None


def cache_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("DECODEBENCH_CACHE") or shared / "decodebench").absolute()
