"""The variant `onnxruntime` of vae_decode."""

import importlib
import os
from pathlib import Path

import torch

import decodebench
from decodebench.vae.rivals.onnx_decoder import OnnxDecoder


@decodebench.variant("vae_decode", "onnxruntime", arrays="torch")
class OnnxRuntime(OnnxDecoder):
    """ONNX Runtime on the CPU, with all its optimisations, and with its telemetry off"""

    def __init__(self, job: decodebench.Job) -> None:
        super().__init__(job)
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        importlib.import_module("onnx")
        self.onnxruntime = importlib.import_module("onnxruntime")
        self.onnxruntime.disable_telemetry_events()

    def open_model(self, model: Path) -> None:
        options = self.onnxruntime.SessionOptions()
        # By default, it would use all of the machine's cores, whatever the affinity mask allows.
        options.intra_op_num_threads = torch.get_num_threads()
        self.session = self.onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def infer(self, latent: object) -> object:
        return self.session.run(None, {"latent": latent})[0]
