# The gradient of a bicubic resize: what each variant takes to plan and to run, on each device.
# Without a GPU, its cases are skipped.
name: Resize gradient
workload: resize_grad
device: cpu
variants: [float_indexing, int_indexing, separable]
defaults:
  warmup: 5
  iterations: 10
  matrix:
    stage: [plan, run]
    exclude:
      - {stage: plan, device: cpu, variant: int_indexing, skip: it plans exactly as float_indexing does}
cases:
  - {device: cpu, calls_per_sample: 10}
  - {device: hip, calls_per_sample: 100}
  - {device: vulkan, calls_per_sample: 100}
