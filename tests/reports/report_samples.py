"""Small builders for reports whose counts agree with their findings."""

from collections import Counter
from dataclasses import replace

from onnx_conformance.judge.mismatch import Excerpt
from onnx_conformance.judge.outcomes import Outcome
from onnx_conformance.reports.model import (
    Cell,
    Choice,
    Fault,
    Finding,
    Report,
    Run,
)
from onnx_conformance.reports.storage import merge

TYPES = ["FLOAT", "INT16", "DOUBLE"]
OPERATIONS = ["from_array", "to_array.raw", "to_array.typed"]
FIXED = Fault("from-array-host-order", "from_array writes host order", "onnx 1.20.0")
OPEN = Fault("padding-kept", "padding bits are kept", None)
HOSTILE = (
    "</script><img src=x onerror=alert(1)> | `a` ``` **b** [c](d) www.example.com &amp; $x$"
    " \x1b[31m\x00\r\u202e\ud800\xe9\U0001f600\n# e\n```\n<!--"
)


def finding(type="FLOAT", **changes):
    base = Finding(
        run=0,
        target="",
        implementation="",
        operation="from_array",
        type=type,
        case=f"{type}/one",
        inputs="golden",
        outcome="diverged",
        patterns=["host-order"],
        diagnosis="bytes are reversed within each 4-byte element: written in host order",
        detail="first at element [0], raw_data offset 0; 1 of 1 elements differ",
        expected=Excerpt("00 00 80 3f", "1.0"),
        actual=Excerpt("3f 80 00 00", "4.6e-41"),
        elements=1,
        rule="onnx.proto, raw_data is little-endian.",
        rerun="onnx-conformance run --target s390x -- -k 'from_array and FLOAT'",
        reproduce="import numpy, onnx\nprint(onnx.numpy_helper.from_array(numpy.float32([1])))",
        known="fault" in changes,
    )
    return replace(base, **changes)


def error(outcome, detail, **changes):
    return finding(
        outcome=outcome,
        patterns=[outcome],
        diagnosis=f"{outcome} on valid input",
        detail=detail,
        expected=None,
        actual=None,
        **changes,
    )


def report(
    target="s390x",
    findings=(),
    *,
    types=TYPES,
    operations=OPERATIONS,
    inputs=("golden", "generated"),
    unsupported=(),
    **changes,
):
    """One run, with ten passing cases in each cell beside the findings."""
    failed = Counter((f.operation, f.type, f.inputs, f.outcome) for f in findings)
    cells = []
    for key in ((o, t, i) for o in operations for t in types for i in inputs):
        counts = Counter({outcome: failed[(*key, outcome)] for outcome in Outcome})
        counts["unsupported" if {*key} & {*unsupported} else "pass"] = 10
        cells.append(Cell(*key, dict(+counts)))
    run = Run(
        target=target,
        byteorder="big" if target == "s390x" else "little",
        implementation="onnx",
        version="1.19.1",
        versions={"python": "3.11.2", "numpy": "2.4.6"},
        platform=f"Linux {'x86_64' if target == 'native' else target}",
        seed=0,
        profile="default",
        types=[name for name in types if name not in unsupported],
        counts={outcome: sum(c.counts.get(outcome, 0) for c in cells) for outcome in Outcome},
        cells=cells,
    )
    run = replace(run, **changes)
    own = [replace(f, target=target, implementation=run.implementation) for f in findings]
    return Report([run], own, [])


def hostile():
    """Markup and terminal escapes in every string that comes from outside."""
    texts = dict.fromkeys(("case", "diagnosis", "detail", "rule", "rerun", "reproduce"), HOSTILE)
    texts |= dict.fromkeys(("expected", "actual"), Excerpt(HOSTILE, HOSTILE))
    texts |= {"operation": HOSTILE, "patterns": [HOSTILE]}
    findings = [
        finding(HOSTILE, **texts),
        finding(HOSTILE, **texts, accepted=HOSTILE),
        finding(HOSTILE, **texts, fault=Fault(HOSTILE, HOSTILE, None)),
        finding(HOSTILE, **texts, fault=Fault(HOSTILE, HOSTILE, HOSTILE)),
    ]
    run = dict.fromkeys(("implementation", "platform", "byteorder", "profile"), HOSTILE)
    run |= {"types": [HOSTILE], "operations": [HOSTILE], "versions": {HOSTILE: HOSTILE}}
    merged = merge([report(HOSTILE, findings, **run, version=HOSTILE), report(HOSTILE, **run)])
    return replace(merged, problems=[HOSTILE], errors=[HOSTILE])


def large():
    """10,000 findings of two causes, in a grid of full size."""
    types = [f"FLOAT8E{n}M3FNUZ" for n in range(28)]
    operations = [f"make_tensor.raw_array_{n:02}" for n in range(35)]
    findings = [
        finding(
            types[n % 28],
            operation=operations[0 if n % 10 else 1],
            case=f"{types[n % 28]}/case-{n}",
            patterns=["host-order" if n % 10 else "column-major"],
            elements=10_000 - n,
            reproduce=f"print({n})",
        )
        for n in range(10_000)
    ]
    grid = {"types": types, "operations": operations}
    return merge([report("native", **grid), report("s390x", findings, **grid)])


def sample():
    """A little of everything. format-1.json is this report as format 1 first wrote it."""
    padding = finding(
        "INT16",
        operation="to_array.raw",
        patterns=["padding"],
        diagnosis="padding bits are set",
        expected=Excerpt("01 00", "1"),
        actual=Excerpt("01 f0", "-4095"),
        fault=OPEN,
    )
    big = [
        finding(fault=FIXED),
        finding("DOUBLE", fault=FIXED, elements=4),
        padding,
        error("refused", "TypeError: no", operation="to_array.typed", accepted="not used here"),
    ]
    question = ("from_array", "FLOAT", "an array with the other byte order")
    choices = [Choice(0, *question, ["converts"]), Choice(1, *question, ["refuses"])]
    runs = [report("native", [padding]), report("s390x", big), report("s390x", version="1.20.0")]
    return replace(merge(runs), choices=choices)
