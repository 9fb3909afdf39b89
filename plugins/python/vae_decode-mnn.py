"""The variant `mnn` of vae_decode."""

import importlib
import sys
from pathlib import Path
from typing import Any

import torch

import decodebench
from decodebench.vae.rivals.onnx_decoder import OnnxDecoder, run_converter

# This calls the converter's native module, and not its wrapper in MNN.tools.
CONVERT = "import sys, _tools; _tools.mnnconvert(sys.argv)"


@decodebench.variant("vae_decode", "mnn", arrays="torch")
class Mnn(OnnxDecoder):
    """MNN on the CPU, with its Winograd kernels, and without its telemetry"""

    def __init__(self, job: decodebench.Job) -> None:
        super().__init__(job)
        # Importing MNN.tools runs `pip install` and contacts its makers' server, so this blocks that import.
        sys.modules["MNN.tools"] = None  # type: ignore[assignment]
        importlib.import_module("onnx")
        self.mnn = importlib.import_module("MNN")

    def open_model(self, model: Path) -> None:
        converted = model.with_suffix(".mnn")
        flags = ["--framework", "ONNX", "--modelFile", model.name, "--MNNModel", converted.name]
        run_converter([sys.executable, "-c", CONVERT, *flags], converted)
        settings = {"backend": "CPU", "numThread": torch.get_num_threads()}
        self.runtime = self.mnn.nn.create_runtime_manager((settings,))
        self.net = self.mnn.nn.load_module_from_file(
            str(converted), ["latent"], ["picture"], runtime_manager=self.runtime, shape_mutable=False
        )

    def infer(self, latent: Any) -> object:
        expr = self.mnn.expr
        (picture,) = self.net.forward([expr.const(latent, list(latent.shape), expr.NCHW)])
        # The array that is returned lies in this variable's memory.
        self.picture = expr.convert(picture, expr.NCHW)
        return self.picture.read()
