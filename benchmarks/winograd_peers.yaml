# Races the CPU's decoder, in each precision, against the peers that also have Winograd kernels.
workload: vae_decode
device: cpu
baseline: optimized
variants:
  - optimized
  - {name: fp16, use: optimized, options: {dtype: fp16}}
  - {name: bf16, use: optimized, options: {dtype: bf16}}
  - ncnn
  - {name: mnn, min_psnr_db: 60}  # MNN's fp32 misses the tolerance of 1e-4.
defaults: {iterations: 6, replicates: 1}
cases:
  - {name: sd 64x64, model: sd, height: 64, width: 64, iterations: 30}
  - {name: taesd 512x512, model: taesd, height: 512, width: 512, iterations: 12}
  - {name: sd 512x512, model: sd, height: 512, width: 512, warmup: 0}
