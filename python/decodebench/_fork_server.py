"""Makes the slow imports once, and then forks a worker whenever the runner asks for one.

The server sends an empty line when it is ready. A request holds the worker's mark as NAME=VALUE, and the number that
each attached descriptor must get. The new worker replies with its id, on a line. core/workers/fork_server.cpp is the
other end.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import random
import runpy
import signal
import socket
import sys
import time

from decodebench import _sources

SOCKET_DESCRIPTOR = 3
PR_SET_PDEATHSIG = 1

# These blocks move whatever a worker allocates later, so that no two workers have their data at the same addresses.
_padding: list[bytes] = []


def serve() -> None:
    """Returns only in a new worker, whose descriptors are then in place."""
    runner = os.getppid()
    with contextlib.suppress(ImportError):  # The worker that needs the package reports it.
        runpy.run_path(os.environ.pop("DECODEBENCH_PRELOAD"))
    _sources.new_files()  # Each worker would otherwise list the thousands of files that were just imported.
    sys.stdout.flush()
    with socket.socket(fileno=os.dup(SOCKET_DESCRIPTOR)) as channel:
        channel.sendall(b"\n")
        while True:
            request, descriptors, _, _ = socket.recv_fds(channel, 4096, 16)
            if not request:
                os._exit(0)
            if _fork_orphan():
                break
            for descriptor in descriptors:
                os.close(descriptor)
        mark, *numbers = request.decode().split()
        for descriptor, number in zip(descriptors, numbers):
            os.dup2(descriptor, int(number))
            os.close(descriptor)
        _become_worker_of(runner, mark)
        channel.sendall(f"{os.getpid()}\n".encode())
    _draw_anew()


def _fork_orphan() -> bool:
    """Forks a grandchild and ends its parent, so that the runner adopts it. Returns whether this is the grandchild."""
    if child := os.fork():
        if os.waitpid(child, 0)[1] != 0:
            sys.exit("cannot fork a worker")
        return False
    parent = os.getpid()
    if os.fork():
        os._exit(0)
    while os.getppid() == parent:
        time.sleep(0.0002)
    return True


def _become_worker_of(runner: int, mark: str) -> None:
    """Gives this process the group, the parent-death signal and the mark of a worker that the runner has started."""
    libc = ctypes.CDLL(None)
    os.setpgid(0, 0)
    libc.prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != runner:
        os._exit(1)
    name, value = mark.split("=")
    # The runner reads the mark in /proc, which shows only the memory that held the variables at the start.
    libc.getenv.restype = ctypes.c_void_p
    ctypes.memmove(libc.getenv(name.encode()), value.encode(), len(value))
    os.environ[name] = value


def _draw_anew() -> None:
    """Gives this worker random numbers and addresses of its own, as a new process would have."""
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.seed()
    _padding.extend(bytes(random.randrange(1 << bits)) for bits in range(6, 22))
