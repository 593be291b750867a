"""ONNX export of the PyTorch models."""
