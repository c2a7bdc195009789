"""Small transformer models on this machine: found, converted and run by ONNX Runtime."""
