"""onnx-conformance: checks that ONNX tensor bytes are little-endian and right, on any host."""

from __future__ import annotations

import argparse
import importlib
import sys
import traceback
from collections.abc import Sequence
from types import ModuleType

from .. import __version__
from ..common import stopping
from ..errors import CannotRun
from .console import complain

# The module of each. Only the one that is asked for is imported, so that it starts quickly.
COMMANDS = {
    "run": "run",
    "compare": "compare",
    "inspect": "inspect",
    "exec": "execute",
    "report": "report",
    "vendor": "vendor",
    "vectors": "vectors",
    "cache": "cache",
}
EPILOG = """examples:
  onnx-conformance run --target s390x
  onnx-conformance run --target s390x --with onnx==1.19.1 --report s390x.json
  onnx-conformance compare --target s390x -- python -m pytest tests
  onnx-conformance inspect model.onnx
  onnx-conformance report *.json --format html -o report.html

exit status: 0 nothing new fails, 1 something does, 2 no verdict"""


def _module(command: str) -> ModuleType:
    return importlib.import_module(f".{COMMANDS[command]}", __package__)


def _parser(arguments: list[str]) -> argparse.ArgumentParser:
    plain = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        "onnx-conformance", description=__doc__, epilog=EPILOG, formatter_class=plain
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        module = _module(name)
        summary, _, examples = str(module.__doc__).partition("\n\n")
        module.add_arguments(
            commands.add_parser(
                name, help=summary, description=summary, epilog=examples, formatter_class=plain
            )
        )
    return parser


def _parse(arguments: list[str]) -> argparse.Namespace:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = _parser(arguments)
    options = parser.parse_args(arguments[:split])
    options.rest = arguments[split + 1 :]
    if options.rest and options.command not in ("run", "compare", "exec"):
        parser.error(f"{options.command} takes nothing after --")
    return options


def main(argv: Sequence[str] | None = None) -> int:
    with stopping.as_keyboard_interrupt():
        try:
            options = _parse(list(sys.argv[1:] if argv is None else argv))
            return int(_module(options.command).main(options))
        except (CannotRun, OSError) as error:
            complain(error)
        except KeyboardInterrupt:
            complain("interrupted")
        except MemoryError:
            complain("There is not enough memory, and so no verdict.")
        except Exception:  # Python would exit with 1, which says that something was found
            complain(f"This is a bug of ours, and there is no verdict.\n{traceback.format_exc()}")
    return 2
