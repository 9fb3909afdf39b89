"""Decoders with the names, attributes and ranges of ComfyUI's. Their sizes come from the weights."""

import itertools

import torch
from torch import nn
from torch.nn import functional


def layer(weights, name):
    weight, has_bias = weights[f"{name}.weight"], f"{name}.bias" in weights
    if weight.ndim == 1:
        return nn.GroupNorm(32, len(weight), eps=1e-6)
    return nn.Conv2d(weight.shape[1], len(weight), weight.shape[2], padding=weight.shape[2] // 2, bias=has_bias)


def numbers(weights, scope):
    return itertools.takewhile(lambda i: any(name.startswith(f"{scope}.{i}.") for name in weights), itertools.count())


class Layers(nn.Module):
    def __init__(self, weights, scope, names):
        super().__init__()
        for name in names.split():
            if f"{scope}.{name}.weight" in weights:
                self.add_module(name, layer(weights, f"{scope}.{name}"))


class Residual(Layers):
    def __init__(self, weights, scope):
        super().__init__(weights, scope, "norm1 conv1 norm2 conv2 nin_shortcut")
        self.swish, self.dropout = nn.SiLU(), nn.Dropout(0.0)

    def forward(self, x):
        hidden = self.conv2(self.dropout(self.swish(self.norm2(self.conv1(self.swish(self.norm1(x)))))))
        return hidden + (self.nin_shortcut(x) if hasattr(self, "nin_shortcut") else x)


class Attention(Layers):
    def forward(self, x):
        q, k, v = (each(self.norm(x)).flatten(2).mT for each in (self.q, self.k, self.v))
        return x + self.proj_out(functional.scaled_dot_product_attention(q, k, v).mT.reshape(x.shape))


class Kl(nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.decoder = Layers(weights, "decoder", "conv_in norm_out conv_out")
        mid = self.decoder.mid = nn.Module()
        mid.block_1, mid.block_2 = (Residual(weights, f"decoder.mid.block_{i}") for i in (1, 2))
        mid.attn_1 = Attention(weights, "decoder.mid.attn_1", "norm q k v proj_out")
        self.decoder.up = nn.ModuleList(nn.Module() for _ in numbers(weights, "decoder.up"))
        for number, level in enumerate(self.decoder.up):
            scope = f"decoder.up.{number}.block"
            level.block = nn.Sequential(*(Residual(weights, f"{scope}.{i}") for i in numbers(weights, scope)))
            level.upsample = Layers(weights, f"decoder.up.{number}.upsample", "conv")

    def decode(self, latent):
        decoder = self.decoder
        x = decoder.mid.block_2(decoder.mid.attn_1(decoder.mid.block_1(decoder.conv_in(latent))))
        for level in reversed(decoder.up):
            x = level.block(x)
            if hasattr(level.upsample, "conv"):
                x = level.upsample.conv(functional.interpolate(x, scale_factor=2))
        return decoder.conv_out(functional.silu(decoder.norm_out(x)))


class SoftClamp(nn.Module):
    def forward(self, x):
        return 3 * torch.tanh(x / 3)


class TinyBlock(nn.Module):
    """In TAEHV, the first convolution is twice as wide, and also reads the frame before."""

    def __init__(self, weights, scope):
        super().__init__()
        self.conv = nn.Sequential(*(nn.ReLU() if i % 2 else layer(weights, f"{scope}.conv.{i}") for i in range(5)))

    def forward(self, x):
        remembers = self.conv[0].in_channels > x.shape[1]
        past = [torch.cat([0 * x[:1], x[:-1]])] if remembers else []
        return torch.relu(x + self.conv(torch.cat([x, *past], 1)))


class Grow(Layers):
    def forward(self, x):
        return self.conv(x).reshape(-1, *x.shape[1:])


def tiny_layers(weights, scope):
    def at(number):
        name = f"{scope}.{number}"
        if f"{name}.conv.0.weight" in weights:
            return TinyBlock(weights, name)
        if f"{name}.conv.weight" in weights:
            return Grow(weights, name, "conv")
        if f"{name}.weight" in weights:
            return layer(weights, name)
        return nn.ReLU() if number in (2, 21) else nn.Upsample(scale_factor=2)

    last = max(int(name.split(".")[1]) for name in weights if name.startswith(f"{scope}."))
    return nn.Sequential(SoftClamp(), *map(at, range(1, last + 1)))


class Taesd(nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.taesd_decoder = tiny_layers(weights, "taesd_decoder")
        if self.taesd_decoder[-1].out_channels == 16:
            self.taesd_decoder.append(nn.PixelShuffle(2))
        self.vae_scale, self.vae_shift = (nn.Parameter(weights[name].clone()) for name in ("vae_scale", "vae_shift"))

    def decode(self, latent):
        return 2 * self.taesd_decoder((latent - self.vae_shift) * self.vae_scale) - 1


class Taehv(nn.Module):
    """Its values are nominally between 0 and 1, and nothing holds them there."""

    def __init__(self, weights):
        super().__init__()
        self.decoder = tiny_layers(weights, "decoder")
        self.process_in = lambda latent: latent * 0.5

    def decode(self, latent):
        return torch.stack([self.decoder(clip.transpose(0, 1))[3:] for clip in self.process_in(latent)]).transpose(1, 2)


class FromDiffusers(nn.Module):
    """Takes a still's latent with four axes, as ComfyUI's Qwen-Image 2.1 does."""

    def __init__(self, vae):
        super().__init__()
        self.post_quant_conv, self.decoder = vae.post_quant_conv, vae.decoder

    def decode(self, latent):
        frames = self.post_quant_conv(latent if latent.ndim == 5 else latent.unsqueeze(2)).split(1, 2)
        cache = [None] * 100
        clip = torch.cat([self.decoder(each, cache, [0], i == 0) for i, each in enumerate(frames)], 2)
        return clip if latent.ndim == 5 else clip.squeeze(2)
