"""The one thread from which plugins are called.

The ABI promises plugins a single thread. This also leaves the caller's thread free for Ctrl-C, which Python could not
raise through a plugin's frames.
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


class Cancelled(Exception):
    """Ends a task whose caller has stopped waiting for it."""


class Task(Generic[T]):
    result: T

    def __init__(self, work: Callable[[], T]) -> None:
        self.work = work
        # This gets the fraction that is done, from time to time, and None when the task has ended.
        self.events: queue.SimpleQueue[float | None] = queue.SimpleQueue()
        self.cancelled = False
        self.error: BaseException | None = None


class PluginThread:
    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)
        atexit.register(self._shut_down)

    def _reset(self) -> None:
        self._tasks: queue.SimpleQueue[Task[Any] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="decodebench", daemon=True)
        self._start_lock = threading.Lock()
        self._current: Task[Any] | None = None
        self._exiting = False

    def _serve(self) -> None:
        while task := self._tasks.get():
            self._current = task
            try:
                if not task.cancelled:
                    task.result = task.work()
            except BaseException as error:
                task.error = error
            task.events.put(None)
            self._current = task = None

    def _shut_down(self) -> None:
        """Waits for the thread to end, because no plugin may be running while the process unloads its libraries."""
        self._exiting = True
        if self._thread.is_alive():
            self._tasks.put(None)
            self._thread.join()

    def advance(self, done: float) -> bool:
        """Reports the running task's progress. Returns False if the task should stop."""
        assert self._current is not None
        self._current.events.put(done)
        return not (self._current.cancelled or self._exiting)

    def post(self, work: Callable[[], object]) -> None:
        """Queues the work without waiting for it, so a finaliser may call this."""
        self._tasks.put(Task(work))

    def run(self, work: Callable[[], T], progress: Progress | None = None) -> T:
        """Runs the work and returns its result.

        If `progress` or a signal handler raises an exception, the work is cancelled, and ends in the background.
        """
        if self._exiting:
            raise RuntimeError("the interpreter is shutting down")
        with self._start_lock:
            if self._thread.ident is None:
                self._thread.start()
        task = Task(work)
        try:
            self._tasks.put(task)
            while (done := task.events.get()) is not None:
                if progress is not None:
                    progress(done)
        finally:
            task.cancelled = True
        if task.error is not None:
            try:
                raise task.error
            finally:
                task.error = None  # Its traceback holds the task, so the callers' frames would wait for the collector.
        return task.result


plugin_thread = PluginThread()
