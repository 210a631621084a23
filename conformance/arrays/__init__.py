"""Tensors as NumPy arrays, in each memory layout."""
