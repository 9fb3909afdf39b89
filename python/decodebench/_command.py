"""The `decodebench` command, as pip installs it and as the package calls it."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from typing import IO, NoReturn

from decodebench._locations import program


def main() -> NoReturn:
    os.environ.setdefault("DECODEBENCH_PYTHON", sys.executable)
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program(), ["decodebench", *sys.argv[1:]])


def relay_progress(stream: IO[str], errors: list[str], shows_progress: bool) -> None:
    """Passes lines on to sys.stderr, which a notebook shows, until the error message begins."""
    for line in stream:
        if errors or line.startswith("decodebench: "):
            errors.append(line)
        elif shows_progress and line.strip():
            print(line, end="", file=sys.stderr, flush=True)


def output_of(*words: str | os.PathLike[str], shows_progress: bool = False) -> str:
    """What a command prints. A failed gate or variant is a result, and raises nothing."""
    errors: list[str] = []
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [program(), *words],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            env={**os.environ, "DECODEBENCH_CALLER": str(os.getpid())},  # so that it ends if we are killed
            encoding="utf-8",
            errors="replace",
        ) as process:
            assert process.stderr is not None
            try:
                relay_progress(process.stderr, errors, shows_progress)
            except BaseException:
                # It saves what it has measured, and ends its workers.
                process.terminate()
                process.communicate()
                raise
        output.seek(0)
        text = output.read().decode(errors="replace")
    if process.returncode in (0, 1, 3) and text:
        return text
    message = "".join(errors).strip() or f"decodebench ended with {process.returncode}"
    raise (ValueError if process.returncode == 2 else RuntimeError)(message)
