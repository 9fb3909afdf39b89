"""The one thread from which plugins are called.

The ABI promises them that. It also leaves the caller's thread free for Ctrl-C, which Python could not raise through
a plugin's frames.
"""

from __future__ import annotations

import atexit
import os
import queue
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Progress = Callable[[float], object]


class Stopped(Exception):
    """Ends work that nobody waits for."""


class Task(Generic[T]):
    result: T

    def __init__(self, work: Callable[[], T]) -> None:
        self.work = work
        self.events: queue.SimpleQueue[float | None] = queue.SimpleQueue()  # the share done; None at the end
        self.abandoned = False
        self.error: BaseException | None = None


class PluginThread:
    def __init__(self) -> None:
        self._forget()
        os.register_at_fork(after_in_child=self._forget)
        atexit.register(self._finish)

    def _forget(self) -> None:
        self._tasks: queue.SimpleQueue[Task[Any] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="decodebench", daemon=True)
        self._starting = threading.Lock()
        self._current: Task[Any] | None = None
        self._exiting = False

    def _serve(self) -> None:
        while task := self._tasks.get():
            self._current = task
            try:
                if not task.abandoned:
                    task.result = task.work()
            except BaseException as error:
                task.error = error
            task.events.put(None)
            self._current = task = None

    def _finish(self) -> None:
        """A plugin must not be running while the process takes its libraries down."""
        self._exiting = True
        if self._thread.is_alive():
            self._tasks.put(None)
            self._thread.join()

    def advance(self, done: float) -> bool:
        """For the work in hand. False if it should stop."""
        assert self._current is not None
        self._current.events.put(done)
        return not (self._current.abandoned or self._exiting)

    def post(self, work: Callable[[], object]) -> None:
        """Does not wait, so a finaliser may call it."""
        self._tasks.put(Task(work))

    def perform(self, work: Callable[[], T], progress: Progress | None = None) -> T:
        """If `progress` or a signal raises an exception, the work is stopped in the background."""
        if self._exiting:
            raise RuntimeError("the interpreter is shutting down")
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()
        task = Task(work)
        try:
            self._tasks.put(task)
            while (done := task.events.get()) is not None:
                if progress is not None:
                    progress(done)
        finally:
            task.abandoned = True
        if task.error is not None:
            raise task.error
        return task.result


plugin_thread = PluginThread()
