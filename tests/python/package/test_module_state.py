"""Tests that a raced function sees what its caller has assigned to the variables of the user's own modules."""

import importlib
import sys

import pytest
from known import noise

import decodebench

SETTINGS = """
import functools, sys, threading, types

SCALE = 1
OPTIONS = {"scale": 1}
SPACE = types.SimpleNamespace(scale=1)
MISSING = object()
LOCK = threading.Lock()
KINDS = {sys.intern("a kind"), sys.intern("another kind")}
PASSWORD = "not for the cache"

class Config:
    scale = 1

def one(): return 1
def two(): return 2
def configure(scale):
    global SCALE
    SCALE = scale
helper = one

def logged(function):
    @functools.wraps(function)
    def wrapper(x): return function(x)
    return wrapper

@logged
def scaled(x, default=MISSING):
    assert default is MISSING and all(kind is sys.intern(kind) for kind in KINDS)
    with LOCK:
        return x * SCALE * OPTIONS["scale"] * SPACE.scale * Config.scale * helper()

_is_ready, _lock = False, None
def sets_itself_up(x):
    global _is_ready, _lock
    if not _is_ready:
        _is_ready, _lock = True, threading.Lock()
    with _lock:
        return x * SCALE
"""


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DECODEBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_settings.py").write_text(SETTINGS)
    yield importlib.import_module("own_settings")
    del sys.modules["own_settings"]


def statuses_against_doubling(**functions):
    quick = {"iterations": 2, "replicates": 1, "quiet": True, "hard_inputs": False}
    return list(decodebench.race({"doubles": lambda x: x * 2, **functions}, noise(4), **quick).statuses.values())[1:]


@pytest.mark.parametrize(
    "change",
    [
        "m.SCALE = 2",
        "m.configure(2)",
        "m.OPTIONS['scale'] = 2",
        "m.SPACE.scale = 2",
        "m.Config.scale = 2",
        "m.helper = m.two",
    ],
)
def test_a_change_after_the_import_is_carried_over(settings, change):
    def imports_late(x):
        import own_settings

        return own_settings.scaled(x)

    exec(change, {"m": settings})
    assert statuses_against_doubling(direct=settings.scaled, late=imports_late) == ["ok", "ok"]


def test_a_function_that_sets_itself_up_does_so_again(settings):
    settings.SCALE = 2
    settings.sets_itself_up(1)
    assert statuses_against_doubling(new=settings.sets_itself_up) == ["ok"]


def test_unused_variables_are_not_sent(settings, tmp_path):
    assert statuses_against_doubling(new=settings.scaled) == ["wrong"]
    (sent,) = tmp_path.glob("cache/races/*/modules.pickle")
    assert b"SCALE" in sent.read_bytes() and b"not for the cache" not in sent.read_bytes()
