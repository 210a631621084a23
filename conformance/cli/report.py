"""Merge reports and render them. The exit status is their joint verdict.

examples:
  onnx-conformance report native.json s390x.json
  onnx-conformance report s390x.json --format pytest -o test_regressions.py
  onnx-conformance report reports/*.json --expect 5 --format html -o report.html"""

from __future__ import annotations

import argparse
import os
import shlex
from dataclasses import replace

from ..common import files
from ..errors import CannotRun
from ..renderings import regression_tests
from ..reports import storage
from ..summary import text
from .console import show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")
    formats = ["text", "markdown", "html", "pytest", "json"]
    parser.add_argument("--format", choices=formats, default="text")
    parser.add_argument(
        "--cause", action="append", metavar="NAME", help="only this cause, as text or as a test"
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write here instead of to stdout")
    parser.add_argument(
        "--expect", type=int, metavar="N", help="fail if fewer reports than this are given"
    )


def main(options: argparse.Namespace) -> int:
    from ..renderings.formats import FORMATS  # a guest of `exec` has no Jinja

    if options.cause and options.format not in ("text", "pytest"):
        raise CannotRun("--cause goes with the formats text and pytest.")
    format = FORMATS[options.format]
    if options.output:
        files.require_replaceable(options.output, format.kind, format.wrote)
    paths = list({os.path.realpath(path): path for path in options.files}.values())
    report = storage.merge(storage.load(path) for path in paths)
    if len(paths) < (options.expect or 0):
        missing = f"Only {len(paths)} of {options.expect} reports are here: {', '.join(paths)}."
        report = replace(report, errors=[*report.errors, missing])
    if options.format == "text":
        rendered = text.render(report, options.cause or (), lambda: shlex.join(paths))
    elif options.format == "pytest":
        rendered = regression_tests.render(report, options.cause or ())
    else:
        rendered = format.render(report).rstrip("\n")
    if options.output:
        files.write(options.output, f"{rendered}\n".encode())
    else:
        show(rendered)
    return report.exit_code
