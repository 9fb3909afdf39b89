"""The variant `comfyui` of vae_decode, which runs a decode node of the user's ComfyUI."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch

import decodebench
from decodebench import Parameter
from decodebench.comfyui.checkout import Checkout, Node

DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
SELF_CLAMPING_MODELS = ("Wan", "wan", "wan22", "qwen")
OPTIONS = [
    Parameter("folder", None, "ComfyUI's folder, which holds nodes.py", type="path"),
    Parameter(
        "file", None, "The same model as the single file that ComfyUI loads, if the case has a folder", type="path"
    ),
    Parameter("node", "VAEDecode", "The node's class, as a workflow's file names it"),
    Parameter("inputs", "", "The node's other inputs, as NAME=VALUE words; the rest keep their defaults"),
    Parameter("pack", None, "The folder in custom_nodes that has the node, if it is not found by itself"),
    Parameter("dtype", "auto", "The VAE's type; auto is ComfyUI's choice", words=["auto", *DTYPES]),
    Parameter("cpu", False, "Keeps ComfyUI off the GPU, as its --cpu does"),
]


# Its device is `cpu` even if ComfyUI computes on a GPU, because a node takes and returns tensors in the CPU's memory.
@decodebench.variant("vae_decode", "comfyui", arrays="torch", options=OPTIONS)
class ComfyUi:
    """A node of your own ComfyUI, called as its server calls it"""

    def __init__(self, job: decodebench.Job) -> None:
        self.job, options = job, job.options
        if "folder" not in options:
            raise decodebench.Unsupported("it needs ComfyUI's folder; add --set options.folder=PATH")
        if not job.parameters.get("clamp") and job.parameters["model"] not in SELF_CLAMPING_MODELS:
            raise decodebench.Unsupported("ComfyUI limits its pictures' values; give the case 'clamp: true'")
        self.checkout = Checkout(Path(options["folder"]), options["cpu"])
        self.node = Node(self.checkout.node_class(options["node"], options.get("pack")), options["inputs"])

    def load(self) -> None:
        parameters, options = self.job.parameters, self.job.options
        file = options.get("file", parameters["weights"])
        self.vae = self.checkout.load_vae(file, DTYPES.get(options["dtype"]), parameters.get("padding"))

    def run(self, inputs: list[torch.Tensor], outputs: list[torch.Tensor]) -> None:
        self.answer: tuple[Any, torch.Tensor] = self.node(inputs[0], self.vae), outputs[0]

    def _deliver(self) -> None:
        """Converts the node's IMAGE to the workload's layout and range. The worker calls this off the clock."""
        images, output = self.answer
        del self.answer
        channels_last = output.movedim(1, -1)
        shape = (channels_last.shape[:-3].numel(), *channels_last.shape[-3:])
        if tuple(images.shape) != shape:
            raise ValueError(f"the node's IMAGE has the shape {list(images.shape)}, and not {list(shape)}")
        channels_last.copy_(images.reshape(channels_last.shape) * 2.0 - 1)

    def report(self, host: decodebench.Host) -> None:
        host.precision({dtype: name for name, dtype in DTYPES.items()}[self.vae.vae_dtype])
        # Whatever tiles the node uses, its picture is checked against the untiled one.
        host.parameter("tile_size", 0)
        host.remark(f"ComfyUI {self.checkout.version}, with the VAE on {self.vae.device}")
