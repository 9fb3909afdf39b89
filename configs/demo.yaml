# A first verdict, in about a minute on two cores. Nothing is downloaded: the weights are seeded.
name: Demo
workload: vae_decode
variants: [original, optimized]

defaults:
  model: taesd
  time_budget: 8s

cases:
  - {name: taesd 128x128, height: 128, width: 128}
  - {name: taesd 192x192, height: 192, width: 192}
  - {name: taesd 128x224 in tiles, height: 128, width: 224, tile_size: 128, overlap: 32}
  - {name: sd 64x64, model: sd, height: 64, width: 64, time_budget: 20s}
