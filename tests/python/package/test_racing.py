"""Tests `race` and `open`."""

import os
import threading
import time
from pathlib import Path

import numpy
import pytest
from known import noise, python

import decodebench

SHORT_RUN = {"iterations": 4, "replicates": 2}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DECODEBENCH_CACHE", str(tmp_path / "cache"))


def test_right_functions_get_a_speedup_and_the_others_a_status():
    remembered = []

    def remembers(x, k):
        remembered.append(numpy.sort(x) * k)
        return remembered[0]

    functions = {
        "old": lambda x, k: numpy.sort(x) * k,
        "<new> 'é'": lambda x, k: numpy.sort(x * k),
        "wrong": lambda x, k: x * k,
        "remembers": remembers,
        "raises": lambda x, k: 1 // 0,
        "crashes": lambda x, k: os.abort(),
    }
    race = decodebench.race(functions, inputs=(noise(1000), 3), **SHORT_RUN)
    assert list(race.statuses.values()) == ["ok", "ok", "wrong", "wrong", "error", "crashed"]
    assert list(race.speedups) == list(race.verdicts) == ["<new> 'é'"]
    assert "ZeroDivisionError" in repr(race)
    assert "p95" in race.details
    assert "p95" not in repr(race)
    assert "&lt;new&gt;" in race.html
    assert race._repr_html_().count("<") == 2


def test_results_may_be_numbers_texts_and_containers():
    def old(x):
        return {"sum": float(x.sum()), "parts": (x > 0, "text"), "list": x[:3].tolist()}

    functions = {"old": old, "same": lambda x: old(x), "text": lambda x: {**old(x), "parts": (x > 0, "other")}}
    race = decodebench.race(functions, lambda random: random.standard_normal(50), **SHORT_RUN)
    assert race.statuses == {"old": "ok", "same": "ok", "text": "wrong"}


def test_given_inputs_can_be_kept_as_they_are():
    table = numpy.array([3, 1, 2, 2**40])
    functions = {"old": lambda x: x[x > 1], "new": lambda x: numpy.array([3, 2, 2**40]), "off": lambda x: x[x > 1] + 1}
    race = decodebench.race(functions, table, vary_inputs=False, **SHORT_RUN)
    assert race.statuses == {"old": "ok", "new": "ok", "off": "wrong"}


def test_a_scripts_own_functions_race_on_tensors():
    script = """
import torch, decodebench
weight = torch.randn(8, 8)
def old(x): return (x @ weight).relu()
def new(x): return (x.bfloat16() @ weight.bfloat16()).relu()
race = decodebench.race({"old": old, "new": new}, inputs=torch.randn(4, 8), iterations=1, replicates=1)
print([(each["status"], each["precision"]) for each in race.summary["results"]])"""
    assert python(script) == "[('ok', 'fp32'), ('ok', 'bf16')]"


@pytest.mark.parametrize(
    ("functions", "settings", "kind", "cause"),
    [
        ({"one": abs}, {}, TypeError, "two or more"),
        ({"old": abs, "new": 3}, {}, TypeError, "without calling it"),
        ({"old": abs, "new": lambda x, lock=threading.Lock(): x}, {}, TypeError, "'new' cannot be sent"),
        ({"old": abs, "new": abs}, {"time_buget": "1s"}, ValueError, "did you mean 'time_budget'"),
        ({"old": lambda x: None, "new": abs}, {}, (ValueError, RuntimeError), "return what the function computes"),
    ],
)
def test_a_mistake_is_named(functions, settings, kind, cause):
    with pytest.raises(kind, match=cause):
        decodebench.race(functions, noise(4), **settings)


def test_a_store_opens_as_data_frames():
    with pytest.raises(FileNotFoundError):
        decodebench.open("my store.db")
    race = decodebench.race({"old": abs, "new": numpy.abs}, noise(8), db="my store.db", label="first", **SHORT_RUN)
    store = decodebench.open("my store.db")
    assert list(store.runs["label"]) == ["first"]
    assert store.runs["started_at"].dt.year[0] > 2000
    assert list(store.results["median_s"]) == pytest.approx([each["median_s"] for each in race.summary["results"]])
    assert store.samples.groupby("variant").size().to_dict() == {"old": 4, "new": 4}
    assert list(store.comparisons["speedup"]) == pytest.approx([race.speedups["new"]])
    with pytest.raises((ValueError, RuntimeError), match="read"):
        store.query("DELETE FROM runs")


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_forked_workers_have_their_own_random_numbers_and_leave_nothing_behind(tmp_path):
    script = f"""
import os, random, time, numpy, torch, decodebench
def note(x, called=[]):
    if not called:
        called.append(True)
        if not (daemon := os.fork()):
            os.setsid()
            time.sleep(600)
        draws = random.random(), numpy.random.rand(), torch.rand(1, dtype=torch.float64).item()
        with open({str(tmp_path / "notes")!r}, "a") as file:
            print(os.getpid(), daemon, *draws, file=file)
    return x + 1
race = decodebench.race({{"old": note, "new": note}}, inputs=torch.randn(4), iterations=3, replicates=3)
print(race.statuses)"""
    assert python(script) == "{'old': 'ok', 'new': 'ok'}"
    rows = [line.split() for line in (tmp_path / "notes").read_text().splitlines()]
    assert len(rows) >= 6
    assert all(len(set(column)) == len(rows) for column in zip(*rows))
    deadline = time.monotonic() + 30
    while any(is_alive(process) for row in rows for process in row[:2]):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_pytorch_is_imported_once_from_where_the_caller_found_it(tmp_path):
    """The caller's own folder holds a module that counts its imports, and then gives way to the real PyTorch."""
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "torch.py").write_text(f"""
import sys
with open({str(tmp_path / "imports")!r}, "a") as file:
    file.write("x")
path, sys.path[:] = sys.path[:], [each for each in sys.path if each != {str(tmp_path / "own")!r}]
del sys.modules["torch"]
import torch
sys.path[:] = path
""")
    script = f"""
import sys
sys.path.insert(0, {str(tmp_path / "own")!r})
import torch, decodebench
print(decodebench.race({{"old": torch.relu, "new": torch.relu}}, inputs=torch.randn(4), iterations=5).statuses)"""
    assert python(script) == "{'old': 'ok', 'new': 'ok'}"
    # The caller imports it too, and on a busy machine the workers' parent may be replaced.
    assert 2 <= len((tmp_path / "imports").read_text()) <= 5
