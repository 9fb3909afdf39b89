"""Tests Decoder on Vulkan, with the software driver lavapipe."""

import os

from known import answers, error, golden, python

from decodebench.vae import Decoder


def test_it_gives_the_known_pictures_with_shared_weights():
    known, decoder = answers("kl4"), Decoder(golden("kl4.diffusers"), "vulkan")
    assert error(decoder.decode(known["batch_latent"]), known["batch"]) < 1e-4
    assert error(decoder.decode(known["cell_latent"]), known["cell"]) < 1e-4
    assert error(decoder.decode(known["batch_latent"]), known["batch"]) < 1e-4


def test_a_clip_reports_progress_frame_by_frame():
    known, shares = answers("wan"), []
    clip = Decoder(golden("wan.diffusers"), "vulkan").decode(known["latent"], progress=shares.append)
    assert error(clip, known["untiled"]) < 1e-4
    assert len({share for share in shares if 0 < share < 1}) >= 3


def test_auto_passes_over_a_software_driver():
    assert Decoder(golden("taesd.diffusers")).device == "cpu"


def test_a_gpu_that_computes_wrongly_is_refused_every_time():
    script = """
from decodebench.vae import Decoder
decoder = Decoder(golden("taesd.diffusers"), "vulkan")
for _ in range(2):
    try:
        decoder.decode(answers("taesd")["latent"])
    except RuntimeError as refusal:
        print(refusal)"""
    libraries = f"{os.environ['VULKAN_STAND_IN']}:{os.environ['LD_LIBRARY_PATH']}"
    output = python(script, LD_LIBRARY_PATH=libraries, VULKAN_POSE="idle", DECODEBENCH_VULKAN_VALIDATE="")
    assert output.count("decodes a small latent wrongly") == 2
