from onnxscript import optimizer
from stored import constants_in, foldable


def test_constant_folding():
    """The product of two weights, folded by the optimiser."""
    assert constants_in(optimizer.optimize(foldable())) == [[3, 8]]
