# The five cases that this project began with. They are meant for a GPU: on a CPU they take hours,
# as `--dry-run` shows. For one of them: --filter Small
name: Phase 1 - Memory and Tile Optimization
workload: vae_decode
device: auto
baseline: original
variants: [original, optimized]
target: {improvement_percent: [25, 35]}

defaults:
  model: sd
  iterations: 20
  timeout: 10min

cases:
  - {name: Small Image (256x256), batch_size: 1, height: 256, width: 256, tile_size: 512, overlap: 64}
  - {name: Medium Image (512x512), batch_size: 1, height: 512, width: 512, tile_size: 768, overlap: 96}
  - {name: Large Image (1024x1024), batch_size: 1, height: 1024, width: 1024, tile_size: 1024, overlap: 128}
  - {name: Batch Processing (4x512x512), batch_size: 4, height: 512, width: 512, tile_size: 768, overlap: 96}
  - {name: High Resolution (1280x1280), batch_size: 1, height: 1280, width: 1280, tile_size: 1280, overlap: 160}
