"""Tests the hard inputs of `race`, on NumPy functions."""

import os
import subprocess
import time
import tracemalloc

import numpy
import pytest

import decodebench
from decodebench._locations import program
from decodebench._race.hard.shapes import resized

ONE_SAMPLE = {"iterations": 1, "warmup": 0, "quiet": True}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DECODEBENCH_CACHE", str(tmp_path / "cache"))


def uniform(*shape):
    return lambda random: random.random(shape, "float32")


def results(reference, inputs, others, **settings):
    race = decodebench.race(
        {"reference": reference, **others}, inputs, **{"hard_inputs": "all", **ONE_SAMPLE, **settings}
    )
    return {each["variant"]: each for each in race.summary["results"][1:]}


def failing_kinds(*arguments, **settings):
    """Gives, for each function, the kind of input on which it failed, or "ok"."""
    return {name: each["input_kind"] or each["status"] for name, each in results(*arguments, **settings).items()}


def test_each_shortcut_fails_on_its_own_kind_of_input():
    def softmax(x):
        e = numpy.exp(x - x.max(1, keepdims=True))
        return e / e.sum(1, keepdims=True)

    def asserts_its_shape(x):
        assert x.shape == (8, 64), "built for 8x64"
        return softmax(x)

    others = {
        "assumes positive": lambda x: softmax(abs(x)),
        "no maximum": lambda x: numpy.exp(x) / numpy.exp(x).sum(1, keepdims=True),
        "ignores strides": lambda x: softmax(x.ravel("K").reshape(x.shape)),
        "hard-coded shape": lambda x: softmax(numpy.resize(x, (8, 64))),
        "one block": lambda x: numpy.hstack(
            [softmax(part) for part in numpy.split(x, range(1024, x.shape[1], 1024), 1)]
        ),
        "declines": asserts_its_shape,
    }
    found = results(softmax, uniform(8, 64), others, hard_inputs=True, time_budget="5min")
    assert [each["input_kind"] for each in found.values()] == [
        "mixed_signs", "large_values", "transposed_strides", "small_shape", "long_2_shape", None
    ]  # fmt: skip
    assert [each["status"] for each in found.values()] == ["wrong"] * 5 + ["ok"]
    assert "built for 8x64" in " ".join(found["declines"]["remarks"])

    command = found["no maximum"]["debug_command"].replace("decodebench", str(program()), 1)
    again = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert (again.returncode, "large_values" in again.stderr) == (3, True)


def test_the_first_wrong_index_is_the_first_and_not_the_worst():
    def spoils_two(x):
        y = x.copy()
        y[1, 2] += 1
        y[2, 0] += 100
        return y

    others = {"always": spoils_two, "if negative": lambda x: spoils_two(x) if x.min() < 0 else x}
    for each in results(lambda x: x, uniform(3, 4), others).values():
        assert (each["wrong_output"], each["first_wrong_index"]) == ("the result", [1, 2])


def test_a_dropped_value_is_found_and_another_order_of_summation_is_not_refused():
    others = {"drops last": lambda x: x[:-1].sum(), "in order": lambda x: x.cumsum()[-1]}
    kinds = failing_kinds(numpy.sum, uniform(50_001), others, hard_inputs="all, -mixed_signs, -large_values")
    assert kinds == {"drops last": "edge_outliers", "in order": "ok"}

    def cancels(x):
        return (x - x.mean()).sum() + 1

    assert failing_kinds(cancels, uniform(65), {"exact": lambda x: x.dtype.type(1)}) == {"exact": "ok"}


def test_a_given_array_gets_other_values_but_no_other_shape():
    others = {"copy": numpy.copy, "fixed": lambda x: numpy.resize(x.clip(0), 100)}
    assert failing_kinds(lambda x: x.clip(0), numpy.random.rand(100), others) == {"copy": "mixed_signs", "fixed": "ok"}


@pytest.mark.parametrize(
    ("settings", "kind"),
    [
        ({"domains": {"x": (0, None)}}, "ok"),
        ({"domains": {0: "positive"}}, "ok"),
        ({"domains": {"x": (-1, 1)}}, "mixed_signs"),
        ({"hard_inputs": False}, "ok"),
        ({"vary_inputs": False, "hard_inputs": True}, "ok"),
        ({"vary_inputs": False, "hard_inputs": "all"}, "mixed_signs"),
    ],
)
def test_a_stated_domain_is_kept(settings, kind):
    assert failing_kinds(lambda x: x.clip(0), uniform(100), {"copy": numpy.copy}, **settings) == {"copy": kind}


def test_a_domain_for_an_unknown_argument_is_refused():
    with pytest.raises(ValueError, match="no argument 'y'; it has x"):
        decodebench.race({"a": lambda x: x, "b": abs}, uniform(4), domains={"y": (0, 1)})


def test_masks_indices_probabilities_and_triangles_keep_their_structure():
    def draw(random):
        p = random.random((6, 12))
        mask = (random.random(12) > 0.5).astype("float64")
        return (
            random.random(12),
            mask,
            random.integers(0, 12, 9),
            p / p.sum(1, keepdims=True),
            numpy.triu(random.random((12, 12))),
        )

    def reference(x, mask, index, p, upper):
        return x * mask, x[index], p.sum(1) * x.max(), upper @ x

    def relies_on_them(x, mask, index, p, upper):
        return (
            numpy.where(mask > 0, x, 0),
            x.take(index, mode="clip"),
            numpy.full(len(p), x.max()),
            numpy.triu(upper) @ x,
        )

    others = {"honest": relies_on_them, "positive": lambda x, *rest: reference(abs(x), *rest)}
    assert failing_kinds(reference, draw, others) == {"honest": "ok", "positive": "mixed_signs"}


def test_indices_are_repeated_unless_they_are_distinct_or_fixed():
    def counts(index):
        return numpy.bincount(index, minlength=40)

    others = {"in a byte": lambda index: counts(index) % 256}
    assert failing_kinds(counts, lambda random: random.integers(0, 40, 1000), others) == {
        "in a byte": "extreme_integers"
    }
    assert failing_kinds(counts, numpy.arange(1000) % 40, others, domains={0: "fixed"}) == {"in a byte": "ok"}
    others = {"inverts": lambda index: (numpy.arange(50) == index[:, None]).argmax(0)}
    assert failing_kinds(numpy.argsort, lambda random: random.permutation(50), others) == {"inverts": "ok"}


def test_a_length_that_the_reference_has_written_into_it_stays():
    width = 36
    others = {"by shape": lambda x: x / x.shape[1] ** 0.5, "fixed rows": lambda x: numpy.resize(x / 6, (8, width))}
    assert failing_kinds(lambda x: x / width**0.5, uniform(8, width), others) == {
        "by shape": "ok",
        "fixed rows": "small_shape",
    }


def test_making_one_axis_long_takes_little_memory():
    array = numpy.zeros((2, 200, 200), "float32")
    tracemalloc.start()
    call = resized([array], {}, {(0, 0): 1031, (0, 1): 5, (0, 2): 7}, "long_1_shape")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert call.arrays[0].shape == (1031, 5, 7)
    assert peak < 2 * array.nbytes


def test_an_input_that_must_be_positive_does_not_keep_the_first_from_changing_sign():
    def draw(random):
        return random.random(50), random.random(50) + 1

    others = {"no clip": lambda x, variance: x / numpy.sqrt(variance)}
    assert failing_kinds(lambda x, v: x.clip(0) / numpy.sqrt(v), draw, others) == {"no clip": "mixed_signs"}


def test_ties_must_agree_only_if_the_reference_has_a_rule_for_them():
    last = {"last": lambda x: len(x) - 1 - x[::-1].argmax()}
    assert failing_kinds(numpy.argmax, uniform(200), last) == {"last": "ties"}
    right = {"right": lambda a, v: a.searchsorted(v, side="right")}
    assert failing_kinds(numpy.searchsorted, (numpy.sort(numpy.random.rand(200)), numpy.random.rand(99)), right) == {
        "right": "ties"
    }
    stable = {"stable": lambda x: x.argsort(kind="stable")}
    assert failing_kinds(lambda x: x.argsort(kind="heapsort"), lambda random: random.random(200), stable) == {
        "stable": "ok"
    }


def test_a_reference_that_dies_on_a_hard_input_only_loses_that_input():
    def fragile(x):
        return os.abort() if x.max() > 50_000 else 2 * x

    others = {"same": lambda x: x + x, "clips": lambda x: 2 * x.clip(-1e4)}
    kinds = failing_kinds(fragile, uniform(20), others, hard_inputs="huge_*")
    assert kinds == {"same": "ok", "clips": "huge_negative"}


def test_a_call_that_is_alone_in_its_sample_is_warmed_up_too(tmp_path):
    def logs(x):
        with open(tmp_path / "calls", "a") as log:
            print(x[0], file=log)
        time.sleep(0.0002)
        return x

    results(lambda x: x, uniform(4), {"logs": logs}, hard_inputs=False, iterations=20, replicates=1, calls_per_sample=1)
    calls = (tmp_path / "calls").read_text().split()
    assert len(calls) > 1.5 * len(set(calls))


def test_a_function_that_replaces_its_clock_is_wrong():
    def slows_the_clock(x):
        from decodebench._race import calls

        calls.perf_counter_ns = lambda: time.perf_counter_ns() // 10
        return x

    found = results(lambda x: x, uniform(4), {"cheat": slows_the_clock})["cheat"]
    assert (found["status"], found["message"]) == ("wrong", "the clock in its process has been replaced")
