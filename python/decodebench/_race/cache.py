"""Keeps the files of recent races, so that a report's commands can repeat a failure."""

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

MOST_RACES = 32
MOST_BYTES = 1 << 30
SCRIPT = b"from decodebench._race.plugin import offer\n\noffer(__file__)\n"


@contextlib.contextmanager
def locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def is_ours(folder: Path) -> bool:
    """The cache's folder may hold the user's own work too."""
    script = folder / "functions.py"
    return not folder.is_symlink() and script.is_file() and script.read_bytes().startswith(b"from decodebench._")


def prune(races: Path) -> None:
    """Removes the races that ran longest ago, but none that is running."""
    newest_first = sorted(filter(is_ours, races.iterdir()), key=lambda folder: -folder.stat().st_mtime_ns)
    total = 0
    for count, folder in enumerate(newest_first, 1):
        total += sum(file.stat().st_size for file in folder.iterdir())
        if count > MOST_RACES or total > MOST_BYTES:
            with contextlib.suppress(BlockingIOError), locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def kept(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Yields a folder that holds the files and the plugin's script. Only its owner can read it."""
    files = {"functions.py": SCRIPT, **files}
    digest = hashlib.sha256(b"".join(hashlib.sha256(data).digest() for data in files.values()))
    folder = cache_folder() / "races" / digest.hexdigest()[:16]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as while_racing:
        with locked(folder.parent, fcntl.LOCK_EX):
            folder.mkdir(mode=0o700, exist_ok=True)
            while_racing.enter_context(locked(folder, fcntl.LOCK_SH))
            for name, data in files.items():
                if not (folder / name).exists():
                    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as partial:
                        partial.write(data)
                    os.replace(partial.name, folder / name)
            os.utime(folder)
            prune(folder.parent)
        yield folder
