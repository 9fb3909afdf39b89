import tempfile

import torch
from safetensors.torch import save_file

from decodebench.vae.rivals.families import family_of
from decodebench.vae.rivals.weights import read_weights


class VAE:
    device = output_device = torch.device("cpu")
    vae_dtype = torch.float32

    def __init__(self, sd, metadata=None, dtype=None):
        self.weights, self.decodes = {name: value.float() for name, value in sd.items()}, 0
        with tempfile.NamedTemporaryFile() as file:
            save_file(sd, file.name)
            weights, config = read_weights(file.name)
        self.first_stage_model = family_of(weights).torch_decoder(weights, config)
        if "decoder.layers.0.weight" in sd:
            self.weights.update(vae_scale=torch.tensor(0.5), vae_shift=torch.tensor(0.25))

    def get_sd(self):
        return self.weights

    def throw_exception_if_invalid(self):
        assert self.first_stage_model is not None

    def memory_used_decode(self, shape, _dtype):
        return 1000 * shape.numel()

    def decode(self, latent):
        self.decodes += 1
        latent = (latent - self.weights.get("vae_shift", 0)) * self.weights.get("vae_scale", 1)
        return (self.first_stage_model(latent) / 2 + 0.5).clamp(0, 1).movedim(1, -1)
