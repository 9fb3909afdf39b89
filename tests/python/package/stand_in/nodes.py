"""This folder stands in for ComfyUI's in the tests. It has only what a decode node uses."""

import runpy
from pathlib import Path


class VAEDecode:
    FUNCTION = "decode"
    RETURN_TYPES = ("IMAGE",)

    @classmethod
    def INPUT_TYPES(cls):
        return {"required": {"samples": ("LATENT", {}), "vae": ("VAE", {})}}

    def decode(self, vae, samples):
        return (vae.decode(samples["samples"]).flatten(0, -4),)


NODE_CLASS_MAPPINGS = {"VAEDecode": VAEDecode}


def load(pack):
    NODE_CLASS_MAPPINGS.update(runpy.run_path(str(Path(pack, "__init__.py")))["NODE_CLASS_MAPPINGS"])
    return True


async def load_custom_node(pack):
    return load(pack)
