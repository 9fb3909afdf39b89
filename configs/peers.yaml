# The shipped decoders against those of PyTorch, diffusers, OpenVINO and ONNX Runtime, on the same
# weights. Those that the interpreter lacks are skipped: --interpreter names another. About an hour
# on two cores.
name: Peers
workload: vae_decode
baseline: original
variants:
  - original
  - optimized
  - pytorch
  - {name: pytorch-channels-last, use: pytorch, options: {mode: channels-last}}
  - {name: pytorch-compiled, use: pytorch, options: {mode: compiled}}
  - diffusers
  - openvino
  - onnxruntime
defaults: {iterations: 5, warmup: 0}
cases:
  - {name: taesd 512x512, model: taesd, height: 512, width: 512}
  - {name: sd 256x256, model: sd, height: 256, width: 256}
  - {name: sd 512x512, model: sd, height: 512, width: 512}
  - {name: wan 9x128x128, model: wan, frames: 9, height: 128, width: 128}
