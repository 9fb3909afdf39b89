"""Tests `accelerate` and `restore` on diffusers' VAEs."""

import copy

import diffusers
import pytest
import torch
from known import error

import decodebench
from decodebench.vae import accelerate, restore


def kl(**changes):
    shape = {
        "down_block_types": ("DownEncoderBlock2D",) * 4,
        "up_block_types": ("UpDecoderBlock2D",) * 4,
        "block_out_channels": (32, 32, 64, 64),
        "sample_size": 64,
    }
    return diffusers.AutoencoderKL(**{**shape, **changes}).eval()


MODELS = {
    "kl": (kl, (2, 4, 11, 9)),
    "flux": (lambda: kl(latent_channels=16, use_post_quant_conv=False, norm_num_groups=8), (1, 16, 5, 6)),
    "flux2": (lambda: diffusers.AutoencoderKLFlux2(block_out_channels=(32,) * 4).eval(), (1, 32, 4, 5)),
    "tiny": (lambda: diffusers.AutoencoderTiny(decoder_block_out_channels=(16,) * 4).eval(), (2, 4, 5, 7)),
    "wan": (lambda: diffusers.AutoencoderKLWan(base_dim=8).eval(), (1, 16, 3, 4, 5)),
    "qwen": (lambda: diffusers.AutoencoderKLQwenImage(base_dim=8).eval(), (1, 16, 1, 4, 5)),
}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(1)


def convolutions_in(call):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        call()
    return sum(event.name == "aten::convolution" for event in profile.events())


@pytest.mark.parametrize("name", MODELS)
def test_the_results_are_the_same_and_pytorch_no_longer_computes_them(name):
    make, shape = MODELS[name]
    vae, latent = make(), torch.randn(shape)
    before, names = vae.decode(latent), list(vae.state_dict())
    assert accelerate(vae) is vae
    after = vae.decode(latent)
    assert type(after) is type(before)
    assert error(after.sample, before.sample) < 1e-4
    assert error(vae.decode(latent, return_dict=False)[0], before.sample) < 1e-4
    assert list(vae.state_dict()) == names
    assert convolutions_in(lambda: vae.decode(latent)) <= 1
    assert convolutions_in(lambda: restore(vae).decode(latent)) > 10


def test_tiling_and_slicing_mean_what_they_meant():
    vae, latent = kl(), torch.randn(2, 4, 13, 10)
    untiled = vae.decode(latent).sample
    vae.enable_tiling()
    vae.enable_slicing()
    tiled = vae.decode(latent).sample
    assert error(tiled, untiled) > 1e-2
    assert error(accelerate(vae).decode(latent).sample, tiled) < 1e-4


def test_it_follows_new_weights_a_new_type_and_a_copy():
    vae, other, latent = accelerate(kl()), kl(), torch.randn(1, 4, 4, 4)
    twin = copy.deepcopy(vae)
    first = vae.decode(latent).sample
    vae.load_state_dict(other.state_dict())
    assert error(vae.decode(latent).sample, other.decode(latent).sample) < 1e-4
    for each in (vae, other):
        each.decoder.conv_out.weight.data.mul_(2)
    assert error(vae.decode(latent).sample, other.decode(latent).sample) < 1e-4
    assert vae.bfloat16().decode(latent.bfloat16()).sample.dtype == torch.bfloat16
    assert error(twin.decode(latent).sample, first) < 1e-6


def test_a_gradient_is_refused():
    with pytest.raises(decodebench.Unsupported, match="restore"):
        accelerate(kl()).decode(torch.randn(1, 4, 2, 2)).sample.sum().backward()


def test_what_cannot_be_run_is_refused_by_name_and_left_working():
    hooked, seamless = kl(), kl()
    hooked.decoder.conv_in.register_forward_hook(lambda _module, _inputs, output: output * 2)
    seamless.decoder.conv_out.padding_mode = "circular"
    for vae, cause in ((kl(act_fn="relu"), "act_fn"), (hooked, "conv_in has a hook"), (seamless, "circular")):
        with pytest.raises(decodebench.Unsupported, match=cause):
            accelerate(vae)
        assert convolutions_in(lambda vae=vae: vae.decode(torch.randn(1, 4, 2, 2))) > 10
    with pytest.raises(decodebench.Unsupported, match="VQModel"):
        accelerate(diffusers.VQModel())


def test_a_later_change_that_cannot_be_run_is_refused_too():
    vae = accelerate(kl())
    vae.decoder.conv_out.padding_mode = "circular"
    with pytest.raises(decodebench.Unsupported, match="circular"):
        vae.decode(torch.randn(1, 4, 2, 2))
    video = accelerate(MODELS["wan"][0]())
    video.enable_tiling(32, 32, 16, 16)
    with pytest.raises(decodebench.Unsupported, match="disable_tiling"):
        video.decode(torch.randn(1, 16, 1, 6, 6))
