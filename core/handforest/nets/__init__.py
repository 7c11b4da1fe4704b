"""Networks: large ones that ONNX Runtime runs, and one small one in NumPy."""
