import onnxslim
from stored import adding, constants_in


def test_slim():
    """A weight of a model that is slimmed."""
    assert constants_in(onnxslim.slim(adding(), no_constant_folding=True)) == [[1, 2]]
