"""A pytest plugin that lets decodebench say which benchmark runs, and when it takes a sample.

Requests and replies are lines of JSON on a socket, which is the standard input. The plugin first sends the collected benchmarks.
{"open": NAME, "seconds": S} then runs a test up to its call of `benchmark`, {"seconds": S} takes one sample,
{"close": true} lets the test finish, and null ends the process. A failure is the reply {"error": TEXT}.

If $DECODEBENCH_BENCHMARK holds an "open" request, only that is carried out, as a profiler needs.
The plugin runs in the user's own Python, so it imports nothing but pytest.
"""

from __future__ import annotations

import copy
import json
import os
import socket
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

Message = dict[str, Any]


class Channel:
    """The connection to decodebench."""

    def __init__(self) -> None:
        single = os.environ.get("DECODEBENCH_BENCHMARK")
        self._scripted = [json.loads(single), {"close": True}, None] if single else None
        if self._scripted is None:
            self._socket = socket.socket(fileno=os.dup(0)).makefile("rwb")

    def exchange(self, reply: Message) -> Message | None:
        """Sends a reply, and returns the next request."""
        if self._scripted is not None:
            if "error" in reply:
                sys.exit(reply["error"])
            return self._scripted.pop(0)
        self._socket.write(json.dumps(reply).encode() + b"\n")
        self._socket.flush()
        request: Message | None = json.loads(self._socket.readline() or "null")
        return request


# It is opened on import, before pytest takes the standard input away.
CHANNEL = Channel()


def describe(error: BaseException) -> Message:
    if isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception)):
        return {"error": str(error) or "it is skipped", "skipped": True}
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != __file__
        and not {"_pytest", "pluggy", "pytest_benchmark"} & set(Path(frame.filename).parts)
    ]
    return {"error": f"{type(error).__name__}: {error}"[:1000], "log": "".join(traceback.format_list(frames[-8:]))}


def uses_benchmark(item: Any) -> bool:
    """Whether a test names the fixture as an argument, or asks for it with `getfixturevalue`."""
    code = getattr(getattr(item, "function", None), "__code__", None)
    asks = code is not None and "getfixturevalue" in code.co_names and "benchmark" in code.co_consts
    return asks or "benchmark" in getattr(item, "fixturenames", ())


class Driver:
    def __init__(self) -> None:
        self.broken: dict[str, Message] = {}
        self.seconds = 0.0
        self.was_called = False

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            text = str(report.longrepr).strip()
            source = self.root / report.fspath
            self.broken[report.nodeid] = {
                "error": "it cannot be collected: " + text.splitlines()[-1].removeprefix("E").strip(),
                "log": text[-4000:],
                "mentions_benchmark": source.is_file() and b"benchmark" in source.read_bytes(),
            }

    def pytest_sessionstart(self, session: Any) -> None:
        self.root: Path = session.config.rootpath

    def take_turns(self, original: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps the call of the fixture, so that one call by a test gives as many samples as are requested."""

        def method(fixture: Any, /, *args: Any, **kwargs: Any) -> Any:
            def run(target: Any) -> Any:
                # These two are the fixture's `max_time` and `min_rounds`, which a test's marker may have raised.
                target._max_time, target._min_rounds = self.seconds, 1
                return original(target, *args, **kwargs)

            # A fixture works only once, so each sample uses a copy. The first call is the test's own, and warms up.
            unused = copy.copy(fixture)
            result = run(fixture)
            self.was_called = True
            request = CHANNEL.exchange({})
            while request and "close" not in request:
                self.seconds = request["seconds"]
                sample = copy.copy(unused)
                run(sample)
                request = CHANNEL.exchange({"time": sample.stats.stats.mean})
            if request is None:
                raise KeyboardInterrupt
            return result

        return method

    def run_once(self, original: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps `pedantic`, whose test says exactly how many calls its state allows. It gives one sample."""

        def method(fixture: Any, /, *args: Any, **kwargs: Any) -> Any:
            self.was_called = True
            request = CHANNEL.exchange({})
            result = original(fixture, *args, **kwargs)
            if request and "close" not in request:
                request = CHANNEL.exchange({"time": fixture.stats.stats.mean, "once": True})
            if request is None:
                raise KeyboardInterrupt
            return result

        return method

    def imported_packages(self) -> dict[str, str]:
        """Maps each of the project's packages that has been imported to the folder that it came from."""
        folders = {}
        for own in (*self.root.glob("*/__init__.py"), *self.root.glob("src/*/__init__.py")):
            file = getattr(sys.modules.get(own.parent.name), "__file__", None)
            if file:
                folders[str(own.parent.resolve())] = str(Path(file).parent.resolve())
        return folders

    def run_test(self, item: Any) -> Message:
        """Runs a test's set-up and body, and returns the last reply. Its teardown waits until the next is known."""
        self.was_called = False
        try:
            item.ihook.pytest_runtest_setup(item=item)
            item.ihook.pytest_runtest_call(item=item)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return {**describe(error), **({"skipped": True} if item.get_closest_marker("xfail") else {})}
        return {} if self.was_called else {"error": "the test never calls its fixture `benchmark`", "skipped": True}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> bool:
        items = {item.nodeid: item for item in session.items if uses_benchmark(item)}
        if session.config.pluginmanager.has_plugin("pytest-benchmark"):
            fixture = sys.modules["pytest_benchmark.fixture"].BenchmarkFixture
            fixture.__call__, fixture.pedantic = self.take_turns(fixture.__call__), self.run_once(fixture.pedantic)
        else:
            items, self.broken = {}, {}

        request = CHANNEL.exchange(
            {"benchmarks": list(items), "broken": self.broken, "imported_from": self.imported_packages()}
        )
        while request is not None:
            item, self.seconds = items.get(request["open"]), request["seconds"]
            reply = self.run_test(item) if item else {"error": "pytest did not collect it this time"}
            request = CHANNEL.exchange(reply)
            if item:
                try:
                    item.ihook.pytest_runtest_teardown(item=item, nextitem=request and items.get(request["open"]))
                except Exception:
                    traceback.print_exc()
        # pytest-benchmark would otherwise print, save or compare all the samples.
        os._exit(0)


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: Any) -> None:
    """Overrides the options that would skip the benchmarks, or run them in other processes."""
    vars(config.option).update(
        benchmark_enable=True,
        benchmark_skip=False,
        benchmark_cprofile=None,
        benchmark_precision=None,
        benchmark_warmup=False,
        continue_on_collection_errors=True,
        maxfail=0,
        numprocesses=0,
        dist="no",
        no_cov=True,
    )
    config.pluginmanager.register(Driver())
