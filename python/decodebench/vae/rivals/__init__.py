"""The decoders that ours is raced against: plain PyTorch, diffusers, OpenVINO and ONNX Runtime."""
