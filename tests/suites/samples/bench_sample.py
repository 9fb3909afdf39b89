"""A pytest-benchmark suite. It reads which side it is from $SIDE, and runs on a made-up clock."""

import os

import pytest

IS_NEW = os.environ.get("SIDE") == "new"
now = 0.0


def by_side(old, new):
    return new if IS_NEW else old


def clock():
    global now
    now += 1e-9
    return now


def spend(seconds):
    global now
    now += seconds
    return "answer"


pytestmark = pytest.mark.benchmark(timer=clock, min_rounds=10**9)


@pytest.fixture(scope="module")
def server():
    with open("events", "a") as events:
        events.write("up\n")
    yield
    with open("events", "a") as events:
        events.write("down\n")


def test_that_must_not_run():
    raise SystemExit("it ran")


@pytest.mark.parametrize(("old", "new"), [(1e-3, 1e-3), (1e-3, 1.3e-3)], ids=["steady", "slower (a+b)"])
def test_spend(benchmark, server, old, new):
    print("text between the records")
    assert benchmark(spend, by_side(old, new)) == "answer"
    assert benchmark.stats.stats.mean > 0


def test_pedantic(benchmark):
    benchmark.pedantic(spend, setup=lambda: (spend(1.0) and (by_side(4e-3, 2e-3),), {}), rounds=3)


def test_used_up(request):
    work = [by_side(1e-3, 2e-3)]
    request.getfixturevalue("benchmark").pedantic(lambda: spend(work.pop()))


def test_wrong(benchmark):
    assert benchmark(spend, 1e-3) == by_side("answer", "another")


def test_crashes(benchmark):
    benchmark(by_side(lambda: spend(1e-3), os.abort))


def test_skipped(benchmark):
    pytest.skip("no GPU")
