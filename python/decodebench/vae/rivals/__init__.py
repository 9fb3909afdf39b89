"""The decoders that ours is raced against: plain PyTorch, diffusers, OpenVINO, ONNX Runtime, ncnn and MNN."""
