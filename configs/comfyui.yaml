# Races decode nodes in your own ComfyUI. Run it with the Python that runs ComfyUI:
#
#   decodebench run comfyui --interpreter ~/ComfyUI/venv --set options.folder=~/ComfyUI
#
# Add --set weights=FILE to use your own VAE. A node that is not installed is skipped.
name: comfyui
workload: vae_decode
device: cpu # where ComfyUI keeps latents and pictures; the nodes still use its GPU

defaults:
  model: sd
  clamp: true
  time_budget: 5min

variants:
  - name: VAE Decode
    use: comfyui
    options: {node: VAEDecode}
  - name: decodebench
    use: comfyui
    options: {node: DecodebenchVAEDecode}
  - name: rocm-ninodes
    use: comfyui
    options: {node: ROCMOptimizedVAEDecode}

cases:
  - {name: 256x256, height: 256, width: 256}
  - {name: 512x512, height: 512, width: 512}
