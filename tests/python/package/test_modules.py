"""Tests races of PyTorch modules, from KernelBench's files and from Python."""

import json
import subprocess
import sys

import pytest
import torch
from torch import nn

import decodebench
from decodebench._locations import program
from decodebench._race.calls import Callee
from decodebench._race.kernelbench import Problem
from decodebench._race.parameters import share_parameters

PROBLEM = """
import time
import torch
from torch import nn

class Model(nn.Module):
    def __init__(self, shape):
        super().__init__()
        self.norm = nn.LayerNorm(shape)

    def forward(self, x):
        time.sleep(0.01)
        return self.norm(x)

rows, columns = 1 << 30, 1 << 20
shape = (columns,)

def get_inputs():
    return [torch.rand(rows, *shape)]

def get_init_inputs():
    return [shape]
"""
RENAMED = """
import torch

class ModelNew(torch.nn.Module):
    def __init__(self, shape):
        super().__init__()
        self.beta = torch.nn.Parameter(torch.zeros(shape))
        self.gamma = torch.nn.Parameter(torch.ones(shape))

    def forward(self, x):
        return torch.nn.functional.layer_norm(x, x.shape[1:], self.gamma, self.beta)
"""
SMALL = ["--set", "rows=6", "--set", "columns=32"]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DECODEBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("DECODEBENCH_PYTHON", sys.executable)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def command(*arguments):
    return subprocess.run([program(), *arguments], capture_output=True, text=True, check=False)


def test_folders_give_the_share_that_is_right_and_faster(tmp_path):
    files = {
        "level1/1_Norm.py": PROBLEM,
        "level1/2_Norm.py": PROBLEM,
        "level1/3_Noise.py": PROBLEM.replace("self.norm(x)", "x + torch.rand_like(x)"),
        "level1/4_Unsolved.py": PROBLEM,
        "mine/level_1_problem_1_sample_0_kernel.py": RENAMED,
        "mine/2_Norm.py": RENAMED.replace(", self.gamma, self.beta", ""),
        "mine/3_Noise.py": RENAMED,
        "rounded/2_Norm.py": RENAMED.replace("self.beta)", "self.beta).bfloat16()"),
    }
    write(tmp_path, files)
    ran = command(
        "race", "--modules", "level1", "mine", "rounded", *SMALL, "--runs=9", "--set=replicates=3", "--format=json"
    )
    assert ran.returncode == 3, ran.stderr
    summary = json.loads(ran.stdout)
    mine = [each for each in summary["results"] if each["variant"] == "mine"]
    assert [(each["status"], each["input_kind"]) for each in mine] == [
        ("ok", None),
        ("wrong", "ordinary"),
        ("skipped", None),
    ]
    assert mine[0]["hard_inputs"] > 20
    assert mine[1]["first_wrong_index"] == [0, 0]
    assert "draws random numbers" in mine[2]["message"]
    rounded = [each for each in summary["results"] if each["variant"] == "rounded"]
    assert [each["status"] for each in rounded] == ["skipped", "wrong", "skipped"]
    assert "raise 'tolerance'" in rounded[1]["message"]
    # Whether three replicates prove the speedup depends on the machine, so the share is held against the verdict.
    faster = int(summary["comparisons"][0]["verdict"] == "faster")
    overall = summary["overall"][0]
    assert (overall["cases_right"], overall["cases_faster"], overall["share_faster"]) == (1, faster, faster / 2)
    text = " ".join(command("report").stdout.split())
    assert f"mine is right on 1 of 2 problems, and right and faster than eager on {faster} ({50 * faster}%)" in text
    assert "1 other problem had no candidate" in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["norm.py", "mine.py"], "lower one of its sizes with --set (rows=1073741824, columns=1048576"),
        (["norm.py", "mine.py", "--set", "colums=4"], "no size 'colums'; did you mean 'columns'?"),
        (["mine.py", "norm.py"], "mine.py defines no Model; the problem comes first"),
        (["norm.py"], "name a candidate"),
        (["norm.py", "absent.py"], "cannot read absent.py"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, arguments, cause):
    write(tmp_path, {"norm.py": PROBLEM, "mine.py": RENAMED})
    ran = command("race", "--modules", *arguments)
    assert ran.returncode == 2
    assert cause in " ".join(ran.stderr.split())


def test_a_size_carries_over_to_those_derived_from_it_and_to_the_candidate(tmp_path):
    write(
        tmp_path,
        {
            "norm.py": PROBLEM,
            "mine.py": "columns = 9\nclass ModelNew:\n    width = 2 * columns",
            "old.py": PROBLEM + "\n",
        },
    )
    problem = Problem(tmp_path / "norm.py", {"rows": 2, "columns": 5})
    assert problem.file.get_inputs()[0].shape == (2, 5)
    assert problem.candidate_class(tmp_path / "mine.py").width == 10
    with pytest.raises(ValueError, match="no class ModelNew"):
        problem.candidate_class(tmp_path / "old.py")


class Chain(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.norm = nn.Linear(16, 12), nn.Linear(12, 8), nn.BatchNorm1d(8).eval()

    def forward(self, x):
        return self.norm(self.second(2 * self.first(x)))


class Reordered(Chain):
    def __init__(self):
        nn.Module.__init__(self)
        self.layers = nn.ModuleList([nn.BatchNorm1d(8).eval(), nn.Linear(12, 8), nn.Linear(16, 12)])

    def forward(self, x):
        return self.layers[0](self.layers[1](2 * self.layers[2](x)))


class Scaled(Chain):
    def __init__(self):
        super().__init__()
        self.second.weight.data *= 2

    def forward(self, x):
        return self.norm(self.second(self.first(x)))


class Transposed(Chain):
    def __init__(self):
        super().__init__()
        self.register_buffer("columns", self.first.weight.detach().T.contiguous())
        self.register_buffer("ones", torch.ones(8))

    def forward(self, x):
        return self.norm(self.second(2 * (x @ self.columns + self.first.bias))) * self.ones


class TransposedInPlace(Chain):
    def __init__(self):
        super().__init__()
        self.first.weight.data = self.first.weight.data.T.reshape(12, 16)

    def forward(self, x):
        return self.norm(self.second(2 * (x @ self.first.weight.view(16, 12) + self.first.bias)))


@pytest.mark.parametrize("rewrite", [Reordered, Scaled, Transposed, TransposedInPlace])
def test_a_rewrite_gets_the_same_parameters_however_it_keeps_them(rewrite):
    modules = []
    for each in (Chain, rewrite):
        torch.manual_seed(0)
        modules.append(each())
    share_parameters(modules[0], modules[1:])
    for tensor in (modules[0].norm.weight - 1, modules[0].norm.bias, modules[0].norm.running_var - 1):
        assert tensor.abs().min() > 0.15
    assert modules[0].norm.weight.min() < 0 < modules[0].norm.running_var.min()
    x = torch.randn(3, 16)
    torch.testing.assert_close(modules[1](x), modules[0](x))


def test_sharing_does_not_repair_a_wrong_mask_or_spoilt_weights():
    def built(change):
        torch.manual_seed(0)
        module = nn.Linear(16, 16)
        module.register_buffer("mask", torch.ones(16, 16).tril())
        change(module)
        return module

    changes = [
        lambda module: module.mask.copy_(torch.ones(16, 16).triu()),
        lambda module: module.mask.fill_(1),
        lambda module: module.weight.data.mul_(module.weight.abs() > 0.2),
        lambda module: module.weight.data.copy_(module.weight.flip(1)),
    ]
    others = [built(change) for change in changes]
    share_parameters(built(id), others)
    for other, change in zip(others, changes):
        torch.testing.assert_close(other.state_dict(), built(change).state_dict())


def test_race_takes_modules_and_leaves_the_callers_own_as_they_are():
    modules = {
        "old": nn.Sequential(nn.Linear(8, 8), nn.Dropout(), nn.LayerNorm(8)),
        "new": nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8)),
        "no weights": nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8, elementwise_affine=False)),
    }
    race = decodebench.race(modules, torch.rand(4, 8), iterations=1, quiet=True)
    assert race.statuses == {"old": "ok", "new": "ok", "no weights": "wrong"}
    new, no_weights = race.summary["results"][1:]
    assert "its own values of 0.weight, 0.bias were replaced by the reference's" in new["remarks"]
    assert "no tensor that matches the reference's 2.weight, 2.bias" in no_weights["log"]
    assert not race.summary["comparisons"][0]["coarser"]
    assert modules["old"].training
    assert modules["old"][2].weight.eq(1).all()


def test_on_a_device_the_arguments_keep_their_strides_and_the_clock_waits_for_it(monkeypatch):
    """PyTorch's CPU stands in for a GPU here, since it has the same interface."""
    events = []
    monkeypatch.setattr(torch.cpu, "synchronize", lambda device: events.append("wait"))
    callee = Callee(lambda x, others: events.append("call") or x + others["y"], torch.device("cpu"))
    x, y = torch.rand(6, 8)[::2].T, torch.rand(3).expand(8, 3)
    placed = callee.place((x, {"y": y}))
    assert placed[0].stride() == x.stride()
    assert placed[0].data_ptr() != x.data_ptr()
    assert torch.equal(callee.timed_call(placed)[0]["the result"], x + y)
    assert events == ["wait", "call", "wait"]


def test_the_speedup_is_given_over_torch_compile_on_request(monkeypatch):
    monkeypatch.setenv("TORCHDYNAMO_DISABLE", "1")  # compiling would take half a minute
    race = decodebench.race({"old": nn.ReLU(), "new": nn.Threshold(0, 0)}, torch.rand(8), iterations=1, compile=True)
    assert race.statuses == {"old": "ok", "torch.compile": "ok", "new": "ok"}
    over = race.summary["comparisons"][1]["second_baseline"]
    assert over["baseline"] == "torch.compile"
    assert over["speedup"] == pytest.approx(race.speedups["new"] / race.speedups["torch.compile"])
