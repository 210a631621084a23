"""A pytest plugin for the root of an onnx checkout, whose tests may lie within its package.

pytest would import that package from the sources, where nothing is compiled, unless the built one
is imported first.
"""

import onnx  # noqa: F401
