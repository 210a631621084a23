"""Golden vectors: committed tensors with their little-endian bytes. See docs/vectors.md."""

from .files import FOLDER, load, names
from .vector import Vector

__all__ = ["FOLDER", "Vector", "load", "names"]
