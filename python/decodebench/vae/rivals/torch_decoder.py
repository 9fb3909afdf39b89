"""TorchDecoder, the base class that turns any torch module into a variant of vae_decode."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from decodebench.plugin import Host, Job, Parameter, Unsupported
from decodebench.vae.rivals.families import family_of
from decodebench.vae.rivals.families.common import Config, Weights
from decodebench.vae.rivals.tiling import Tiling
from decodebench.vae.rivals.weights import read_weights

DTYPES = {"fp32": torch.float32, "tf32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
DTYPE = Parameter("dtype", "fp32", "The arithmetic", words=list(DTYPES))
MODE = Parameter(
    "mode",
    "eager",
    "compiled is channels-last under torch.compile, with CUDA graphs on a GPU",
    words=["eager", "channels-last", "compiled"],
)
AUTO_TILE = 512  # in pixels, for `tile_size: auto`


class TorchDecoder:
    """Reads the weights, tiles, compiles and reports, around the module that `build` returns.

    Register a subclass with arrays="torch". It may list DTYPE and MODE among its options.
    """

    decodes_video = False
    _config: Config = {}  # noqa: RUF012

    def __init__(self, job: Job) -> None:
        self.job = job
        self.precision = job.options.get("dtype", DTYPE.default)
        self.mode = job.options.get("mode", MODE.default)
        self.dtype = DTYPES[self.precision]
        self.is_video = len(job.inputs[0].shape) == 5
        channels_last = torch.channels_last_3d if self.is_video else torch.channels_last
        self.layout = torch.contiguous_format if self.mode == "eager" else channels_last
        self.device = self.choose_device()
        if self.precision == "tf32" and self.device.type == "cpu":
            raise Unsupported("tf32 is for GPUs")
        if self.device.type != "cpu":
            # By default, cuDNN would compute fp32 in tf32.
            torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = self.precision == "tf32"
            torch.backends.cudnn.benchmark = True
        latent_shape, parameters = job.inputs[0].shape, job.parameters
        scale = job.outputs[0].shape[-1] // latent_shape[-1]
        tile = AUTO_TILE if parameters["tile_size"] == "auto" else parameters["tile_size"]
        self.tiling = Tiling.effective(
            parameters["tiling"], tile // scale, parameters["overlap"] // scale, scale, max(latent_shape[-2:])
        )
        if self.is_video and (not self.decodes_video or self.tiling.tile > 0):
            raise Unsupported("it decodes video only untiled" if self.decodes_video else "it decodes no video")

    def choose_device(self) -> torch.device:
        if self.job.device == "cpu":
            return torch.device("cpu")
        if not torch.cuda.is_available():
            raise Unsupported(f"PyTorch {torch.__version__} can use no GPU here")
        return torch.device("cuda", self.job.device_index)

    def build(self, weights: Weights) -> nn.Module:
        """Returns the module that turns latents into pictures.

        The weights are fp32, on the CPU, under diffusers' names. If the workload has no loader for them, they keep
        their stored names, and the parameter `refusal` says why.
        """
        if "refusal" in self.job.parameters:
            raise Unsupported(self.job.parameters["refusal"])
        return family_of(weights).torch_decoder(weights, self._config)

    def load(self) -> None:
        parameters = self.job.parameters
        weights, self._config = read_weights(parameters["weights"], as_stored="refusal" in parameters)
        self.adopt(self.build(weights))

    def adopt(self, module: nn.Module) -> None:
        """Moves the module to the job's device, type and layout, and decodes with it from now on."""
        module = module.eval().requires_grad_(False)
        if self.is_video:
            # `module.to` would also apply the 5-D memory format to 4-D weights, and fail.
            for weight in module.parameters():
                weight.data = weight.contiguous(memory_format=self.layout) if weight.ndim == 5 else weight.data
        layout = torch.preserve_format if self.is_video else self.layout
        self.module = self.forward = module.to(self.device, self.dtype, memory_format=layout)

    def prepare(self) -> None:
        if self.mode != "compiled":
            return
        self.forward = torch.compile(
            self.module, mode=None if self.device.type == "cpu" else "reduce-overhead", dynamic=False
        )
        self.run(*([torch.zeros(specs[0].shape, device=self.device)] for specs in (self.job.inputs, self.job.outputs)))

    def decode(self, latent: Tensor) -> Tensor:
        return self.tiling.decode(
            lambda tile: self.clamped(self.forward(tile.contiguous(memory_format=self.layout))), latent
        )

    def clamped(self, picture: Tensor) -> Tensor:
        """Clamps the picture to [-1, 1] if the case asks for that."""
        return picture.clamp(-1, 1) if self.job.parameters.get("clamp") else picture

    def run(self, inputs: list[Tensor], outputs: list[Tensor]) -> None:
        with torch.no_grad():
            outputs[0].copy_(self.decode(inputs[0].to(self.device, self.dtype)))

    def report(self, host: Host) -> None:
        host.precision(self.precision)
        host.parameter("tile_size", self.tiling.tile * self.tiling.scale)
        if self.tiling.tile > 0:
            host.parameter("overlap", self.tiling.overlap * self.tiling.scale)
        if self.tiling.scheme == "exact":
            host.remark("it has no exact tiling, so it decoded untiled")

    def close(self) -> None:
        if self.mode == "compiled":
            torch.compiler.reset()
