# The decoders against PyTorch in 16 bits, on the same weights. It is sized for a GPU. Most of its
# time goes to torch.compile. --interpreter names the Python that has PyTorch.
name: Peers on a GPU
workload: vae_decode
baseline: pytorch
variants:
  - {name: pytorch, options: {dtype: fp16}}
  - {name: pytorch-compiled, use: pytorch, options: {dtype: fp16, mode: compiled}}
  - {name: original, options: {dtype: fp16}}
  - {name: optimized, options: {dtype: fp16}}
defaults: {replicates: 3, iterations: 30, timeout: 10min}
cases:
  - {name: sd 1024x1024, model: sd, height: 1024, width: 1024}
