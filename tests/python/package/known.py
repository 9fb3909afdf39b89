"""Finds the golden weights and their known answers, and holds the helpers that the tests share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy
from safetensors.numpy import load_file

from decodebench._arrays import relative_l2

SOURCE = Path(__file__).parents[3]


def golden(name):
    return SOURCE / "tests/golden" / f"{name}.safetensors"


def answers(model):
    return load_file(golden(f"{model}.answers"))


def error(got, wanted):
    """Returns the relative L2 error between two arrays or tensors of one shape."""
    got, wanted = (numpy.asarray(each.detach().float() if hasattr(each, "detach") else each) for each in (got, wanted))
    assert got.shape == wanted.shape
    return relative_l2(got.astype("float64"), wanted)


def noise(*shape):
    return numpy.random.default_rng(1).standard_normal(shape, "float32")


def python(script, **env):
    """Runs a script, which must succeed, in a new interpreter with this module's names. Returns its output."""
    preamble = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\nfrom known import *\n"
    ran = subprocess.run(
        [sys.executable, "-c", preamble + script],
        env={**os.environ, **env},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()
