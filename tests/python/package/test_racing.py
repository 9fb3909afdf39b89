"""Tests `race` and `open`."""

import os
import threading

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
