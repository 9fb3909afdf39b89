"""Tests the ComfyUI node, and the variant that races ComfyUI's nodes, against a stand-in for ComfyUI."""

import gc
import json
import re
import resource
import shutil
import subprocess
import sys
import tomllib

import pytest
import torch
from known import SOURCE, error, golden
from safetensors.torch import save_file
from small_vaes import COMFYUI, STAND_IN, comfyui_vae, wan

import decodebench
from decodebench.comfyui import node

# isort: split
import nodes
from comfy import model_management, utils


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(1)


@torch.inference_mode()
def decode(vae, latent, **inputs):
    return node.FastVaeDecode().decode(samples={"samples": latent}, vae=vae, **inputs)


@torch.inference_mode()
def stock(vae, latent):
    return nodes.VAEDecode().decode(vae, {"samples": latent})[0]


@pytest.mark.parametrize("family", COMFYUI)
def test_the_node_gives_the_stock_nodes_image_without_it(family):
    vae, latent = comfyui_vae(family)
    original = latent.clone()
    decode(vae, latent, strict=True)
    image, status = decode(vae, latent, strict=True)
    assert vae.decodes == 2, "only the two small latents go to the stock decoder"
    assert status.startswith("The decodebench decoder runs")
    assert image.dtype == torch.float32
    assert error(image, stock(vae, latent)) < 1e-4
    assert torch.equal(latent, original)
    assert len(set(utils.ProgressBar.last.seen)) > 10
    assert utils.ProgressBar.last.seen[-1] == utils.ProgressBar.last.total
    assert node.choosers[vae].decoder.working_bytes == 0


def test_taehv_overshoots_as_comfyuis_does():
    vae, latent = comfyui_vae("taehv")
    vae.first_stage_model.decoder[-1].weight.data *= 10
    wanted = stock(vae, latent)
    assert wanted.max() > 1.5
    assert error(decode(vae, latent, strict=True)[0], wanted) < 1e-4


def test_cancel_escapes_from_a_trial_or_a_decode_and_the_next_prompt_works():
    vae, latent = comfyui_vae("kl")
    for _ in range(2):
        model_management.interrupt_current_processing()
        with pytest.raises(model_management.InterruptProcessingException):
            decode(vae, latent)
        image, status = decode(vae, latent)
        assert error(image, stock(vae, latent)) < 1e-4
        assert "decodebench decoder" in status


def test_an_unloaded_vae_takes_its_decoder_with_it():
    vae, latent = comfyui_vae("taesd")
    decode(vae, latent)
    closed = node.choosers[vae].decoder._finalizer
    del vae
    gc.collect()
    assert not closed.alive


def test_comfyui_is_asked_for_what_the_decode_needs_and_less_is_enough(monkeypatch):
    vae, latent = comfyui_vae("taesd")[0], torch.randn(1, 4, 72, 72)
    whole = decode(vae, latent)[0]
    model_management.requests.clear()
    decode(vae, latent)
    (request,) = model_management.requests
    decoder = node.choosers[vae].decoder
    decoder.decode(latent)
    assert decoder.working_bytes < request < 1.3 * decoder.working_bytes
    monkeypatch.setattr(model_management, "get_free_memory", lambda _device: request * 2 // 3)
    image, status = decode(vae, latent)
    assert "decodebench decoder" in status
    assert error(image, whole) < 1e-5


def test_what_comfyui_notes_on_a_model_as_it_loads_it_is_no_change():
    vae, latent = comfyui_vae("kl")
    decode(vae, latent)
    vae.first_stage_model.decoder.conv_in.comfy_patched_weights = True
    vae.first_stage_model.model_loaded_weight_memory = 1000
    decode(vae, latent)
    assert vae.decodes == 2


def seamless(vae, _latent):
    layer = vae.first_stage_model.decoder.conv_in
    layer._conv_forward = lambda x, *weights: torch.conv2d(torch.nn.functional.pad(x, [1] * 4, "circular"), *weights)


CHANGES = {
    "unheard_of": lambda vae, _: vae.first_stage_model.decoder.register_buffer("unheard_of", torch.ones(3)),
    "has a hook": lambda vae, _: vae.first_stage_model.decoder.conv_in.register_forward_hook(lambda *call: -call[2]),
    "_conv_forward is": seamless,
    "process_output is": lambda vae, _: setattr(vae, "process_output", lambda image: image),
    "has patches": lambda vae, _: vae.patcher.patches.update(weight=[]),
    "patches of a clone": lambda vae, _: setattr(vae.first_stage_model, "current_weight_patches_uuid", 1),
    "5 axes": lambda _, latent: latent.unsqueeze_(2),
    "latent has a NaN": lambda _, latent: latent[0].fill_(torch.nan),
    "gave a NaN": lambda _, latent: latent[0].fill_(3e38),
    "MemoryError": lambda _vae, _latent: None,
}


@pytest.mark.parametrize("cause", CHANGES)
def test_what_it_cannot_run_is_left_to_comfyui_with_the_reason(cause, caplog, monkeypatch):
    vae, latent = comfyui_vae("kl")
    decode(vae, latent)
    CHANGES[cause](vae, latent)
    if cause == "MemoryError":
        monkeypatch.setattr(model_management, "get_free_memory", lambda _device: 1000)
    for _ in range(2):
        image, status = decode(vae, latent)
        torch.testing.assert_close(image, stock(vae, latent), rtol=0, atol=0, equal_nan=True)
    assert cause in status
    assert caplog.text.count(cause) == 1
    with pytest.raises(decodebench.Unsupported, match=cause):
        decode(vae, latent, strict=True)


@pytest.mark.parametrize(
    ("family", "names"),
    [
        ("MiniMax H3", ["transformer_blocks.0.scale1"]),
        ("diffusion decoder", ["conv_in_x_t.weight", "conv_in.weight"]),
        ("HunyuanVideo", ["conv_in.conv.weight", "mid.attn_1.q.weight"]),
    ],
)
def test_another_family_goes_to_comfyui_by_its_names_alone(family, names):
    vae, latent = comfyui_vae("kl")
    model = vae.first_stage_model
    model.decoder, model.decode = torch.nn.Module(), torch.neg
    for name in names:
        *path, last = name.split(".")
        parent = model.decoder
        for part in path:
            parent = parent._modules.setdefault(part, torch.nn.Module())
        parent.register_buffer(last, torch.ones(1).expand(1 << 14, 1 << 15, 1, 1, 1))  # A copy would take 2 GiB.
    peak_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    image, status = decode(vae, latent)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak_kib < 1 << 18
    assert torch.equal(image, stock(vae, latent))
    assert family in status


def test_another_packs_vae_and_an_invalid_one_are_left_to_their_own_decode():
    class Foreign:
        __slots__ = ()

        def decode(self, latent):
            return latent + 1

    vae, latent = comfyui_vae("kl")
    assert torch.equal(decode(Foreign(), latent)[0], latent + 1)
    vae.first_stage_model = None
    with pytest.raises(RuntimeError, match="the VAE is invalid"):
        decode(vae, latent)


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


def test_a_clone_of_the_repository_is_a_pack_and_does_not_hide_the_package(tmp_path):
    clone = tmp_path / "decodebench"
    clone.mkdir()
    shutil.copy(SOURCE / "__init__.py", clone)
    nodes.NODE_CLASS_MAPPINGS.pop("DecodebenchVAEDecode", None)
    assert nodes.load(clone)
    assert nodes.NODE_CLASS_MAPPINGS["DecodebenchVAEDecode"] is node.FastVaeDecode
    assert "custom_nodes" in run("decodebench.comfyui", "--help", cwd=tmp_path).stdout


def test_the_registry_finds_its_metadata_and_the_programs_version():
    metadata = tomllib.loads((SOURCE / "pyproject.toml").read_text())
    assert metadata["project"]["version"] == re.search(r"\d+\.\d+\.\d+", run("decodebench", "--version").stdout)[0]
    assert metadata["tool"]["comfy"].keys() >= {"PublisherId", "DisplayName"}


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
    save_file(wan().state_dict(), folder / "wan.safetensors")
    case = {"weights": "wan.safetensors", "height": 16, "width": 24, "frames": 5}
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
