"""Wan 2.1's decoder from plain torch.nn layers. It decodes one latent frame at a time, as the original does."""

from __future__ import annotations

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from decodebench.vae.rivals.families.autoencoder_kl import Residual
from decodebench.vae.rivals.weights import Weights, count


class Conv(nn.Module):
    """Over a frame and, if the filter has three, the two before it."""

    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        weight = weights[f"{name}.weight"]
        self.weight = nn.Parameter(weight if weight.ndim == 5 else weight.unsqueeze(2))
        self.bias = nn.Parameter(weights[f"{name}.bias"])
        self.earlier: Tensor | None = None

    def forward(self, x: Tensor) -> Tensor:
        frames, side = self.weight.shape[2:4]
        if frames > 1:
            x = F.pad(x, (0, 0, 0, 0, 2, 0)) if self.earlier is None else torch.cat([self.earlier, x], 2)
            self.earlier = x[:, :, -2:].clone()
        return F.conv3d(x, self.weight, self.bias, padding=(0, side // 2, side // 2))


class Norm(nn.Module):
    def __init__(self, weights: Weights, name: str) -> None:
        super().__init__()
        gamma = weights[f"{name}.gamma"]
        self.gain = nn.Parameter(gamma.reshape(-1, 1, 1, 1) * len(gamma) ** 0.5)

    def forward(self, x: Tensor) -> Tensor:
        return F.normalize(x, dim=1) * self.gain


class Attention(nn.Module):
    def forward(self, joined: Tensor) -> Tensor:
        tokens = joined.flatten(3).permute(0, 2, 3, 1)
        mixed = F.scaled_dot_product_attention(*(part.contiguous() for part in tokens.chunk(3, -1)))
        return mixed.permute(0, 3, 1, 2).unflatten(3, joined.shape[3:])


class DoubleFrames(nn.Module):
    """The clip's first frame passes it by."""

    def __init__(self, conv: Conv) -> None:
        super().__init__()
        self.conv = conv
        self.begun = False

    def forward(self, x: Tensor) -> Tensor:
        begun, self.begun = self.begun, True
        return torch.stack(self.conv(x).chunk(2, 1), 3).flatten(2, 3) if begun else x


class Wan(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()

        def block(name: str) -> nn.Module:
            halves = [(Norm(weights, f"{name}.norm{i}"), nn.SiLU(), Conv(weights, f"{name}.conv{i}")) for i in (1, 2)]
            narrows = f"{name}.conv_shortcut.weight" in weights
            return Residual(
                Conv(weights, f"{name}.conv_shortcut") if narrows else nn.Identity(), *halves[0], *halves[1]
            )

        head = "decoder.mid_block.attentions.0"
        attention = (
            Norm(weights, f"{head}.norm"),
            Conv(weights, f"{head}.to_qkv"),
            Attention(),
            Conv(weights, f"{head}.proj"),
        )
        layers = [
            Conv(weights, "post_quant_conv"),
            Conv(weights, "decoder.conv_in"),
            block("decoder.mid_block.resnets.0"),
        ]
        layers += [Residual(nn.Identity(), *attention), block("decoder.mid_block.resnets.1")]
        for number in range(count(weights, "decoder.up_blocks.{}.resnets.0.conv1.weight")):
            level = f"decoder.up_blocks.{number}"
            layers += [block(f"{level}.resnets.{i}") for i in range(count(weights, level + ".resnets.{}.conv1.weight"))]
            if f"{level}.upsamplers.0.time_conv.weight" in weights:
                layers.append(DoubleFrames(Conv(weights, f"{level}.upsamplers.0.time_conv")))
            if f"{level}.upsamplers.0.resample.1.weight" in weights:
                layers += [nn.Upsample(scale_factor=(1, 2, 2)), Conv(weights, f"{level}.upsamplers.0.resample.1")]
        self.layers = nn.Sequential(
            *layers, Norm(weights, "decoder.norm_out"), nn.SiLU(), Conv(weights, "decoder.conv_out")
        )

    def forward(self, latent: Tensor) -> Tensor:
        for module in self.modules():
            if isinstance(module, Conv):
                module.earlier = None
            if isinstance(module, DoubleFrames):
                module.begun = False
        return torch.cat([self.layers(frame) for frame in latent.split(1, 2)], 2).clamp(-1, 1)
