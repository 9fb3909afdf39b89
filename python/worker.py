"""The worker of a Python plugin: decodebench's own worker, loaded as a library into this interpreter."""

import ctypes
import faulthandler
import os
import sys
from pathlib import Path
from typing import Any

BACKTRACE_DESCRIPTOR = 5


def main() -> None:
    if sys.version_info < (3, 9):
        sys.exit("decodebench needs Python 3.9 or later")
    # The installed folder is not ours to write to.
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    from decodebench import _abi, _bridge, _sources

    sys.dont_write_bytecode = usual
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(line_buffering=True)  # so that a crash loses none of what was printed
    script = os.fsencode(sys.argv.pop()) if len(sys.argv) > 1 else None
    _sources.begin()

    def load(*arguments: Any) -> int:
        # Only now, so that Python's handler runs first and then passes the signal on to the worker's.
        if script is None:
            faulthandler.enable(BACKTRACE_DESCRIPTOR, all_threads=False)
        return _bridge.load_plugin(*arguments)

    worker = ctypes.CDLL(str(Path(__file__).absolute().parent.parent / "libworker.so"))
    sys.exit(worker.decodebench_work(_abi.Loader(load), script))


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).absolute().parent))
    main()
