"""Runs a Python plugin's worker, by loading decodebench's native worker into this interpreter as a library."""

import ctypes
import faulthandler
import os
import sys
from pathlib import Path
from typing import Any

BACKTRACE_DESCRIPTOR = 5
FORK_SERVER = "--fork-server"


def main() -> None:
    if sys.version_info < (3, 9):
        sys.exit("decodebench needs Python 3.9 or later")
    # Write no bytecode into the folder where decodebench is installed.
    previous, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    from decodebench import _abi, _bridge, _fork_server, _gpu_runtime, _sources

    sys.dont_write_bytecode = previous
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(line_buffering=True)  # so that a crash loses none of what was printed
    # `decodebench debug` names a file of requests to replay. Otherwise the requests come from the runner.
    argument = sys.argv.pop() if len(sys.argv) > 1 else None
    script = None if argument in (None, FORK_SERVER) else os.fsencode(argument or "")
    _gpu_runtime.share_runtime(and_vendor=False)
    _sources.start_tracking()

    def load(*arguments: Any) -> int:
        # The worker has installed its crash handler by now, so Python's runs first and passes the signal on to it.
        if script is None:
            faulthandler.enable(BACKTRACE_DESCRIPTOR, all_threads=False)
        return _bridge.load_plugin(*arguments)

    worker = ctypes.CDLL(str(Path(__file__).absolute().parent.parent / "libworker.so"))
    if argument == FORK_SERVER:
        _fork_server.serve()
    sys.exit(worker.decodebench_work(_abi.Loader(load), script))


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).absolute().parent))
    main()
