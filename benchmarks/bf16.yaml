# bf16 against our own fp32 and the peers' bf16. It is for a CPU that multiplies in bf16.
name: bf16
workload: vae_decode
device: cpu
baseline: bf16
variants:
  - {name: bf16, use: optimized, options: {dtype: bf16}}
  - {name: fp32, use: optimized}
  - {name: pytorch-channels-last, use: pytorch, options: {dtype: bf16, mode: channels-last}}
  - {name: pytorch-compiled, use: pytorch, options: {dtype: bf16, mode: compiled}}
  - {name: diffusers, options: {dtype: bf16}}
  - {name: openvino, options: {dtype: bf16}}
  - {name: ncnn, options: {dtype: bf16}}
  - {name: mnn, min_psnr_db: 60}
defaults: {iterations: 5, warmup: 0}
cases:
  - {name: sd 512x512, model: sd, height: 512, width: 512}
