"""The rules: one test for each clause that ONNX requires."""
