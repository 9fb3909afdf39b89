"""The variant `pytorch` of vae_decode."""

import decodebench
from decodebench.vae import DTYPE, MODE, TorchDecoder


@decodebench.variant(
    "vae_decode", "pytorch", arrays="torch", devices=("cpu", "hip"), options=[MODE, DTYPE], knobs={"mode": MODE.words}
)
class PyTorch(TorchDecoder):
    """Plain torch.nn layers"""

    decodes_video = True
