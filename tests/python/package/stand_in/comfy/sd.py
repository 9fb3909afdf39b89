from types import SimpleNamespace

import torch

from comfy import model_management, models


def wan_or_qwen(weights):
    import diffusers

    width, latent = weights["decoder.conv_out.weight"].shape[1], len(weights["post_quant_conv.weight"])
    blocks = len(list(models.numbers(weights, "decoder.up_blocks.0.resnets"))) - 1
    if weights["decoder.conv_out.weight"].ndim == 4:
        vae = diffusers.AutoencoderKLQwenImage21(base_dim=width, decoder_base_dim=width, num_res_blocks=blocks)
    else:
        vae = diffusers.AutoencoderKLWan(base_dim=width, z_dim=latent, num_res_blocks=blocks)
    return models.FromDiffusers(vae)


class VAE:
    device = output_device = torch.device("cpu")
    vae_dtype = torch.float32

    def __init__(self, sd, metadata=None, dtype=None):
        self.decodes, self.latent_dim, self.patcher = 0, 2, SimpleNamespace(patches={})
        self.process_output = lambda image: image.add_(1).div_(2).clamp_(0, 1)
        if "taesd_decoder.1.weight" in sd:
            model = models.Taesd(sd)
        elif "decoder.22.bias" in sd:
            model, self.latent_dim, self.process_output = models.Taehv(sd), 3, lambda image: image
        elif "decoder.norm_out.gamma" in sd:
            model, self.latent_dim = wan_or_qwen(sd), sd["decoder.conv_out.weight"].ndim - 2
        else:
            model = models.Kl(sd)
        assert not model.load_state_dict(sd, strict=False).missing_keys
        self.first_stage_model = model.eval()

    def throw_exception_if_invalid(self):
        if self.first_stage_model is None:
            raise RuntimeError("the VAE is invalid")

    def decode(self, latent):
        self.throw_exception_if_invalid()
        model_management.throw_exception_if_processing_interrupted()
        self.decodes += 1
        if self.latent_dim == 2 and latent.ndim == 5:
            latent = latent[:, :, 0]
        return self.process_output(self.first_stage_model.decode(latent.to(self.vae_dtype)).float()).movedim(1, -1)
