# What each optimisation is worth: the whole of `optimized` against itself with one turned off.
# "Slower" here means that the optimisation earns its place.
name: Ablation
workload: vae_decode
baseline: optimized
variants:
  - optimized
  - {name: no-memory-pool, use: optimized, options: {memory_pool: false}}
  - {name: no-adaptive-tiles, use: optimized, options: {adaptive_tiles: false}}
  - {name: no-blocked-layout, use: optimized, options: {blocked_layout: false}}
  - {name: no-cache, use: optimized, options: {cache: false}}
  - {name: no-fold-upsampling, use: optimized, options: {fold_upsampling: false}}
  - {name: no-fused-norm, use: optimized, options: {fused_norm: false}}
  - {name: no-fused-epilogue, use: optimized, options: {fused_epilogue: false}}
  - {name: no-monitoring, use: optimized, options: {monitoring: false}}

defaults:
  tile_size: auto
  iterations: 10

cases:
  - {name: sd 256x256, model: sd, height: 256, width: 256}
  # Wider than the 512 pixels that `auto` means without adaptive tiles.
  - {name: taesd 128x960, model: taesd, height: 128, width: 960, iterations: 20}
