"""The property that `accelerate` and the node must have: after any edits, they do what the stock decoder does.

DECODEBENCH_TEST_SEEDS sets how many sequences of edits each family gets.
"""

import contextlib
import copy
import os
import random

import pytest
import small_vaes
import torch
from edits import EDITS, NotApplicable
from known import error

from decodebench.comfyui.node import FastVaeDecode
from decodebench.vae import accelerate, status

SEEDS = int(os.environ.get("DECODEBENCH_TEST_SEEDS", "4"))


class UnderDiffusers:
    def __init__(self, family):
        self.plain, self.arguments = small_vaes.diffusers_vae(family)
        self.fast = copy.deepcopy(self.plain)
        self.decoders = self.plain.decoder, self.fast.decoder

    def start(self):
        accelerate(self.fast)

    def stock(self):
        return self.plain.decode(*self.arguments).sample

    def ours(self):
        return self.fast.decode(*self.arguments).sample

    def ours_ran(self):
        return status(self.fast).running == "decodebench"


class UnderComfyUi:
    def __init__(self, family):
        self.plain, self.latent = small_vaes.comfyui_vae(family)
        self.fast = copy.deepcopy(self.plain)
        self.decoders = self.plain.first_stage_model, self.fast.first_stage_model
        self.status = ""

    def start(self):
        outcome(self.ours)

    def stock(self):
        return self.plain.decode(self.latent).flatten(0, -4)

    def ours(self):
        images, self.status = FastVaeDecode().decode({"samples": self.latent}, self.fast)
        return images

    def ours_ran(self):
        return self.status.startswith("The decodebench")


def outcome(decode):
    torch.manual_seed(0)
    try:
        return decode()
    except Exception as failure:
        return failure


def apply(edit, subject, seed, stack):
    """Makes the same edit to both copies of the model. Returns False if the model has nothing that it applies to."""
    with contextlib.ExitStack() as undone, contextlib.suppress(NotApplicable):
        for decoder, lasting in zip(subject.decoders, (undone, stack)):
            torch.manual_seed(seed)
            edit(decoder, random.Random(seed), lasting)
            undone.close()  # A change to all of PyTorch is made only once.
        return True
    return False


def assert_as_stock(subject, history):
    wanted, got = outcome(subject.stock), outcome(subject.ours)
    if isinstance(wanted, Exception) or isinstance(got, Exception):
        assert repr(got) == repr(wanted), history
    else:
        assert got.dtype == wanted.dtype, history
        assert torch.equal(got.isnan(), wanted.isnan()), history
        assert torch.equal(got.nan_to_num(), wanted.nan_to_num()) or error(got, wanted) < 1e-4, history


SUBJECTS = [
    *((UnderDiffusers, family) for family in small_vaes.DIFFUSERS),
    *((UnderComfyUi, family) for family in small_vaes.COMFYUI),
]


@pytest.mark.parametrize(("host", "family"), SUBJECTS)
@torch.no_grad()
def test_random_edits_before_and_after_leave_the_stock_picture(host, family):
    for number in range(SEEDS):
        choices, history = random.Random(f"{host.__name__} {family} {number}"), [number]
        torch.manual_seed(number)
        subject, started = host(family), choices.choice([0, 0, 1, 2])
        with contextlib.ExitStack() as stack:
            for step in range(3):
                if step == started:
                    subject.start()
                    history.append("start")
                    assert subject.ours_ran() or step > 0
                while not apply(edit := choices.choice(EDITS), subject, choices.randrange(1 << 30), stack):
                    pass
                history.append(edit.__name__)
                if step >= started:
                    assert_as_stock(subject, history)


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit.__name__)
@pytest.mark.parametrize(("host", "family"), [(UnderDiffusers, "kl"), (UnderComfyUi, "taesd")])
@torch.no_grad()
def test_each_edit_is_noticed_and_new_weights_still_run_on_ours(host, family, edit):
    torch.manual_seed(1)
    subject = host(family)
    subject.start()
    assert subject.ours_ran()
    with contextlib.ExitStack() as stack:
        apply(edit, subject, 1, stack)
        assert_as_stock(subject, edit.__name__)
    if edit.__name__ in ("zero_an_input_channel", "change_one_filter", "mirror_filters", "load_other_weights"):
        assert subject.ours_ran()
