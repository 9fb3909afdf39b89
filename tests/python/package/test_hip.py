"""Tests Decoder on the emulator of a GPU, whose memory is the host's, so CPU tensors can pose as a GPU's."""

import contextlib
import json
import os
import subprocess
import sys

import pytest
import torch
from known import answers, error, golden, noise, python
from on_gpu import check_known_picture
from safetensors.numpy import load_file

from decodebench.embedding.device import Device, open_device
from decodebench.vae import Decoder, _latents, _plans


@pytest.fixture
def events(monkeypatch):
    """Makes CPU tensors count as the GPU's. Lists the waits between streams, the decodes, and the host's copies."""
    log = []

    class Stream:
        def __init__(self, name):
            self.name = name

        def wait_stream(self, other):
            log.append(f"{self.name} waits for {other.name}")
            if other.name == "ours":  # The emulator puts its work off until something waits for it.
                open_device("hip").synchronize()

    def logged(function, text):
        return lambda *arguments, **named: log.append(text) or function(*arguments, **named)

    monkeypatch.setattr(_latents, "dlpack_device_of", lambda _tensor: (10, 0))
    monkeypatch.setattr(torch.cuda, "current_stream", lambda _device: Stream("PyTorch's"))
    monkeypatch.setattr(torch.cuda, "ExternalStream", lambda handle, _device: Stream("ours" if handle else "none"))
    for name in ("device", "stream"):
        monkeypatch.setattr(torch.cuda, name, contextlib.nullcontext)
    monkeypatch.setattr(_plans.Instance, "run_at", logged(_plans.Instance.run_at, "decode"))
    monkeypatch.setattr(Device, "on_device", logged(Device.on_device, "copy"))
    return log


ORDERED = ["ours waits for PyTorch's", "decode", "PyTorch's waits for ours"]


def test_a_tensor_on_the_gpu_is_decoded_there_between_two_waits(events):
    check_known_picture("hip", "cpu", torch.float16, 1e-2)
    assert events == ORDERED


def test_an_array_goes_through_the_host(events):
    known = answers("taesd")
    assert error(Decoder(golden("taesd.diffusers"), "hip").decode(known["latent"]), known["untiled"]) < 1e-4
    assert set(events) == {"copy", "decode"}


def with_batch_norm():
    """Gives a decoder of 4 channels the statistics with which FLUX.2 packs its sampler's latent."""
    state = load_file(golden("kl4.diffusers"))
    return {**state, "bn.running_mean": noise(16), "bn.running_var": abs(noise(16)) + 0.5}


@pytest.mark.parametrize(
    ("weights", "config", "shape", "space"),
    [
        (lambda: load_file(golden("kl4.diffusers")), {"scaling_factor": 0.3, "shift_factor": 2}, (4, 2, 3), "sampler"),
        (with_batch_norm, None, (2, 16, 1, 2), None),
        (
            lambda: load_file(golden("wan.diffusers")),
            {"latents_mean": noise(16).tolist(), "latents_std": (abs(noise(16)) + 0.5).tolist()},
            (16, 2, 1, 2),
            "sampler",
        ),
    ],
)
def test_a_latent_is_converted_on_the_gpu_as_on_the_host(events, weights, config, shape, space):
    latent, decoder = noise(*shape), Decoder(weights(), "hip", config=config)
    decoder._device_verified = True
    with torch.inference_mode():
        picture = decoder.decode(torch.from_numpy(latent), space=space)
    assert events == ORDERED
    assert error(picture, Decoder(weights(), "cpu", config=config).decode(latent, space=space)) < 1e-4


def test_a_bad_latent_is_refused_and_a_stopped_decode_is_still_waited_for(events):
    decoder, latent = Decoder(golden("wan.diffusers"), "hip"), torch.from_numpy(noise(1, 16, 3, 1, 1))
    decoder._device_verified = True

    def stop(done):
        if done > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        decoder.decode(latent, progress=stop)
    decoder.release()
    assert events == ORDERED
    latent[0, 5, 1] = torch.inf
    with pytest.raises(ValueError, match=r"first at \[0, 5, 1, 0, 0\]"):
        decoder.decode(latent)
    with pytest.raises(TypeError, match="floating-point"):
        decoder.decode(latent.int())


def test_auto_passes_over_a_card_that_the_build_has_no_code_for():
    script = "from decodebench.vae import Decoder; print(Decoder(golden('taesd.diffusers')).device)"
    assert python(script) == "hip"
    assert python(script, HIP_EMULATOR_TARGET="gfx1030") != "hip"


@pytest.mark.parametrize("runtime", ["torch/lib/libamdhip64.so", "_rocm_sdk_core/lib/libamdhip64.so.7"])
def test_the_runtime_is_that_of_a_pytorch_for_rocm(tmp_path, runtime):
    if "AMD_PLUGINS" not in os.environ:
        pytest.skip("this machine has no compiler for amd GPUs")
    for name in (runtime, "torch/lib/libtorch_hip.so", "torch/__init__.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("raise SystemExit('PyTorch was imported')")
    env = {
        "PYTHONPATH": f"{tmp_path}:{os.environ['PYTHONPATH']}",
        "DECODEBENCH_PLUGIN_PATH": os.environ["AMD_PLUGINS"],
    }
    script = """
import decodebench.vae
try:
    decodebench.vae.Decoder(golden("taesd.diffusers"), "hip")
except decodebench.Unsupported as refusal:
    print(refusal)"""
    assert f"{tmp_path / runtime}: file too short" in python(script, **env)

    # The program hands the fallback to what it starts.
    command = 'echo "$DECODEBENCH_GPU $DECODEBENCH_FALLBACK_HIP_RUNTIME" >seen'
    race = ["race", command, "true", "--runs", "1", "--format", "json"]
    ran = subprocess.run(
        [sys.executable, "-m", "decodebench", *race], env={**os.environ, **env}, cwd=tmp_path, capture_output=True
    )
    assert json.loads(ran.stdout)
    assert (tmp_path / "seen").read_text() == f"amd {tmp_path / runtime}\n"
