"""Tests `accelerate` on diffusers' VAEs. test_edits.py has the random edits, and test_choice.py the choice by speed."""

import copy
import io
import logging
import sys
from pathlib import Path

import diffusers
import pytest
import torch
from known import error, python
from small_vaes import DIFFUSERS, diffusers_vae, kl, wan
from torch.fx.experimental.proxy_tensor import make_fx
from torch.multiprocessing.reductions import StorageWeakRef

import decodebench
from decodebench.embedding.thread import plugin_thread
from decodebench.vae import accelerate, release, restore, status
from decodebench.vae.dropin import chooser
from decodebench.vae.dropin.digest import ROW, _bytes_in_memory, _sums_on_cpu, _sums_on_gpu, digest


@pytest.fixture(autouse=True)
def seeded_and_without_gradients():
    torch.manual_seed(1)
    with torch.no_grad():
        yield


def convolutions_in(call):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        call()
    return sum(event.name == "aten::convolution" for event in profile.events())


def pair(family):
    """Returns an accelerated VAE, a plain copy, and the arguments of their `decode`."""
    vae, arguments = diffusers_vae(family)
    return accelerate(copy.deepcopy(vae)), vae, arguments


def assert_agree(fast, plain, arguments, running, cause=""):
    assert error(fast.decode(*arguments).sample, plain.decode(*arguments).sample) < 1e-4
    assert status(fast).running == running, status(fast)
    assert cause in status(fast).reason


@pytest.mark.parametrize("family", DIFFUSERS)
def test_the_results_are_the_same_and_pytorch_no_longer_computes_them(family):
    vae, arguments = diffusers_vae(family)
    before, names, generator = vae.decode(*arguments), list(vae.state_dict()), torch.get_rng_state()
    assert accelerate(vae, strict=True) is vae
    after = vae.decode(*arguments)
    assert type(after) is type(before)
    assert error(after.sample, before.sample) < 1e-4
    assert error(vae.decode(*arguments, return_dict=False)[0], before.sample) < 1e-4
    assert list(vae.state_dict()) == names
    assert torch.equal(torch.get_rng_state(), generator)
    assert convolutions_in(lambda: vae.decode(*arguments)) <= 1
    assert convolutions_in(lambda: restore(vae).decode(*arguments)) > 10


@pytest.mark.parametrize(("family", "running"), [("kl", "decodebench"), ("ltx2", "decodebench"), ("wan", "stock")])
def test_tiling_and_slicing_mean_what_they_meant(family, running):
    fast, plain, _ = pair(family)
    latent = torch.randn({"kl": (2, 4, 12, 11), "ltx2": (1, 128, 2, 4, 4), "wan": (2, 16, 2, 6, 6)}[family])
    untiled = plain.decode(latent).sample
    sizes = {"kl": (), "ltx2": (96, 96, 16, 64, 64, 8), "wan": (32, 32, 16, 16)}[family]
    for vae in (fast, plain):
        vae.enable_tiling(*sizes)
        vae.enable_slicing()
    assert error(plain.decode(latent).sample, untiled) > 1e-2
    assert_agree(fast, plain, [latent], running)


def test_it_follows_new_weights_and_copies_go_their_own_way():
    fast, plain, arguments = pair("kl")
    file = io.BytesIO()
    torch.save(fast, file)
    file.seek(0)
    twins, original = [copy.deepcopy(fast), torch.load(file, weights_only=False)], copy.deepcopy(plain)
    for vae in (fast, plain):
        vae.decoder.conv_in.weight.data[:, 3] = 0
    assert_agree(fast, plain, arguments, "decodebench")
    for twin in twins:
        assert_agree(twin, original, arguments, "decodebench")


def test_the_digest_sees_one_bit_a_swap_and_changes_of_sign():
    weight = torch.randn(300, 2 * ROW + 3)[1:]  # This leaves its start unaligned.
    digests = {digest([weight])}
    for change in (
        lambda: weight.view(torch.int32)[7, 5].bitwise_xor_(1),
        lambda: weight.view(torch.int32)[-1, -1].bitwise_xor_(1),
        lambda: weight[:2].copy_(weight[:2].flip(0)),
        lambda: weight[:, 1::2].neg_(),
        lambda: weight[:2, 1].neg_(),
        lambda: weight.neg_(),
    ):
        change()
        assert digest([weight]) not in digests
        digests.add(digest([weight]))
    assert digest([weight.clone()]) in digests
    for data in map(_bytes_in_memory, (weight, weight.T, weight[0, 0], weight.bfloat16())):
        assert bytes(_sums_on_gpu(data).numpy()) == _sums_on_cpu(data.numpy())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda decoder: setattr(decoder.conv_norm_out, "eps", 0.1), "since decoder.conv_norm_out.eps changed"),
        (lambda decoder: setattr(decoder.conv_out, "padding_mode", "circular"), "conv_out.padding_mode changed"),
        (lambda decoder: setattr(decoder, "conv_act", torch.nn.GELU()), "conv_act is a GELU"),
        (lambda decoder: decoder.conv_in.register_forward_hook(lambda *call: 2 * call[2]), "conv_in has a hook"),
    ],
)
def test_one_line_says_why_the_stock_decoder_runs_and_strict_raises_instead(change, cause, caplog):
    fast, plain, arguments = pair("kl")
    strict = accelerate(copy.deepcopy(plain), strict=True)
    for vae in (fast, plain, strict):
        change(vae.decoder)
    for _ in range(2):
        assert_agree(fast, plain, arguments, "stock", cause)
    with pytest.raises(decodebench.Unsupported, match=cause):
        strict.decode(*arguments)
    (line,) = [record.getMessage() for record in caplog.records if record.levelno == logging.WARNING]
    assert cause in line
    with pytest.raises(decodebench.Unsupported):
        accelerate(plain, strict=True)
    assert "forward" not in vars(plain.decoder)


def test_ours_runs_again_once_a_change_is_undone():
    fast, plain, arguments = pair("kl")
    seen = []
    with fast.decoder.conv_in.register_forward_hook(lambda _layer, _inputs, output: seen.append(output.shape[-2:])):
        assert_agree(fast, plain, arguments, "stock")
    assert seen == [arguments[0].shape[-2:]], "a hook must not see the made-up latent"
    assert_agree(fast, plain, arguments, "decodebench")


def test_ltx_obeys_its_timestep_and_its_causality():
    fast, plain, (latent, _) = pair("ltx")
    assert_agree(fast, plain, [latent, torch.tensor([0.3])], "decodebench")
    assert_agree(fast, plain, [latent.repeat(2, 1, 1, 1, 1), torch.tensor([0.1, 0.3])], "stock", "one timestep")
    fast, plain, (latent,) = pair("ltx2")
    causal = plain.decode(latent).sample
    fast.decoder.is_causal = plain.decoder.is_causal = False
    assert error(plain.decode(latent).sample, causal) > 0.05
    assert_agree(fast, plain, [latent], "decodebench")
    assert_agree(fast, plain, [latent, None, True], "decodebench")


@pytest.mark.parametrize("family", ["kl", "wan"])
def test_gradients_are_the_stock_decoders_even_if_only_post_quant_conv_is_trainable(family):
    fast, plain, arguments = pair(family)
    with torch.enable_grad():
        for vae in (fast, plain):
            vae.requires_grad_(False).post_quant_conv.requires_grad_(True)
            vae.decode(*arguments).sample.square().sum().backward()
        assert error(fast.post_quant_conv.weight.grad, plain.post_quant_conv.weight.grad) < 1e-5
        assert "no_grad" in status(fast).reason
        assert_agree(fast.requires_grad_(False), plain, arguments, "decodebench")


def test_fused_projections_are_read_only_while_they_are_in_use():
    fast, plain, arguments = pair("kl")
    for vae in (fast, plain):
        vae.fuse_qkv_projections()
        vae.decoder.mid_block.attentions[0].to_qkv.weight.data *= 3
    assert_agree(fast, plain, arguments, "decodebench")
    for vae in (fast, plain):
        vae.unfuse_qkv_projections()
    assert_agree(fast, plain, arguments, "decodebench")


def test_weights_that_are_offloaded_later_are_left_to_the_stock_decoder():
    fast, plain, arguments = pair("kl")
    layer = fast.decoder.conv_in
    layer.to("meta").forward = lambda x: torch.nn.functional.conv2d(x, *plain.decoder.conv_in.parameters(), padding=1)
    assert_agree(fast, plain, arguments, "stock", "meta device")


def test_a_wrapper_around_the_decoder_keeps_working_and_outlives_restore():
    fast, plain, arguments = pair("kl")
    for vae in (fast, plain):
        vae.decoder.forward = lambda sample, inner=vae.decoder.forward: 2 * inner(sample)
    assert_agree(fast, plain, arguments, "decodebench")
    assert convolutions_in(lambda: assert_agree(restore(fast), plain, arguments, "stock")) > 40
    assert_agree(accelerate(fast), plain, arguments, "stock", "decoder.forward is")


@pytest.mark.parametrize("family", ["tiny", "qwen"])
def test_a_whole_graph_compiles_and_an_eager_decode_is_ours_again(family):
    fast, plain, arguments = pair(family)
    compiled = torch.compile(fast.decode, backend="eager", fullgraph=True)
    assert error(compiled(*arguments).sample, plain.decode(*arguments).sample) < 1e-4
    assert "torch.compile" in status(fast).reason
    assert_agree(fast, plain, arguments, "decodebench")


def test_a_trace_records_the_stock_decoder():
    fast, plain, (latent,) = pair("tiny")
    traced = make_fx(fast.decoder)(torch.zeros_like(latent))
    assert error(traced(latent), plain.decoder(latent)) < 1e-4


class Mine(diffusers.AutoencoderKL):
    def decode(self, z):
        return super().decode(2 * z)


def test_a_subclass_keywords_and_a_new_decoder_are_as_in_diffusers():
    plain, latent = kl(Mine), torch.randn(1, 4, 5, 5)
    fast = accelerate(copy.deepcopy(plain))
    assert_agree(fast, plain, [latent], "decodebench")
    old, plain.decoder = fast.decoder, kl(block_out_channels=(16, 16, 32), norm_num_groups=4).decoder
    fast.decoder = copy.deepcopy(plain.decoder)
    assert_agree(fast, plain, [latent], "decodebench")
    assert convolutions_in(lambda: fast.decode(latent)) == 1
    assert "forward" not in vars(old)
    fast, plain, _ = pair("tiny")
    assert convolutions_in(lambda: fast.decoder(x=latent[:, :, :4])) == 0
    assert error(fast.decoder(x=latent), plain.decoder(x=latent)) < 1e-4
    with pytest.raises(TypeError, match="sample"):
        fast.decoder(sample=latent)


@pytest.mark.parametrize("family", ["kl", "wan"])
def test_autocast_and_other_types_give_the_stock_decoders_type(family):
    plain, (latent,) = diffusers_vae(family)
    fast, exact = accelerate(copy.deepcopy(plain), race="never"), plain.decode(latent).sample
    with torch.autocast("cpu", torch.bfloat16):
        assert fast.decode(latent).sample.dtype == plain.decode(latent).sample.dtype
        assert error(fast.decode(latent).sample, exact) < 5e-2
    assert status(fast).running == "decodebench"
    assert_agree(fast.double(), plain.double(), [latent.double()], "stock", "float64")
    assert fast.bfloat16().decode(latent.bfloat16()).sample.dtype == torch.bfloat16
    with pytest.raises(RuntimeError, match="type"):
        fast.decode(latent)


def test_a_latent_that_ours_refuses_gets_the_stock_decoders_answer():
    fast, plain, (latent,) = pair("kl")
    latent[0, 0, 0, 0] = torch.nan
    assert torch.equal(fast.decode(latent).sample.isnan(), plain.decode(latent).sample.isnan())
    with pytest.raises(RuntimeError, match="channels"):
        fast.decode(torch.randn(1, 5, 4, 4))
    assert_agree(fast, plain, [latent[1:]], "decodebench")


@pytest.mark.parametrize(
    "name", ["AutoencoderKLMiniMaxH3", "LTX2VideoDiffusionDecoderModel", "AutoencoderKLHunyuanVideo"]
)
def test_another_family_is_left_alone_without_a_look_at_its_weights(name, caplog):
    with torch.device("meta"):
        vae = getattr(diffusers, name)()
    assert status(accelerate(vae)).running == "stock"
    assert f"no decoder for {name}" in caplog.text
    with pytest.raises(decodebench.Unsupported, match=name):
        accelerate(vae, strict=True)


@pytest.mark.parametrize("settings", [{"device": "cuda"}, {"dtype": "int8"}, {"memory_budget": -1}, {"race": True}])
def test_a_bad_setting_raises_at_once(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        accelerate(wan(), **settings)


def test_weights_that_change_before_every_decode_are_not_loaded_every_time():
    fast, plain, arguments = pair("tiny")
    for _ in range(chooser.MAX_CHANGES_IN_A_ROW):
        for vae in (fast, plain):
            vae.decoder.layers[0].weight.data *= 1.1
        fast.decode(*arguments)
    assert "keeps changing" in status(fast).reason
    assert_agree(fast, plain, arguments, "decodebench")


def chooser_of(vae):
    return vars(vae)["_decodebench"].chooser


def let_idle(fast, arguments, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(chooser, "IDLE_SECONDS", 0)
        fast.decode(*arguments)
    chooser_of(fast)._idle_timer.join()


def test_memory_goes_back_on_request_and_no_trial_is_repeated():
    fast, _, arguments = pair("kl")
    held = chooser_of(fast)
    assert held.decoder is not None
    release(fast)
    assert held.decoder is None
    assert convolutions_in(lambda: fast.decode(*arguments)) == 1


def test_an_idle_decoder_stays_open_but_holds_no_weights(monkeypatch):
    fast, plain, arguments = pair("kl")
    decoder = chooser_of(fast).decoder
    let_idle(fast, arguments, monkeypatch)
    assert (decoder.working_bytes, decoder._plans._lenders) == (0, [])
    weight = max(fast.decoder.parameters(), key=torch.numel)
    assert weight.numpy(force=True).tobytes() not in Path(decoder._memory_file.path).read_bytes()
    assert_agree(fast, plain, arguments, "decodebench")
    assert chooser_of(fast).decoder is decoder


def test_weights_that_had_to_be_copied_are_freed_when_idle(monkeypatch):
    fast, plain, arguments = pair("kl")
    let_idle(fast.to(memory_format=torch.channels_last), arguments, monkeypatch)
    assert chooser_of(fast).decoder is None
    assert_agree(fast, plain, arguments, "decodebench")


def test_weights_that_move_are_neither_kept_alive_nor_read_where_they_were(monkeypatch):
    fast, plain, arguments = pair("kl")
    let_idle(fast, arguments, monkeypatch)
    weight = max(fast.decoder.parameters(), key=torch.numel)
    old, weight.data = weight.data, weight.data.clone()
    old.fill_(torch.nan)
    assert_agree(fast, plain, arguments, "decodebench")
    memory = StorageWeakRef(weight.untyped_storage())
    weight.data = weight.data.clone()
    plugin_thread.run(lambda: None)
    assert memory.expired()


def test_a_weight_whose_memory_has_been_freed_is_not_read():
    vae, arguments = diffusers_vae("kl")
    weight = accelerate(vae, strict=True).decoder.conv_in.weight
    with torch.no_grad():
        vae.decode(*arguments)
    assert all(each.untyped_storage().resizable() for each in vae.parameters())
    weight.untyped_storage().resize_(0)
    with pytest.raises(decodebench.Unsupported, match=r"conv_in\.weight has been freed"):
        vae.decode(*arguments)


def test_freed_memory_leaves_the_process_which_needs_no_memfd_create():
    script = """
vars(os).pop("memfd_create", None)
from decodebench.vae import Decoder
def resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
decoder = Decoder(load_file(golden("kl4.diffusers")))
decoder.decode(noise(1, 4, 8, 8))
before = resident()
for side in range(22, 34, 2):
    decoder.decode(noise(1, 4, side, side))
busy = resident()
decoder.release(weights=True)
print((resident() - before) / (busy - before))"""
    assert float(python(script)) < 0.2


def test_a_shallow_copy_decodes_with_its_own_settings():
    fast, plain, arguments = pair("wan")
    copies = [copy.copy(fast), copy.copy(plain)]
    for each in copies:
        each.enable_tiling(16, 16, 8, 8)
    tiled = [each.decode(*arguments).sample for each in copies]
    assert error(*tiled) < 1e-4 < error(tiled[1], plain.decode(*arguments).sample)
    assert_agree(fast, plain, arguments, "decodebench")


@pytest.mark.parametrize(("owner", "name"), [(torch.nn.functional, "conv2d"), (torch, "group_norm")])
def test_a_patched_operation_is_not_trusted_even_while_it_changes_nothing(owner, name, monkeypatch):
    fast, plain, arguments = pair("kl")
    original = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **kwargs: original(*args, **kwargs))
    assert_agree(fast, plain, arguments, "stock", name)
    monkeypatch.undo()
    assert_agree(fast, plain, arguments, "decodebench")


def test_a_changed_constant_of_the_models_module_is_noticed(monkeypatch):
    fast, plain, arguments = pair("wan")
    monkeypatch.setattr(sys.modules[type(plain).__module__], "CACHE_T", 1)
    assert_agree(fast, plain, arguments, "stock", "differently")
