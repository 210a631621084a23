"""A script that fails as a case did, and passes once the library is mended."""

from __future__ import annotations

import re

from ..adapters.built_in import BUILT_IN
from ..arrays.array import Array
from ..arrays.layouts import LAYOUTS
from ..common.files import PACKAGE_FOLDER
from ..common.grouping import unique
from ..judge.mismatch import Mismatch
from ..operations.table import OPERATIONS
from ..protocol.greeting import Greeting
from ..rules.rule import Case
from ..spec.builder import MODEL
from ..spec.schema import SCHEMA
from ..spec.tensor import Tensor
from ..spec.types import STRING
from .code import bracketed, bytes_literal, list_of
from .messages import LONGEST_LIST, serialised
from .probes import assertion
from .quoting import quote

_IMPORTS = {
    "base64": "import base64",
    "ml_dtypes": "import ml_dtypes",
    "np": "import numpy as np",
    "onnx": "import onnx",
    "pickle": "import pickle",
    "struct": "import struct",
    "zlib": "import zlib",
}


def reproduction(
    adapter: str | None, greeting: Greeting, operation: str, case: Case, mismatch: Mismatch
) -> str:
    """`adapter` is as the user named it, or None for a program that Python cannot call."""
    script = _Script(greeting)
    parameters = OPERATIONS[operation].signature.parameters
    for name, value in case.arguments.items():
        kind = str(parameters[name].annotation).split()[0]  # such as "ModelProto"
        script.steps.append(f"{name} = {script.literal(value, kind)}")
    checks = assertion(mismatch.probes) if mismatch.probes else []
    if adapter is None:
        script.steps.insert(0, f"# Give these to {operation} in {greeting.name!a}.")
        script.steps += [f"# {line}" for line in checks]
        return script.text()
    keywords = ", ".join(f"{name}={name}" for name in case.arguments)
    call = f"result = {script.function(adapter, operation)}({keywords})"
    if mismatch.patterns == ("accepted",):
        checks = ["raise AssertionError('malformed input is accepted')"]
    script.quote_helpers(checks)
    requirement = case.requirement
    steps = [call, *checks]
    if requirement.must_refuse or requirement.may_refuse:
        steps = ["try:", f"    {call}", "except Exception:", "    pass  # a refusal is right"]
        if checks:
            steps += ["else:", *(f"    {line}" for line in checks)]
    if mismatch.patterns == ("changed-input",) and not mismatch.probes:
        state = f"pickle.dumps([{', '.join(case.arguments)}])"
        steps = [f"before = {state}", *steps, f"assert {state} == before, 'the input changed'"]
    script.steps += steps
    return script.text()


class _Script:
    def __init__(self, greeting: Greeting) -> None:
        self._greeting = greeting
        self._quoted: list[str] = []  # imports and definitions
        self.steps: list[str] = []

    def text(self) -> str:
        used = set(re.findall(r"\b(\w+)\.", "\n".join(self.steps)))
        quoted = unique([*self._quoted, *(line for name, line in _IMPORTS.items() if name in used)])
        imports = sorted(line for line in quoted if line.startswith("import "))
        imports += sorted(line for line in quoted if line.startswith("from "))
        definitions = [line for line in quoted if line not in imports]
        return "\n\n".join(filter(None, ["\n".join(imports), *definitions, "\n".join(self.steps)]))

    def function(self, adapter: str, operation: str) -> str:
        """An expression for the adapter's function. A built-in one is quoted."""
        if adapter in BUILT_IN:
            module, name = self._greeting.functions[operation]
            file = module.rpartition(".adapters.")[2].replace(".", "/") + ".py"
            self._quoted += quote(PACKAGE_FOLDER / "adapters" / file, name)
            return name
        module, attribute = adapter.split(":")
        self._quoted += [
            f"from {module} import {attribute}",
            f"adapter = {attribute}() if isinstance({attribute}, type) else {attribute}",
        ]
        function = f"adapter.operations[{operation!r}]"
        if operation not in self._greeting.by_path:
            return function
        self._quoted += quote(PACKAGE_FOLDER / "adapters/files.py", "through_paths")
        self._quoted.append("from functools import partial")
        return f"partial(through_paths, {function})"

    def quote_helpers(self, lines: list[str]) -> None:
        for name in re.findall(r"(?<![.\w])(\w+)\(", "\n".join(lines)):
            self._quoted += quote(PACKAGE_FOLDER / "reproductions/helpers.py", name)

    def literal(self, value: object, kind: str = "") -> str:
        """`kind` is the name of the parameter's type, which says what bytes are."""
        if isinstance(value, Array):
            return self._array(value)
        if isinstance(value, dict):
            items = (
                f"{key!r}: {self.literal(item, 'ModelProto' if key == MODEL else '')}"
                for key, item in value.items()
            )
            return bracketed("{", items, "}")
        if isinstance(value, list | tuple):
            return list_of(map(self.literal, value))
        if isinstance(value, bytes):
            return serialised(kind, value) if kind in SCHEMA else bytes_literal(value)
        return ascii(value)

    def _array(self, array: Array) -> str:
        code = self._flat(array.tensor)
        if len(array.tensor.shape) != 1:
            code += f".reshape({array.tensor.shape})"
        if array.layout == "c":
            return code
        lay_out = LAYOUTS[array.layout].__name__
        self._quoted += quote(PACKAGE_FOLDER / "arrays/layouts.py", lay_out)
        return f"{lay_out}({code})"

    def _flat(self, tensor: Tensor) -> str:
        type = tensor.type
        if type is STRING:
            return f"np.array({[text.decode() for text in tensor.strings]!a}, object)"
        unsigned = f"u{type.width}"
        if tensor.size <= LONGEST_LIST:
            words = f"np.array({list_of(map(hex, tensor.words.tolist()))}, {unsigned!r})"
        else:
            bits = bytes_literal(tensor.words.tobytes())
            words = f"np.frombuffer({bits}, '>{unsigned}').astype({unsigned!r})"
        tagged = self._greeting.dtypes.get(type.name)
        if not tagged:
            dtype = repr(type.dtype) if type.in_numpy else f"ml_dtypes.{type.dtype}"
            return f"{words}.view({dtype})"
        if type.packed and type.kind == "int":  # extend the sign
            words = f"(({words} << {8 - type.bits}).view('i1') >> {8 - type.bits})"
        return f"{words}.view(np.{tagged.replace('numpy.', 'np.')})"
