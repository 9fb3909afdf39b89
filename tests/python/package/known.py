"""The golden files, and ways to use them."""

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
    got, wanted = (numpy.asarray(each.detach().float() if hasattr(each, "detach") else each) for each in (got, wanted))
    assert got.shape == wanted.shape
    return relative_l2(got.astype("float64"), wanted)


def noise(*shape):
    return numpy.random.default_rng(1).standard_normal(shape, "float32")


def python(script, **env):
    """What a script prints in an interpreter of its own, which must end well."""
    start = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\nfrom known import *\n"
    ran = subprocess.run(
        [sys.executable, "-c", start + script], env={**os.environ, **env}, capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()
