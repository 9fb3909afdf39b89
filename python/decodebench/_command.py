"""The `decodebench` command, as pip installs it and as the package calls it."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from typing import NoReturn

from decodebench._places import program


def main() -> NoReturn:
    os.environ.setdefault("DECODEBENCH_PYTHON", sys.executable)
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program(), ["decodebench", *sys.argv[1:]])


def output_of(*words: str | os.PathLike[str]) -> str:
    """What a command prints. A failed gate or variant is a result, and raises nothing."""
    with subprocess.Popen(
        [program(), *words],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            output, errors = process.communicate()
        except BaseException:
            # It saves what it has measured, and ends its workers.
            process.terminate()
            process.communicate()
            raise
    if process.returncode in (0, 1, 3) and output:
        return output
    raise (ValueError if process.returncode == 2 else RuntimeError)(errors.strip())
