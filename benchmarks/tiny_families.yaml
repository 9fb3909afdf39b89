# The optimized decoder against PyTorch, in the tiny families that diffusers has no class for, at
# their full width. About five minutes on two cores.
name: Tiny families
workload: vae_decode
baseline: pytorch
variants:
  - pytorch
  - {name: channels-last, use: pytorch, options: {mode: channels-last}}
  - optimized
defaults: {iterations: 5, warmup: 0}
cases:
  - {name: taeqi2_1 1024x1024, model: taeqi2_1, height: 1024, width: 1024}
  - {name: taehv 9x320x512, model: taehv, frames: 9, height: 320, width: 512}
