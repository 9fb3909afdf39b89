# The shipped decoders against those of PyTorch, diffusers, OpenVINO, ONNX Runtime, ncnn and MNN, on
# the same weights. Those that the interpreter lacks are skipped: --interpreter names another. About
# an hour on two cores.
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
  - ncnn
  # MNN's fastest kernels have more error than fp32's tolerance allows.
  - {name: mnn, min_psnr_db: 60}
defaults: {iterations: 5, warmup: 0}
cases:
  - {name: taesd 512x512, model: taesd, height: 512, width: 512}
  - {name: sd 64x64, model: sd, height: 64, width: 64}
  - {name: sd 256x256, model: sd, height: 256, width: 256}
  - {name: sd 512x512, model: sd, height: 512, width: 512}
  - {name: wan 9x128x128, model: wan, frames: 9, height: 128, width: 128}
