"""Starts the native `decodebench` program, both for the command that pip installs and for the package's own calls."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from typing import IO, NoReturn

from decodebench._gpu_runtime import variables_for_program
from decodebench._locations import program


def main() -> NoReturn:
    os.environ.setdefault("DECODEBENCH_PYTHON", sys.executable)
    os.environ.update(variables_for_program())
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program(), ["decodebench", *sys.argv[1:]])


def relay_progress(stream: IO[str], errors: list[str], show_progress: bool) -> None:
    """Copies progress lines to sys.stderr, which a notebook shows. From the error message on, lines go to `errors`."""
    for line in stream:
        if errors or line.startswith("decodebench: "):
            errors.append(line)
        elif show_progress and line.strip():
            print(line, end="", file=sys.stderr, flush=True)


def output_of(
    *arguments: str | os.PathLike[str], show_progress: bool = False, env: dict[str, str] | None = None
) -> str:
    """Runs the program and returns its output. A failed gate or variant counts as a result, and raises nothing."""
    errors: list[str] = []
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            [program(), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            # The program ends if the process with this id dies.
            env={**os.environ, **variables_for_program(), **(env or {}), "DECODEBENCH_CALLER": str(os.getpid())},
            encoding="utf-8",
            errors="replace",
        ) as process:
            assert process.stderr is not None
            try:
                relay_progress(process.stderr, errors, show_progress)
            except BaseException:
                # On SIGTERM, the program saves what it has measured and ends its workers.
                process.terminate()
                process.communicate()
                raise
        output.seek(0)
        text = output.read().decode(errors="replace")
    if process.returncode in (0, 1, 3) and text:
        return text
    message = "".join(errors).strip() or f"decodebench ended with {process.returncode}"
    raise (ValueError if process.returncode == 2 else RuntimeError)(message)
