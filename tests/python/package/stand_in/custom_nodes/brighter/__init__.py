from nodes import VAEDecode


class Brighter(VAEDecode):
    @classmethod
    def INPUT_TYPES(cls):
        own = {"gain": ("FLOAT", {"default": 1.0, "min": 0, "max": 2}), "mode": (["plain", "very much"],)}
        return {"required": {"z": ("LATENT",), "model": ("VAE",), **own}}

    def decode(self, z, model, gain, mode):
        return (super().decode(model, z)[0] * (gain if mode == "very much" else 1),)


NODE_CLASS_MAPPINGS = {"Brighter": Brighter}
