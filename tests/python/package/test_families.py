"""Tests the newer model families, and one that only diffusers knows, against diffusers."""

import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import diffusers
import pytest
import torch
from known import error
from safetensors.torch import load_file, save_file

from decodebench.embedding.device import open_device
from decodebench.embedding.thread import plugin_thread
from decodebench.vae import Decoder, accelerate
from decodebench.vae._plans import Case, Instance

FAMILY_GENERATOR = Path(os.environ.get("DECODEBENCH_TEST_DATA", "/nowhere"), "golden/make_families.py")


@pytest.mark.skipif(not FAMILY_GENERATOR.exists(), reason="DECODEBENCH_TEST_DATA is not set")
@pytest.mark.parametrize("family", ["flux2", "qwen", "wan22", "ltx", "ltx2", "ltx23"])
@torch.no_grad()
def test_each_family_matches_diffusers_in_both_namings_and_accelerated(family, tmp_path):
    generator = runpy.run_path(str(FAMILY_GENERATOR))
    torch.manual_seed(2)
    model, rules, known = generator[family]()
    weights = {k: v for k, v in model.state_dict().items() if not k.startswith(("encoder.", "quant_conv."))}
    generator["save"](tmp_path / "single.safetensors", generator["renamed"](weights, rules))
    generator["save"](tmp_path / "diffusion_pytorch_model.safetensors", weights)
    model.save_config(tmp_path)
    latent, want = known["latent"].float(), known["untiled"].float()
    for source in (tmp_path, tmp_path / "single.safetensors"):
        decoder = Decoder(source, "cpu")
        assert error(decoder.decode(latent), want) < 1e-4
        if "sampler_latent" in known:
            assert error(decoder.decode(known["sampler_latent"].float(), space="sampler"), want) < 1e-4
    timestep = [known["timestep"].float()] if "timestep" in known else []
    assert error(accelerate(model.float()).decode(latent, *timestep).sample, want) < 1e-4


def test_81_frames_of_wan_at_720p_plan_within_4_gib_in_16_bits_without_blending():
    def planned_bytes():
        size = {"frames": 81, "height": 720, "width": 1280}
        case = Case({"model": "wan", **size, "tile_size": "auto", "memory_budget": 4 << 30})
        plan = Instance(open_device("cpu"), "optimized", {"dtype": "fp16", "blend": False}, case)
        plan.run_stage("load")
        plan.run_stage("plan")
        return plan.planned_bytes()

    assert 1 << 30 < plugin_thread.run(planned_bytes) <= 4 << 30


def test_an_autoencoder_that_only_diffusers_knows_is_a_case_for_python_variants(tmp_path):
    model = diffusers.AutoencoderKLHunyuanVideo(block_out_channels=(32,) * 4, layers_per_block=1).eval()
    model.save_pretrained(tmp_path / "vae")
    case = {"weights": "vae", "height": 16, "width": 24, "frames": 21, "iterations": 1, "warmup": 0}
    campaign = {"workload": "vae_decode", "device": "cpu", "variants": ["diffusers", "optimized"], "cases": [case]}
    (tmp_path / "c.yaml").write_text(json.dumps(campaign))

    def run(*arguments):
        command = [sys.executable, "-m", "decodebench", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    theirs, ours = json.loads(run("run", "c.yaml", "--format=json"))["results"]
    assert (theirs["status"], ours["status"]) == ("ok", "skipped")
    assert "AutoencoderKLHunyuanVideo" in ours["message"]

    latent = torch.randn(1, 16, 6, 2, 3)
    save_file({"latent": latent}, tmp_path / "in.safetensors")
    run("exec", "vae_decode", "diffusers", "--set=weights=vae", "--input=in.safetensors", "-o", "out.safetensors")
    model.use_framewise_decoding = False
    assert error(load_file(tmp_path / "out.safetensors")["output"], model.decode(latent).sample.detach()) < 1e-5
