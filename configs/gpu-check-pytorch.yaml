# The last race of `decodebench doctor --gpu`: our decoder against PyTorch with its default
# settings, in the type that most users' VAEs have.
name: GPU check against PyTorch
workload: vae_decode
variants:
  - {name: optimized, options: {dtype: bf16}}
  - {name: pytorch, options: {dtype: bf16, search: false}}

defaults:
  model: sd
  time_budget: 10s
  replicates: 3
  measure.pairing: whole # a GPU goes on working while its process is stopped

cases:
  - {height: 512, width: 512}
