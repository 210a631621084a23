"""Write docs/rules.md from the suite's tests, and docs/operations.md from the signatures."""

from __future__ import annotations

import inspect
import textwrap
from pathlib import Path

from onnx_conformance.common.grouping import unique
from onnx_conformance.judge.patterns import CLAUSES
from onnx_conformance.operations.operation import Operation
from onnx_conformance.operations.table import AREAS, OPERATIONS
from onnx_conformance.rules.rule import Rule
from onnx_conformance.rules.samples import IN_EVERY_LAYOUT, Sampling
from onnx_conformance.runner.suite import rules, rules_by_module
from onnx_conformance.spec.types import TYPES

ROOT = Path(__file__).parents[1]
RULES = """\
# Rules and their sources

A rule is one test in `conformance/suite/`: a clause, its source, and the calls that check it.
`python scripts/reference.py` writes this page from those tests.

A false alarm costs more than a missed fault. So a rule that its source does not state in so many
words is marked as *our inference*. Where the source allows several outcomes, the rule has an *open
question*: each listed outcome passes, any other fails, and the report says which one each run took.

Whichever rule meets it, a finding with one of these [patterns](findings.md#patterns) cites a clause
of its own:

{clauses}

## Samples

A rule makes its own input, or is given samples: [golden vectors](vectors.md), and a share of the
tensors that Hypothesis generates for each type. Costly calls get fewer. A rule for arrays gets
{layouts} in every [memory layout](strategies.md#layouts).

{samples}
"""
OPERATIONS_PAGE = """\
# Operations

An operation is one thing that an implementation can be asked to do. An [adapter](adapters.md) has a
function for each that it offers, which is called by keyword. `python scripts/reference.py` writes
this page from the signatures in `conformance/operations/`.

| In a signature | Is |
|---|---|
| `Array` | A NumPy array, in any memory layout. Types that NumPy lacks have ml_dtypes' dtypes, and strings are objects. |
| `TensorProto`, `ModelProto` and so on | That message, serialised as `bytes`. |
| `Files` | A dict of the `bytes` of files by their path from the model's folder, with `/` in it. The model is `model.onnx`. |
| `Value` | An array; a list for a sequence; a dict of `keys` and `values` for a map; or `None` for an empty optional. |
| `data_type` | A `TensorProto.DataType` number. |

An argument with a default is not given in every call.
"""  # noqa: E501


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[cell.replace("|", "\\|") for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def paragraphs(documented: object) -> list[str]:
    return [" ".join(part.split()) for part in (inspect.getdoc(documented) or "").split("\n\n")]


def code(names: list[str] | tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def sampling_row(sampling: Sampling) -> list[str]:
    vectors = code(sampling.vectors) if sampling.vectors else "All"
    if sampling.max_elements < Sampling(description="").max_elements:
        vectors += f", if of up to {sampling.max_elements:,} elements"
    return [sampling.description, vectors, f"{sampling.percent}%"]


def types_of(rule: Rule) -> str:
    chosen = [name for name, type in TYPES.items() if rule.applies(type)]
    others = [name for name in TYPES if name not in chosen]
    if not others:
        return "all"
    return ", ".join(chosen) if len(chosen) <= len(others) else f"all but {', '.join(others)}"


def rule_row(rule: Rule) -> list[str]:
    source = f"*Our inference* from {rule.source}" if rule.inferred else rule.source
    samples = rule.sampling.description if rule.takes_samples else "its own"
    return [
        f"`{rule.name}`<br>{source}: {' '.join(paragraphs(rule.function))}",
        code([operation.id for operation in rule.operations]),
        types_of(rule),
        f"{samples} (deep profile)" if rule.deep_only else samples,
    ]


def rules_page() -> str:
    samplings = unique(rule.sampling for rule in rules() if rule.takes_samples)
    clauses = [[f"`{pattern}`", clause] for pattern, clause in CLAUSES.items()]
    page = RULES.format(
        clauses=table(["Pattern", "Clause"], clauses),
        layouts=code(IN_EVERY_LAYOUT),
        samples=table(["Samples", "Vectors", "Generated"], list(map(sampling_row, samplings))),
    )
    for module, members in rules_by_module().items():
        about = textwrap.fill(" ".join(paragraphs(inspect.getmodule(members[0].function))), 100)
        rows = table(["Rule", "Operations", "Types", "Samples"], list(map(rule_row, members)))
        page += f"\n## {module}.py\n\n{about}\n\n{rows}\n"
    return page


def argument(parameter: inspect.Parameter) -> str:
    # A piece is how a rule gives a model. An adapter gets the whole of it.
    declared = f"{parameter.name}: {parameter.annotation.replace(' | Piece', '')}"
    if parameter.default is parameter.empty:
        return declared
    return f"{declared} = {parameter.default!r}"


def operation_row(operation: Operation) -> list[str]:
    signature = operation.signature
    arguments = list(map(argument, signature.parameters.values()))
    result = signature.return_annotation.removeprefix("Call[").removesuffix("]")
    task = " ".join(paragraphs(operation.declaration))
    return [f"`{operation.id}`", code(arguments), f"`{result}`", task]


def operations_page() -> str:
    page = OPERATIONS_PAGE
    for area in AREAS:
        members = [op for op in OPERATIONS.values() if op.declaration.__module__ == area.__name__]
        rows = table(
            ["Operation", "Arguments", "Result", "Task"], list(map(operation_row, members))
        )
        page += f"\n## {paragraphs(area)[0].rstrip('.')}\n\n{rows}\n"
    return page


def pages() -> dict[str, str]:
    return {"docs/rules.md": rules_page(), "docs/operations.md": operations_page()}


if __name__ == "__main__":
    for name, text in pages().items():
        (ROOT / name).write_text(text, "utf-8")
