"""The variant `pytorch` of vae_decode."""

from __future__ import annotations

import torch

import decodebench
from decodebench.vae import DTYPE, MODE, TorchDecoder
from decodebench.vae.dropin.gpus import pci_address

SEARCH = decodebench.Parameter(
    "search", None, "false keeps PyTorch's default on a GPU, which is not to time each way to convolve", type="bool"
)
GPU = decodebench.Parameter(
    "gpu", None, "A PCI address. On the device cpu, it computes on that GPU, and its time includes the copies", "text"
)


@decodebench.variant(
    "vae_decode",
    "pytorch",
    arrays="torch",
    devices=("cpu", "hip"),
    options=[MODE, DTYPE, SEARCH, GPU],
    knobs={"mode": MODE.words},
)
class PyTorch(TorchDecoder):
    """Plain torch.nn layers"""

    decodes_video = True

    def __init__(self, job: decodebench.Job) -> None:
        super().__init__(job)
        torch.backends.cudnn.benchmark = job.options.get("search", True)

    def choose_device(self) -> torch.device:
        if "gpu" not in self.job.options:
            return super().choose_device()
        if self.job.device != "cpu":
            raise decodebench.Invalid("gpu", "gpu is only for the device cpu")
        address = self.job.options["gpu"]
        for gpu in (torch.device("cuda", index) for index in range(torch.cuda.device_count())):
            if pci_address(gpu) == address.lower().partition(".")[0]:
                return gpu
        raise decodebench.Unsupported(f"PyTorch {torch.__version__} has no GPU at the PCI address {address}")

    def report(self, host: decodebench.Host) -> None:
        super().report(host)
        if self.device.type != "cpu":
            host.remark(f"PyTorch {torch.__version__}")
