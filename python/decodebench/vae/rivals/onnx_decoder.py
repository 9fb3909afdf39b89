"""The base class of variants that export the plain PyTorch decoder to ONNX, and run it in another runtime."""

from __future__ import annotations

import subprocess
import tempfile
from pathlib import Path

import torch
from torch import Tensor

from decodebench.plugin import Job, Parameter, Unsupported
from decodebench.vae.rivals.torch_decoder import TorchDecoder

FP32_OR_BF16 = Parameter("dtype", "fp32", "The arithmetic", words=["fp32", "bf16"])


def run_converter(argv: list[str], result: Path) -> None:
    """Runs a runtime's converter in the folder of `result`, which it must write. Some exit with 0 when they fail."""
    ran = subprocess.run(argv, cwd=result.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
    if ran.returncode != 0 or not result.exists():
        raise RuntimeError(f"the converter failed: {ran.stdout[-500:].decode(errors='replace')}")


class OnnxDecoder(TorchDecoder):
    """A subclass implements `open_model`, and `infer`, which takes and returns a NumPy array."""

    takes_batches = True  # Otherwise the model is exported for one picture, and `infer` is called for each.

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
            latent = torch.zeros(self.job.inputs[0].shape)[: None if self.takes_batches else 1]
            names = {"input_names": ["latent"], "output_names": ["picture"]}
            torch.onnx.export(self.module, (latent,), model, **names, opset_version=18, dynamo=False)
            del self.module, self.forward
            self.open_model(model)

    def open_model(self, model: Path) -> None:
        raise NotImplementedError

    def infer(self, latent: object) -> object:
        raise NotImplementedError

    def decode(self, latent: Tensor) -> Tensor:
        return self.clamped(torch.as_tensor(self.infer(latent.numpy())))

    def run(self, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        count = len(inputs[0]) if self.takes_batches else 1
        for latents, pictures in zip(inputs[0].split(count), outputs[0].split(count)):
            super().run([latents], [pictures])
