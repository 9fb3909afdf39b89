"""Tests Decoder on the CPU."""

import copy
import json
import os
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import safetensors.numpy
import safetensors.torch
import torch
from known import answers, error, golden, noise, python

import decodebench
from decodebench.vae import Decoder

KL4 = answers("kl4")


@pytest.fixture
def decoder():
    with Decoder(golden("kl4.diffusers")) as made:
        yield made


@pytest.mark.parametrize(
    "file",
    [
        "kl4.diffusers",
        "kl4.checkpoint",
        "kl16.original",
        "taesd.diffusers",
        "wan.diffusers",
        "qwen21.diffusers",
        "taeqi.comfyui",
        "taehv.original",
        "taeltx.original",
    ],
)
@pytest.mark.parametrize("read", [str, safetensors.numpy.load_file, safetensors.torch.load_file])
def test_a_file_or_a_state_dict_gives_the_known_picture(file, read):
    known = answers(file.split(".")[0])
    picture = Decoder(read(golden(file))).decode(known["latent"])
    assert isinstance(picture, numpy.ndarray)
    assert error(picture, known["untiled"]) < 1e-4


def test_a_folder_is_read_with_its_description(tmp_path):
    shutil.copy(golden("kl4.diffusers"), tmp_path / "diffusion_pytorch_model.safetensors")
    (tmp_path / "config.json").write_text(json.dumps({"scaling_factor": 0.5}))
    assert error(Decoder(tmp_path).decode(KL4["latent"] * 0.5, space="sampler"), KL4["untiled"]) < 1e-4


def test_a_hub_name_is_found_in_the_hubs_cache(tmp_path):
    repository = tmp_path / "models--someone--pipeline"
    folder = repository / "snapshots" / ("0" * 40) / "vae"
    folder.mkdir(parents=True)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("0" * 40)
    (repository / "refs/v2").write_text("0" * 40)
    (folder / "config.json").write_text('{"scaling_factor": 0.5}')
    (folder / "diffusion_pytorch_model.safetensors").symlink_to(golden("kl4.diffusers"))
    script = """
from decodebench.vae import Decoder
known = answers("kl4")
print(error(Decoder("someone/pipeline").decode(known["latent"] * 0.5, space="sampler"), known["untiled"]) < 1e-4)
print(Decoder("someone/pipeline", revision="v2").latent_channels, "torch" in sys.modules)
for name, revision in (("someone/else", None), ("someone/pipeline", "v3")):
    try:
        Decoder(name, revision=revision)
    except FileNotFoundError as refusal:
        print(refusal)"""
    lines = python(script, HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1").splitlines()
    assert lines[:2] == ["True", "4 False"]
    assert "'someone/else' is no file here; HF_HUB_OFFLINE is set" in lines[2]
    assert "does not hold the revision v3" in lines[3]


@pytest.mark.parametrize(("dtype", "limit"), [(torch.float64, 1e-4), (torch.float16, 1e-2), (torch.bfloat16, 5e-2)])
def test_a_tensor_comes_back_in_its_own_type(decoder, dtype, limit):
    picture = decoder.decode(torch.tensor(KL4["latent"], dtype=dtype, requires_grad=True))
    assert picture.dtype == dtype
    assert error(picture, KL4["untiled"]) < limit


@pytest.mark.parametrize("dtype", ["fp16", torch.bfloat16])
def test_sixteen_bits_are_close(dtype):
    assert error(Decoder(golden("kl4.diffusers"), dtype=dtype).decode(KL4["latent"]), KL4["untiled"]) < 5e-2


def test_any_view_gives_the_same_picture_and_is_left_alone(decoder):
    latent = KL4["latent"]
    frozen = latent.copy()
    frozen.flags.writeable = False
    for view in (
        numpy.repeat(latent, 2, axis=3)[..., ::2],
        latent[..., ::-1].copy()[..., ::-1],
        numpy.asfortranarray(latent),
        latent.astype(">f4"),
        frozen,
        torch.tensor(latent).contiguous(memory_format=torch.channels_last),
    ):
        assert error(decoder.decode(view), KL4["untiled"]) < 1e-4
        assert error(view, latent) == 0


@pytest.mark.parametrize(
    ("latent", "kind", "cause"),
    [
        (noise(1, 16, 4, 4), ValueError, "16 channels"),
        (noise(4, 4), ValueError, "latent"),
        (noise(1, 4, 2, 2, 2), ValueError, "latent"),
        (noise(1, 4, 0, 4), ValueError, "latent|height"),
        (noise(0, 4, 4, 4), ValueError, "latent|batch"),
        (numpy.zeros((1, 4, 4, 4), "int32"), TypeError, "int32"),
        (numpy.zeros((1, 4, 4, 4), "complex64"), TypeError, "complex64"),
        (numpy.full((1, 4, 4, 4), numpy.nan), ValueError, "NaN"),
        (numpy.full((1, 4, 4, 4), 1e300), ValueError, "infinity"),
        (torch.empty(1, 4, 4, 4, device="meta"), ValueError, "meta"),
        ([[1.0]], TypeError, "list"),
    ],
)
def test_a_bad_latent_is_named_and_the_decoder_goes_on(decoder, latent, kind, cause):
    with pytest.raises(kind, match=cause):
        decoder.decode(latent)
    assert error(decoder.decode(KL4["cell_latent"]), KL4["cell"]) < 1e-4


@pytest.mark.parametrize(
    ("settings", "kind", "cause"),
    [
        ({"device": "cuda"}, ValueError, "'cuda' is no device"),
        ({"device": "vulkan"}, decodebench.Unsupported, "device 'vulkan' is unavailable"),
        ({"device": "cpu:3"}, decodebench.Unsupported, "device 'cpu:3' is unavailable"),
        ({"dtype": "int8"}, ValueError, "choose 'fp32'"),
        ({"memory_budget": "4GiB"}, ValueError, "number of bytes"),
        ({"weights": "absent.safetensors"}, FileNotFoundError, "absent.safetensors"),
        ({"weights": __file__}, ValueError, "test_decoder.py"),
        ({"weights": {"a": noise(2)}}, ValueError, "the state dict"),
        ({"weights": {"a": 1}}, TypeError, "'a' is a int"),
        ({"revision": "main"}, ValueError, "revision is for a name on the hub"),
        ({"weights": 7}, TypeError, "give a path"),
    ],
)
def test_a_bad_setting_is_named(settings, kind, cause):
    with pytest.raises(kind, match=cause):
        Decoder(**{"weights": golden("kl4.diffusers"), **settings})


def test_fp16_on_a_cpu_has_the_range_of_fp32_and_an_overflow_of_that_is_an_error(decoder):
    narrow, loud = Decoder(golden("kl4.diffusers"), dtype="fp16"), KL4["latent"] * 1e6
    assert error(narrow.decode(loud), decoder.decode(loud)) < 1e-2
    with pytest.raises(FloatingPointError, match="a NaN or an infinity"):
        narrow.decode(numpy.sign(loud) * 3e38)


def test_shapes_may_alternate_and_their_plans_stay_within_the_budget(decoder):
    sizes = []
    for _ in range(2):
        for latent, picture in (("latent", "untiled"), ("batch_latent", "batch"), ("cell_latent", "cell")):
            assert error(decoder.decode(KL4[latent]), KL4[picture]) < 1e-4
            sizes.append(decoder.working_bytes)
    assert sizes[0] < sizes[1] < sizes[2] == sizes[3] == sizes[5]
    decoder.release()
    assert decoder.working_bytes == 0
    decoder.memory_budget = 100 << 20
    for width in range(30, 36):
        decoder.decode(noise(1, 4, 24, width))
        sizes.append(decoder.working_bytes)
    assert sizes[6] < sizes[7]
    assert max(sizes) <= decoder.memory_budget < 6 * sizes[6]


def test_a_picture_that_does_not_fit_is_tiled_exactly():
    latent, decoder = noise(1, 4, 72, 72), Decoder(golden("taesd.diffusers"))
    whole = decoder.decode(latent)
    budget = decoder.memory_budget = decoder.working_bytes * 2 // 3
    assert error(decoder.decode(latent), whole) < 1e-5
    assert decoder.working_bytes <= budget


def test_tiles_are_blended_only_if_that_is_allowed(decoder):
    latent = noise(1, 4, 48, 48)
    whole = decoder.decode(latent)
    budget = decoder.memory_budget = decoder.working_bytes // 3
    with pytest.raises(MemoryError, match="blend"):
        decoder.decode(latent)
    assert 1e-3 < error(Decoder(golden("kl4.diffusers"), memory_budget=budget, blend=True).decode(latent), whole) < 1


def test_progress_rises_to_one_on_the_callers_thread(decoder):
    seen = []
    decoder.decode(KL4["latent"], progress=lambda done: seen.append((done, threading.get_ident())))
    shares = [done for done, _ in seen]
    assert shares == sorted(shares)
    assert len(set(shares)) > 10
    assert shares[-1] == 1
    assert {thread for _, thread in seen} == {threading.get_ident()}


def test_ctrl_c_stops_the_plugin_and_the_next_decode_is_right(decoder, monkeypatch):
    from decodebench.embedding.thread import plugin_thread

    shares, raised, advance = [], threading.Event(), plugin_thread.advance

    def interrupt_midway(done):
        shares.append(done)
        if done > 0.3:
            os.kill(os.getpid(), signal.SIGINT)
            raised.wait()
        return advance(done)

    with monkeypatch.context() as patch:
        patch.setattr(plugin_thread, "advance", interrupt_midway)
        with pytest.raises(KeyboardInterrupt):
            decoder.decode(KL4["latent"])
        raised.set()
        assert decoder.working_bytes > 0
    assert len([done for done in shares if done > 0.3]) == 1
    assert error(decoder.decode(KL4["latent"]), KL4["untiled"]) < 1e-4


def test_threads_may_share_a_decoder(decoder):
    pairs = [("latent", "untiled"), ("batch_latent", "batch")] * 4
    with ThreadPoolExecutor(4) as pool:
        assert max(pool.map(lambda pair: error(decoder.decode(KL4[pair[0]]), KL4[pair[1]]), pairs)) < 1e-4


def test_a_forked_child_decodes_and_an_exit_during_a_decode_is_clean():
    script = """
import threading
from decodebench.vae import Decoder
decoder, known = Decoder(golden("kl4.diffusers")), answers("kl4")
decoder.decode(known["latent"])
if os.fork() == 0:
    os._exit(int(error(decoder.decode(known["latent"]), known["untiled"]) > 1e-4))
print(os.wait()[1])
begun = threading.Event()
options = {"progress": lambda done: done > 0 and begun.set()}
threading.Thread(target=decoder.decode, args=[noise(1, 4, 64, 64)], kwargs=options, daemon=True).start()
begun.wait()"""
    assert python(script) == "0"


def test_a_closed_or_copied_decoder_says_so(decoder):
    with pytest.raises(TypeError, match="cannot be copied"):
        copy.deepcopy(decoder)
    decoder.close()
    with pytest.raises(ValueError, match="closed"):
        decoder.decode(KL4["latent"])


def test_weights_that_change_on_disk_are_not_mixed_with_the_old(tmp_path):
    file = shutil.copy(golden("kl4.diffusers"), tmp_path / "w.safetensors")
    decoder = Decoder(file)
    decoder.decode(KL4["latent"])
    changed = {name: value * 2 for name, value in safetensors.numpy.load_file(file).items()}
    safetensors.numpy.save_file(changed, file)
    with pytest.raises(RuntimeError, match="has changed"):
        decoder.decode(KL4["batch_latent"])
    assert error(Decoder(file).decode(KL4["latent"]), Decoder(changed).decode(KL4["latent"])) < 1e-6
