"""The base class of variants that export the plain PyTorch decoder to ONNX, and run it in another runtime."""

from __future__ import annotations

import tempfile
from pathlib import Path

import torch
from torch import Tensor

from decodebench.plugin import Job, Unsupported
from decodebench.vae.rivals.torch_decoder import TorchDecoder


class OnnxDecoder(TorchDecoder):
    """A subclass implements `open_model`, and `infer`, which takes and returns a NumPy array."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        if self.tiling.tile > 0:
            raise Unsupported("it decodes only untiled")
        # The model stays in fp32, and the runtime chooses where to use a lower precision.
        self.dtype = torch.float32

    def load(self) -> None:
        super().load()
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "decoder.onnx")
            latent = torch.zeros(self.job.inputs[0].shape)
            torch.onnx.export(self.module, (latent,), model, input_names=["latent"], opset_version=18, dynamo=False)
            del self.module, self.forward
            self.open_model(model)

    def open_model(self, model: Path) -> None:
        raise NotImplementedError

    def infer(self, latent: object) -> object:
        raise NotImplementedError

    def decode(self, latent: Tensor) -> Tensor:
        return self.clamped(torch.as_tensor(self.infer(latent.numpy())))
