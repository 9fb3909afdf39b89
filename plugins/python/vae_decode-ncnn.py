"""The variant `ncnn` of vae_decode."""

import importlib
import os
from pathlib import Path
from typing import Any

import torch

import decodebench
from decodebench.vae.rivals.onnx_decoder import FP32_OR_BF16, OnnxDecoder, run_converter


@decodebench.variant("vae_decode", "ncnn", arrays="torch", options=[FP32_OR_BF16])
class Ncnn(OnnxDecoder):
    """ncnn on the CPU, with its Winograd kernels"""

    takes_batches = False

    def __init__(self, job: decodebench.Job) -> None:
        super().__init__(job)
        # The converter has ONNX Runtime built in.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        importlib.import_module("onnx")
        self.ncnn = importlib.import_module("ncnn")
        self.converter = importlib.import_module("pnnx").EXEC_PATH

    def open_model(self, model: Path) -> None:
        # By default, the converter would round the weights to fp16.
        run_converter([self.converter, model.name, "fp16=0"], model.with_suffix(".ncnn.bin"))
        self.net = self.ncnn.Net()
        options = self.net.opt
        options.use_vulkan_compute = False
        options.use_fp16_storage = options.use_fp16_packed = options.use_fp16_arithmetic = False
        options.use_bf16_storage = self.precision == "bf16"
        options.num_threads = torch.get_num_threads()
        layers, weights = (str(model.with_suffix(suffix)) for suffix in (".ncnn.param", ".ncnn.bin"))
        if self.net.load_param(layers) != 0 or self.net.load_model(weights) != 0:
            raise decodebench.Unsupported("ncnn cannot load the converted decoder")

    def infer(self, latent: Any) -> object:
        with self.net.create_extractor() as extractor:
            # A Mat only borrows an array, and ncnn may overwrite its input.
            extractor.input("in0", self.ncnn.Mat(latent[0]).clone())
            status, picture = extractor.extract("out0")
        if status != 0:
            raise RuntimeError(f"ncnn failed with status {status}")
        return picture.numpy()[None]
