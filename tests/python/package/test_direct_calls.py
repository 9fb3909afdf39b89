"""Tests that a raced function sees the same arguments and settings as in a direct call, and is timed for that alone."""

import asyncio
import collections
import dataclasses
import functools
import itertools
import os
import random
import signal
import subprocess
import sys
import time
import zlib

import numpy
import pytest
import torch
from known import noise

import decodebench
from decodebench._race import cache

SHORT_RUN = {"iterations": 2, "replicates": 1, "quiet": True}
Pair = collections.namedtuple("Pair", "first second")


@dataclasses.dataclass
class Holder:
    item: object


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DECODEBENCH_CACHE", str(tmp_path / "cache"))


def draw_array(rng):
    shape = [rng.randint(1, 5) for _ in range(rng.randint(0, 4))]
    dtype = rng.choice(["float16", "float32", "float64", ">f4", "int8", "int64", "uint8", "bool", "complex64"])
    array = numpy.asarray(numpy.random.default_rng(rng.getrandbits(32)).integers(0, 99, shape)).astype(dtype)
    is_torch = array.dtype.isnative and rng.random() < 0.5
    array = torch.from_numpy(array) if is_torch else array
    for _ in range(rng.randint(0, 3) if shape else 0):
        change = rng.choice(["swap", "skip", "shift", "reverse", "broadcast"])
        if change == "swap":
            array = array.swapaxes(0, -1)
        elif change == "skip":
            array = array[..., ::2]
        elif change == "shift" and len(array) > 1:
            array = array[1:]
        elif change == "reverse" and not is_torch:
            array = array[::-1]
        elif change == "broadcast":
            array = (torch if is_torch else numpy).broadcast_to(array, (2, *array.shape))
    return array.requires_grad_() if is_torch and array.is_floating_point() and rng.random() < 0.3 else array


def draw_value(rng, earlier, depth=0):
    kind = rng.choice(["array", "array", "array", "again", "view", "scalar", *["container"] * (depth < 2) * 2])
    if kind == "container":
        a, b = (draw_value(rng, earlier, depth + 1) for _ in range(2))
        return rng.choice([[a, b], (a, b), {"z": a, "a": b}, Pair(a, b), Holder(a), collections.deque([a])])
    if kind == "scalar":
        return rng.choice([None, 3, 2.5, "text", b"bytes", numpy.float32(1), {1, 2}, numpy.empty((0, 3))])
    if kind == "array" or not earlier:
        earlier.append(draw_array(rng))
        return earlier[-1]
    return rng.choice(earlier) if kind == "again" else rng.choice(earlier)[None]


def appearance(values):
    """Describes, as text, all that a function could find out about its arguments."""
    arrays = []

    def describe(value):
        if isinstance(value, torch.Tensor):
            arrays.append(value)
            return value.dtype, value.shape, value.stride(), value.requires_grad, value.data_ptr() % 64, value.tolist()
        if isinstance(value, numpy.ndarray) and value.size:
            arrays.append(value)
            return (
                value.dtype,
                value.shape,
                value.strides,
                value.flags.writeable,
                value.ctypes.data % 64,
                value.tolist(),
            )
        if isinstance(value, dict):
            return [(key, describe(item)) for key, item in value.items()]
        if isinstance(value, (list, tuple, collections.deque)):
            return type(value).__name__, [describe(item) for item in value]
        return describe(value.item) if dataclasses.is_dataclass(value) else repr(value)

    seen = describe(values)
    plain = [each.detach().numpy() if isinstance(each, torch.Tensor) else each for each in arrays]
    return repr(
        (seen, [a is b for a in arrays for b in arrays], [numpy.shares_memory(a, b) for a in plain for b in plain])
    )


def drawn_arguments(seed, count):
    rng, earlier = random.Random(seed), []
    return tuple(draw_value(rng, earlier) for _ in range(count))


@pytest.mark.parametrize("first_seed", [0, 500])
def test_arguments_are_rebuilt_with_their_types_strides_and_containers(first_seed):
    from decodebench._race.arguments import Arguments
    from decodebench._race.layout import dense_bytes

    for seed in range(first_seed, first_seed + 500):
        values = drawn_arguments(seed, 4)
        arguments = Arguments(values)
        rebuilt = arguments.build(arguments.memory.allocate(), [dense_bytes(values[i]) for i in arguments.specs])
        assert appearance(rebuilt) == appearance(values), seed


def test_a_raced_function_sees_its_arguments_as_a_direct_call_does():
    values = drawn_arguments(1, 60)
    direct = zlib.crc32(appearance(values).encode())
    functions = {"direct": lambda *_: direct, "raced": lambda *seen: zlib.crc32(appearance(seen).encode())}
    assert decodebench.race(functions, values, vary_inputs=False, **SHORT_RUN).statuses == {
        "direct": "ok",
        "raced": "ok",
    }


def test_every_call_gets_arguments_that_no_call_has_changed():
    def in_place(items, array):
        assert items == [3, 1, 2]
        items.sort()
        array.sort()
        return items, array

    functions = {"copies": lambda items, array: (sorted(items), numpy.sort(array)), "in place": in_place}
    assert decodebench.race(functions, ([3, 1, 2], noise(50)), **SHORT_RUN).statuses["in place"] == "ok"


def test_the_callers_settings_are_in_force():
    def settings(_):
        flags = [torch.is_grad_enabled(), torch.is_inference_mode_enabled(), numpy.geterr()["over"] == "raise"]
        return [torch.get_num_threads(), *map(int, flags), (torch.ones(1, 1) @ torch.ones(1, 1)).element_size()]

    previous_threads = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        with torch.inference_mode(), torch.autocast("cpu"), numpy.errstate(over="raise"):
            race = decodebench.race(
                {"direct": lambda _: [3, 0, 1, 1, 2], "raced": settings}, torch.ones(2), **SHORT_RUN
            )
    finally:
        torch.set_num_threads(previous_threads)
    assert race.statuses["raced"] == "ok"


def test_only_the_call_is_on_the_clock():
    class SlowToCopy(list):
        def __array__(self, *_, **__):
            time.sleep(0.3)
            return numpy.array([1.0])

    race = decodebench.race({"plain": lambda: [1.0], "slow to copy": lambda: SlowToCopy([1.0])}, warmup=0, **SHORT_RUN)
    assert race.summary["results"][1]["median_s"] < 0.3


def test_results_must_agree_in_their_infinities_and_be_no_wider():
    def mask(x, fill=-numpy.inf):
        return numpy.where(numpy.arange(x.size) % 2, x, numpy.float32(fill)), numpy.float32("nan")

    functions = {
        "mask": mask,
        "same": lambda x: mask(x.copy()),
        "plus": lambda x: mask(x, numpy.inf),
        "zero": lambda x: mask(x, 0),
        "wider": lambda x: mask(x.astype("float64")),
        "shorter": lambda x: mask(x[1:]),
    }
    race = decodebench.race(functions, noise(20), **SHORT_RUN)
    assert list(race.statuses.values()) == ["ok", "ok", "wrong", "wrong", "wrong", "wrong"]
    assert "holds float64, where the first function gave float32" in race.summary["results"][4]["message"]


def test_the_given_input_itself_is_checked_and_its_order_is_kept():
    race = decodebench.race({"count": lambda x: (x == 1).sum(), "zero": lambda x: 0}, numpy.ones(100), **SHORT_RUN)
    assert race.statuses == {"count": "ok", "zero": "wrong"}
    race = decodebench.race({"sort": numpy.sort, "copy": numpy.copy}, numpy.sort(noise(1000)), **SHORT_RUN)
    assert race.statuses == {"sort": "ok", "copy": "ok"}


def test_an_input_is_not_varied_if_that_changes_the_shape_of_the_result():
    functions = {"index": lambda x: x[x == x.round()], "compress": lambda x: numpy.compress(x == x.round(), x)}
    race = decodebench.race(functions, numpy.arange(100) / 4, **SHORT_RUN)
    assert race.statuses == {"index": "ok", "compress": "ok"}
    assert "the input was not varied" in repr(race)


def test_every_part_of_a_result_is_checked():
    def parts(share=0.01, count=2**40, limit=0, phase=1j, members=(1, 2), large=2**70, day="2020-01-01"):
        masked = numpy.ma.masked_greater(numpy.arange(3), limit)
        return (1.8e9, share, count), masked, numpy.array([phase]), set(members), large, numpy.datetime64(day)

    changes = {
        "share": 0.9,
        "count": 2**40 + 1,
        "limit": 1,
        "phase": -1j,
        "members": (1, 3),
        "large": 2**70 + 1,
        "day": "2020-01-02",
    }
    rivals = {name: functools.partial(parts, **{name: value}) for name, value in changes.items()}
    race = decodebench.race({"first": parts, "same": functools.partial(parts, members=(2, 1)), **rivals}, **SHORT_RUN)
    assert race.statuses == {"first": "ok", "same": "ok", **dict.fromkeys(changes, "wrong")}


def test_a_scripts_cached_helper_is_sent_along():
    script = """if True:
        import decodebench, functools
        @functools.cache
        def total(n): return n and n + total(n - 1)
        functions = {"loop": lambda n: sum(range(n + 1)), "cached": lambda n: total(n)}
        print(decodebench.race(functions, 5, iterations=2, replicates=1).statuses["cached"])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "ok\n"


def test_a_coroutine_is_awaited():
    async def waits(x):
        await asyncio.sleep(0.02)
        return x + 1

    race = decodebench.race({"waits": waits, "plain": lambda x: x + 1}, noise(4), **SHORT_RUN)
    assert race.statuses == {"waits": "ok", "plain": "ok"}
    assert race.summary["results"][0]["min_s"] >= 0.02


def test_other_inputs_start_another_history_and_progress_is_shown(capsys):
    for inputs in ({"a": {"x", "y"}}, {"a": {"y", "x"}}, {"a": {"x"}}):
        decodebench.race({"old": len, "new": len}, inputs, iterations=1)
    assert decodebench.open("decodebench.db").results["series"].nunique() == 4
    assert "done in" in capsys.readouterr().err


def test_the_cache_keeps_only_the_latest_races_and_nothing_else_is_removed(tmp_path):
    users_file = tmp_path / "cache/races/2026/results.txt"
    users_file.parent.mkdir(parents=True)
    users_file.write_text("mine")
    with cache.race_folder({"running": b""}) as running:
        for number in range(2 * cache.MAX_RACES):
            with cache.race_folder({"data": bytes([number])}) as latest:
                pass
        assert running.exists()
    assert latest.exists() and users_file.exists()
    assert len(list(latest.parent.iterdir())) <= cache.MAX_RACES + 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_race_ends_with_the_python_that_started_it(tmp_path, number):
    script = """
import decodebench, os, pathlib, time
def stays():
    pathlib.Path("id.part").write_text(str(os.getppid())); os.rename("id.part", "id"); time.sleep(999)
decodebench.race({"first": lambda: 1, "stays": stays})"""

    def eventually(condition):
        return any(condition() or time.sleep(0.05) for _ in range(1200))

    with subprocess.Popen([sys.executable, "-c", script]) as caller:
        assert eventually((tmp_path / "id").exists)
        caller.send_signal(number)
    assert eventually(lambda: not os.path.exists(f"/proc/{(tmp_path / 'id').read_text()}/exe"))


@pytest.mark.parametrize("period", [2, 10])
def test_the_untimed_calls_do_not_hide_what_happens_periodically(period):
    def every(offset, action):
        calls = itertools.count(offset)
        return lambda x: action(x) if (call := next(calls)) > 30 and call % period == 0 else x + 1

    functions = {"old": lambda x: x + 1}
    for offset in (0, 1):
        functions[f"stalls{offset}"] = every(offset, lambda x: time.sleep(0.02) or x + 1)
        functions[f"errs{offset}"] = every(offset, lambda x: x + 2)
    settings = {"iterations": 200, "replicates": 1, "calls_per_sample": 1, "hard_inputs": False, "quiet": True}
    race = decodebench.race(functions, noise(4), **settings)
    assert [name for name, status in race.statuses.items() if status == "wrong"] == ["errs0", "errs1"]
    for result in race.summary["results"]:
        if result["variant"].startswith("stalls"):
            assert result["mean_s"] > 0.02 / period / 4
