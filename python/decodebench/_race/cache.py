"""Keeps the files of recent races on disk, so that the commands in a report can repeat a failure.

Each race has a folder, which workers read by path and which must not be evicted while the race runs. Caching libraries
store values by key and cannot pin them, so this uses flock: a race holds a shared lock on its folder, and adding or
evicting a folder takes an exclusive lock on their parent.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from decodebench._locations import cache_folder

MAX_RACES = 32
MAX_BYTES = 1 << 30
SCRIPT_NAME = "functions.py"
SCRIPT = b"from decodebench._race.plugin import register_race\n\nregister_race(__file__)\n"
PRELOAD_NAME = "preload.py"
PRELOAD = b"from decodebench._race.plugin import preload\n\npreload(__file__)\n"


@contextlib.contextmanager
def locked(folder: Path, operation: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, operation)
        yield
    finally:
        os.close(descriptor)


def is_race_folder(folder: Path) -> bool:
    """Recognises a race's folder by its script, because the user may keep other things in the cache's folder."""
    script = folder / SCRIPT_NAME
    return not folder.is_symlink() and script.is_file() and script.read_bytes().startswith(b"from decodebench._")


def evict(races: Path) -> None:
    """Removes the oldest races until the rest are within the limits, but never one that is running."""
    newest_first = sorted(filter(is_race_folder, races.iterdir()), key=lambda folder: -folder.stat().st_mtime_ns)
    total_bytes = 0
    for count, folder in enumerate(newest_first, 1):
        total_bytes += sum(file.stat().st_size for file in folder.iterdir())
        if count > MAX_RACES or total_bytes > MAX_BYTES:
            with contextlib.suppress(BlockingIOError), locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(folder, ignore_errors=True)


def write_atomically(file: Path, data: bytes) -> None:
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as partial:
        partial.write(data)
    os.replace(partial.name, file)


@contextlib.contextmanager
def race_folder(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Yields a private folder, named by a hash of its contents, that holds `files` and the plugin's scripts."""
    files = {SCRIPT_NAME: SCRIPT, PRELOAD_NAME: PRELOAD, **files}
    digest = hashlib.sha256(b"".join(hashlib.sha256(data).digest() for data in files.values()))
    races = cache_folder() / "races"
    folder = races / digest.hexdigest()[:16]
    races.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as while_racing:
        with locked(races, fcntl.LOCK_EX):
            folder.mkdir(mode=0o700, exist_ok=True)
            while_racing.enter_context(locked(folder, fcntl.LOCK_SH))
            for name, data in files.items():
                if not (folder / name).exists():
                    write_atomically(folder / name, data)
            os.utime(folder)  # marks it as the newest
            evict(races)
        yield folder
