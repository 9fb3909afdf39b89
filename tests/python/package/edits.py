"""Things that users do to a model. Each edit takes a decoder, a source of choices, and a stack for global changes."""

import functools
from unittest import mock

import torch
from torch import nn
from torch.nn import functional

CONVOLUTIONS = (nn.Conv2d, nn.Conv3d)
EDITS = []


class NotApplicable(Exception):
    pass


def edit(function):
    EDITS.append(function)
    return function


def pick(decoder, choices, fits):
    """Returns a layer that fits, and a function that puts another in its place."""
    found = [(parent, name, child) for parent in decoder.modules() for name, child in parent._modules.items()]
    if not (found := [each for each in found if each[2] is not None and fits(each[2])]):
        raise NotApplicable
    parent, name, child = choices.choice(found)
    return child, functools.partial(setattr, parent, name)


def convolution(decoder, choices):
    return pick(decoder, choices, lambda layer: isinstance(layer, CONVOLUTIONS) and layer.kernel_size[-1] == 3)[0]


@edit
def zero_an_input_channel(decoder, choices, _stack):
    convolution(decoder, choices).weight.data[:, 3] = 0


@edit
def change_one_filter(decoder, choices, _stack):
    weight = convolution(decoder, choices).weight.data
    weight[choices.randrange(weight.shape[0]), choices.randrange(weight.shape[1])] += 0.5


@edit
def mirror_filters(decoder, choices, _stack):
    weight = convolution(decoder, choices).weight
    weight.data = weight.data.flip(-1)


@edit
def load_other_weights(decoder, _choices, _stack):
    decoder.load_state_dict(
        {name: value * (1 + 0.2 * torch.randn_like(value)) for name, value in decoder.state_dict().items()}
    )


@edit
def toggle_a_bias(decoder, choices, _stack):
    layer = convolution(decoder, choices)
    layer.bias = None if layer.bias is not None else nn.Parameter(torch.randn(layer.out_channels))


@edit
def spoil_a_weight(decoder, choices, _stack):
    convolution(decoder, choices).weight.data[0, 0] = torch.nan


@edit
def store_channels_last(decoder, choices, _stack):
    weight = convolution(decoder, choices).weight
    weight.data = weight.data.movedim(1, -1).contiguous().movedim(-1, 1)


@edit
def change_an_epsilon(decoder, choices, _stack):
    pick(decoder, choices, lambda layer: hasattr(layer, "eps"))[0].eps = choices.choice([1e-5, 1e-3, 0.1])


@edit
def dilate(decoder, choices, _stack):
    layer = convolution(decoder, choices)
    layer.dilation = (*layer.dilation[:-1], 2)
    layer.padding = (*layer.padding[:-1], 2 * layer.padding[-1])


@edit
def pad_in_a_circle(decoder, choices, _stack):
    convolution(decoder, choices).padding_mode = "circular"


@edit
def swap_an_activation(decoder, choices, _stack):
    _, replace = pick(decoder, choices, lambda layer: isinstance(layer, (nn.SiLU, nn.ReLU)))
    replace(choices.choice([nn.GELU, nn.ReLU6, nn.LeakyReLU, nn.Identity, nn.SiLU, nn.ReLU])())


@edit
def change_the_upsampling(decoder, choices, _stack):
    layer, _ = pick(decoder, choices, lambda layer: isinstance(layer, nn.Upsample))
    layer.mode = choices.choice(["bilinear", "nearest-exact"])


@edit
def change_any_setting(decoder, choices, _stack):
    """Stands for the edits that nobody has thought of."""
    found = [
        (each, *item) for each in decoder.modules() for item in vars(each).items() if type(item[1]) in (bool, float)
    ]
    layer, name, value = choices.choice([each for each in found if each[1] != "training"])
    setattr(layer, name, not value if isinstance(value, bool) else 2 * value)


@edit
def hook_large_pictures(decoder, choices, _stack):
    """A small latent does not show this edit, nor the next two."""
    convolution(decoder, choices).register_forward_hook(lambda _layer, _inputs, output: doubled_unless_3_by_4(output))


def doubled_unless_3_by_4(values):
    return values if 4 * values.shape[-2] == 3 * values.shape[-1] else 2 * values


@edit
def replace_a_method(decoder, choices, _stack):
    layer = convolution(decoder, choices)
    original = layer._conv_forward
    layer._conv_forward = functools.wraps(original)(lambda *arguments: doubled_unless_3_by_4(original(*arguments)))


@edit
def patch_a_class(decoder, choices, stack):
    cls = nn.Conv2d if isinstance(convolution(decoder, choices), nn.Conv2d) else nn.Conv3d
    original = cls._conv_forward
    patched = functools.wraps(original)(lambda *arguments: doubled_unless_3_by_4(original(*arguments)))
    stack.enter_context(mock.patch.object(cls, "_conv_forward", patched))


@edit
def patch_a_function(_decoder, choices, stack):
    stack.enter_context(mock.patch.object(functional, choices.choice(["silu", "relu"]), lambda x, **_: torch.tanh(x)))


@edit
def hook_every_module(_decoder, _choices, stack):
    def hook(layer, _inputs, output):
        return 0.9 * output if isinstance(layer, CONVOLUTIONS) else None

    stack.enter_context(nn.modules.module.register_module_forward_hook(hook))


class Adapter(nn.Module):
    def __init__(self, base):
        super().__init__()
        self.base, self.gain = base, nn.Parameter(torch.tensor(0.7))

    def forward(self, *args, **kwargs):
        return self.gain * self.base(*args, **kwargs)


@edit
def add_an_adapter(decoder, choices, _stack):
    layer, replace = pick(decoder, choices, lambda layer: isinstance(layer, CONVOLUTIONS))
    replace(Adapter(layer))


@edit
def parametrize_a_weight(decoder, choices, _stack):
    nn.utils.parametrize.register_parametrization(convolution(decoder, choices), "weight", nn.Softsign())


@edit
def train_with_dropout(decoder, choices, _stack):
    pick(decoder, choices, lambda layer: isinstance(layer, nn.Dropout))[0].p = 0.3
    decoder.train()


@edit
def break_a_layer(decoder, choices, _stack):
    convolution(decoder, choices).groups = 2
