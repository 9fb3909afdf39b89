"""Tests the ComfyUI node, and the variant that races ComfyUI's nodes, against a stand-in for ComfyUI."""

import gc
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from known import answers, error, golden
from safetensors.torch import load_file

from decodebench.comfyui import node

STAND_IN = Path(__file__).with_name("stand_in")
sys.path.insert(0, str(STAND_IN))
import nodes  # noqa: E402
from comfy import model_management, sd, utils  # noqa: E402


def decode(vae, latent):
    with torch.inference_mode():
        return node.FastVaeDecode().decode(samples={"samples": latent}, vae=vae)[0]


def known(file):
    return sd.VAE(sd=load_file(golden(file))), torch.tensor(answers(file.split(".")[0])["latent"])


@pytest.mark.parametrize("file", ["kl16.original", "taesd.diffusers", "wan.diffusers"])
def test_the_node_gives_the_stock_nodes_image_without_it(file):
    vae, latent = known(file)
    original = latent.clone()
    image = decode(vae, latent)
    assert vae.decodes == 0
    assert image.dtype == torch.float32
    assert error(image, nodes.VAEDecode().decode(vae, {"samples": latent})[0]) < 1e-4
    assert torch.equal(latent, original)
    assert len(set(utils.ProgressBar.last.seen)) > 10
    assert utils.ProgressBar.last.seen[-1] == utils.ProgressBar.last.total
    assert node.decoders[vae][1].working_bytes == 0


def test_cancel_escapes_and_the_next_prompt_works():
    vae, latent = known("kl16.original")
    first = decode(vae, latent)
    model_management.interrupt_current_processing()
    with pytest.raises(model_management.InterruptProcessingException):
        decode(vae, latent)
    assert error(decode(vae, latent), first) < 1e-6


def test_an_unloaded_vae_takes_its_decoder_with_it():
    vae, latent = known("taesd.diffusers")
    decode(vae, latent)
    assert vae in node.decoders
    del vae
    gc.collect()
    assert len(node.decoders) == 0


@pytest.mark.parametrize("cause", ["unheard_of", "circular", "needs"])
def test_what_it_cannot_run_is_left_to_comfyui_with_the_reason(cause, caplog, monkeypatch):
    vae, latent = known("kl16.original")
    if cause == "unheard_of":
        vae.weights["decoder.unheard_of.weight"] = torch.ones(3)
    elif cause == "circular":
        vae.first_stage_model.add_module("seamless", torch.nn.Identity())
        vae.first_stage_model.seamless.padding_mode = "circular"
    else:
        monkeypatch.setattr(model_management, "get_free_memory", lambda _device: 1000)
    monkeypatch.setattr(vae, "decode", lambda _latent: torch.ones(1, 2, 2, 3))
    assert torch.equal(decode(vae, latent), torch.ones(1, 2, 2, 3))
    assert cause in caplog.text


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(STAND_IN, tmp_path / "Comfy UI")


def run(*arguments, cwd=None):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=cwd, capture_output=True, text=True, check=False)


def test_the_pack_installs_where_comfyui_looks(folder):
    assert "custom_nodes" in run("decodebench.comfyui", folder / "comfy").stderr
    assert run("decodebench.comfyui", folder).returncode == 0
    assert nodes.load(folder / "custom_nodes/decodebench-nodes")
    assert nodes.NODE_CLASS_MAPPINGS["DecodebenchVAEDecode"] is node.FastVaeDecode


SHORT_RUN = ["--format=json", "--set=iterations=1", "--set=replicates=1", "--set=warmup=0"]


def test_the_shipped_campaign_races_our_node_against_the_stock_one(folder):
    sets = [f"--set=options.folder={folder}", f"--set=weights={golden('kl16.original')}", "--filter=256x256"]
    ran = run("decodebench", "run", "comfyui", *sets, *SHORT_RUN, cwd=folder)
    results = json.loads(ran.stdout)["results"]
    assert [each["status"] for each in results] == ["ok", "ok", "skipped"]
    assert "no node 'ROCMOptimizedVAEDecode'" in results[2]["message"]
    assert ran.returncode == 0


def test_a_packs_node_gets_its_inputs_and_is_checked_on_video(folder):
    variants = [
        {"name": name, "use": "comfyui", "options": {"folder": str(folder), "node": "Brighter", "inputs": inputs}}
        for name, inputs in (("default", ""), ("bright", "gain=1.5 mode='very much'"))
    ]
    case = {"weights": str(golden("wan.diffusers")), "height": 16, "width": 24, "frames": 5}
    (folder / "c.yaml").write_text(json.dumps({"workload": "vae_decode", "variants": variants, "cases": [case]}))
    results = json.loads(run("decodebench", "run", "c.yaml", *SHORT_RUN, cwd=folder).stdout)["results"]
    assert [each["status"] for each in results] == ["ok", "wrong"]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [("gian=1", "inputs are: gain, mode"), ("gain=9", "from 0 to 2"), ("gain=x", "FLOAT"), ("mode=x", "one of plain")],
)
def test_a_wrong_input_is_named(inputs, cause):
    from decodebench.comfyui.checkout import Node

    assert nodes.load(STAND_IN / "custom_nodes/brighter")
    with pytest.raises(ValueError, match=cause):
        Node(nodes.NODE_CLASS_MAPPINGS["Brighter"], inputs)
