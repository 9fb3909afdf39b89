# The race of `decodebench doctor --gpu`. The twin shows what identical code gives on this GPU.
name: GPU check
workload: vae_decode
variants:
  - {name: original, options: {dtype: fp16}}
  - {name: optimized, options: {dtype: fp16}}
  - {name: twin, use: optimized, options: {dtype: fp16}}

defaults:
  model: sd
  time_budget: 10s

cases:
  - {name: small, height: 256, width: 256}
  - {name: medium, height: 512, width: 512}
