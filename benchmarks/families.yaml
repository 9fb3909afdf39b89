# The optimized decoder against diffusers, in each of the newer families at its full width. It writes
# 9 GB of seeded weights to the cache folder, and needs 12 GB of memory. About half an hour on two cores.
# diffusers has no taeqi2_1 or TAEHV, so those are in tiny_families.yaml.
name: Families
workload: vae_decode
baseline: diffusers
variants: [diffusers, optimized]
defaults: {iterations: 5, warmup: 0}
cases:
  - {name: flux2 256x256, model: flux2, height: 256, width: 256}
  - {name: qwen 256x256, model: qwen, height: 256, width: 256}
  - {name: qwen21 256x256, model: qwen21, height: 256, width: 256}
  - {name: wan 9x128x128, model: wan, frames: 9, height: 128, width: 128}
  - {name: wan22 5x128x192, model: wan22, frames: 5, height: 128, width: 192}
  - {name: ltx 17x256x384, model: ltx, frames: 17, height: 256, width: 384}
  - {name: ltx2 17x256x384, model: ltx2, frames: 17, height: 256, width: 384}
  - {name: ltx23 17x256x256, model: ltx23, frames: 17, height: 256, width: 256}
