"""Tests the choice of the quicker decoder, with a made-up clock, and the choice of a GPU, with made-up cards."""

import copy
import os
from types import SimpleNamespace

import pytest
import torch
from known import error
from small_vaes import diffusers_vae

import decodebench
from decodebench.embedding import device
from decodebench.vae import Decoder, accelerate, status
from decodebench.vae._diffusers import DiffusersModel
from decodebench.vae.dropin import gpus, trials


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """Each decoder takes so many seconds for each cell of the latent, and the stock one 0.05 more for each call."""
    made = SimpleNamespace(now=0.0, stock=2e-3, ours=1e-3, stock_sides=[], folder=tmp_path / "choices")
    decode_ours, decode_stock = Decoder.decode, DiffusersModel.decode_stock

    def ours(decoder, latent):
        made.now += made.ours * latent[0, 0].numel()
        return decode_ours(decoder, latent)

    def stock(model, latent):
        made.now += 0.05 + made.stock * latent[0, 0].numel()
        made.stock_sides.append(latent.shape[-1])
        return decode_stock(model, latent)

    monkeypatch.setenv("DECODEBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr(trials, "clock", lambda: made.now)
    monkeypatch.setattr(Decoder, "decode", ours)
    monkeypatch.setattr(DiffusersModel, "decode_stock", stock)
    with torch.no_grad():
        yield made


def test_in_fp32_on_a_cpu_ours_runs_without_a_race(machine):
    vae = accelerate(diffusers_vae("tiny")[0])
    assert (status(vae).running, status(vae).speedup) == ("decodebench", None)
    assert not machine.folder.exists()


def test_elsewhere_both_are_timed_once_and_the_machine_remembers(machine):
    first = status(accelerate(diffusers_vae("tiny")[0], dtype="fp16"))
    assert first.running == "decodebench"
    assert first.speedup == pytest.approx(2 + 0.05 / 0.256)
    assert "2.20 times" in str(first)
    machine.ours = 1
    assert status(accelerate(diffusers_vae("tiny")[0], dtype="fp16")) == first
    assert status(accelerate(diffusers_vae("tiny")[0], race="always")).running == "stock"


def test_the_input_grows_until_it_can_tell_and_a_loser_is_never_loaded_again(machine):
    machine.stock, machine.ours = 2e-4, 3e-4  # Ours wins at 16 cells a side, and loses at 32.
    plain, (latent,) = diffusers_vae("tiny")
    vae = accelerate(copy.deepcopy(plain), race="always", strict=True)
    assert max(machine.stock_sides) == 32
    assert (status(vae).running, status(vae).speedup) == ("stock", pytest.approx(0.2548 / 0.3072))
    before = machine.now
    for each in (vae, accelerate(copy.deepcopy(plain), race="always")):
        assert error(each.decode(latent).sample, plain.decode(latent).sample) == 0
    assert machine.now == before


def test_a_loss_is_raced_again_after_a_day_but_a_win_is_not(machine):
    vae = diffusers_vae("tiny")[0]
    for seconds, running in [(1, "stock"), (1e-3, "decodebench"), (1, "decodebench")]:
        machine.ours = seconds
        assert status(accelerate(copy.deepcopy(vae), race="always")).running == running
        (record,) = machine.folder.iterdir()
        os.utime(record, (0, record.stat().st_mtime - 25 * 3600))


def test_a_damaged_or_unwritable_record_costs_only_a_race(machine):
    vae = accelerate(diffusers_vae("tiny")[0], race="always")
    (record,) = machine.folder.iterdir()
    record.write_text("[")
    assert status(accelerate(vae, race="always")).speedup == pytest.approx(2.195, abs=1e-3)
    record.unlink()
    machine.folder.rmdir()
    machine.folder.touch()
    assert status(accelerate(vae, race="always")).speedup == pytest.approx(2.195, abs=1e-3)


def test_ours_is_given_up_after_it_overflows_twice_in_a_row(machine, monkeypatch):
    decode = Decoder.decode

    def as_on_a_gpu(decoder, latent):
        picture = decode(decoder, latent)
        if abs(latent).max() > 65504:
            raise FloatingPointError("the decode in fp16 gave a NaN or an infinity")
        return picture

    monkeypatch.setattr(Decoder, "decode", as_on_a_gpu)
    plain, (latent,) = diffusers_vae("kl")
    vae = accelerate(copy.deepcopy(plain), dtype="fp16", race="never")
    tried = []
    for gain in (1e6, 1, 1e6, 1e6, 1e6):
        before = machine.now
        assert error(vae.decode(gain * latent).sample, plain.decode(gain * latent).sample) < 1e-2
        tried.append((machine.now > before, status(vae).running == "stock"))
    assert tried == [(True, True), (True, False), (True, True), (True, True), (False, True)]


def test_a_device_that_is_missing_leaves_the_stock_decoder():
    assert "'cpu:3' is unavailable" in status(accelerate(diffusers_vae("tiny")[0], device="cpu:3")).reason


def test_the_gpu_is_the_vaes_own_whatever_its_number(monkeypatch):
    ours = {("hip", 0): "0000:C1:00.0", ("vulkan", 0): "0000:03:00.0", ("vulkan", 2): "0000:c1:00.0"}
    buses = [0xC1, 0x03, 0x44]

    def open_card(kind, index):
        if (kind, index) not in ours:
            raise decodebench.Unsupported("no such card")
        return SimpleNamespace(label=f"{kind}:{index}", identity={"address": ours[kind, index]})

    def properties(gpu):
        return SimpleNamespace(pci_domain_id=0, pci_bus_id=buses[gpu.index], pci_device_id=0)

    monkeypatch.setattr(device, "_open_cached", open_card)
    monkeypatch.setattr(gpus, "device_at", device.device_at.__wrapped__)
    monkeypatch.setattr(torch.cuda, "get_device_properties", properties)
    assert gpus.device_for(torch.device("cuda:0"), None).label == "hip:0"
    assert gpus.device_for(torch.device("cuda:0"), "vulkan").label == "vulkan:2"
    assert gpus.device_for(torch.device("cuda:1"), None).label == "vulkan:0"
    assert gpus.device_for(torch.device("cuda:1"), "vulkan:2").label == "vulkan:2"
    with pytest.raises(decodebench.Unsupported, match="0000:44:00"):
        gpus.device_for(torch.device("cuda:2"), None)
    with pytest.raises(decodebench.Unsupported, match="which card mps is"):
        gpus.device_for(torch.device("mps"), None)
