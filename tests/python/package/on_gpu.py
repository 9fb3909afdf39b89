"""Checks that Decoder takes and returns PyTorch's tensors on the GPU. It needs no pytest.

`./dev gpu-check` runs it on a real GPU, as `on_gpu.py DEVICE`, and test_hip.py on the emulator.
"""

import sys

import torch
from known import answers, error, golden

from decodebench.vae import Decoder


def check_known_picture(device, place, dtype, limit):
    known, decoder = answers("taesd"), Decoder(golden("taesd.diffusers"), device, dtype)
    decoder._device_verified = True  # The GPU's bundle has no CPU decoder to compare with.
    latent = torch.from_numpy(known["latent"]).to(place, dtype)
    picture = decoder.decode(latent.to(memory_format=torch.channels_last))
    assert (picture.device, picture.dtype) == (latent.device, dtype)
    assert error(picture.cpu(), known["untiled"]) < limit
    return decoder, latent, picture


def check_order_of_streams(decoder, latent, expected):
    """Decodes a latent that a busy stream has yet to write."""
    busy = torch.ones(8192, 8192, device="cuda")
    late = torch.zeros_like(latent)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(10):
            busy @ busy
        late.copy_(latent)
        assert torch.equal(decoder.decode(late), expected)


if __name__ == "__main__":
    for dtype, limit in ((torch.float32, 1e-4), (torch.float16, 1e-2), (torch.bfloat16, 5e-2)):
        check_order_of_streams(*check_known_picture(sys.argv[1], "cuda", dtype, limit))
