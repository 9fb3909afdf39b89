"""The variant `openvino` of vae_decode."""

import importlib
import os
import sys
from pathlib import Path

import decodebench
from decodebench.vae.rivals.onnx_decoder import FP32_OR_BF16, OnnxDecoder


@decodebench.variant("vae_decode", "openvino", arrays="torch", options=[FP32_OR_BF16])
class OpenVino(OnnxDecoder):
    """OpenVINO on the CPU, set for latency, with its telemetry off"""

    def __init__(self, job: decodebench.Job) -> None:
        super().__init__(job)
        os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
        # OpenVINO's converter sends telemetry when it is imported, and older versions ignore the opt-out.
        # The converter is optional, so this blocks its import.
        sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
        importlib.import_module("onnx")
        self.core = importlib.import_module("openvino").Core()
        if self.precision == "bf16" and "BF16" not in self.core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
            raise decodebench.Unsupported("there are no bf16 products on this CPU")

    def open_model(self, model: Path) -> None:
        hints = {"PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": self.precision.replace("fp", "f")}
        self.request = self.core.compile_model(model, "CPU", hints).create_infer_request()

    def infer(self, latent: object) -> object:
        return self.request.infer([latent], share_inputs=True, share_outputs=True)[0]
