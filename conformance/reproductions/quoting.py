"""The source of our own functions, so that a reproduction cannot drift from what was run."""

from __future__ import annotations

import ast
from functools import cache
from pathlib import Path

from ..common.grouping import unique


@cache
def quote(path: Path, name: str) -> tuple[str, ...]:
    """The source of a top-level name, after that of each name it uses."""
    if name not in _definitions(path):
        return ()
    home, statement = _definitions(path)[name]
    used = unique(node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
    needed = [part for other in used if other != name for part in quote(home, other)]
    return *needed, ast.unparse(statement)


@cache
def _definitions(path: Path) -> dict[str, tuple[Path, ast.stmt]]:
    """The file and the statement that bind each top-level name, following our own imports."""
    found: dict[str, tuple[Path, ast.stmt]] = {}
    for statement in ast.parse(path.read_text("utf-8")).body:
        if isinstance(statement, ast.FunctionDef):
            _drop_annotations(statement)
            found[statement.name] = path, statement
        elif isinstance(statement, ast.Assign):
            found[ast.unparse(statement.targets[0])] = path, statement
        elif isinstance(statement, ast.ImportFrom) and statement.level:
            package = path.parents[statement.level - 1]
            other = package.joinpath(*(statement.module or "").split(".")).with_suffix(".py")
            if other.exists():
                found |= _definitions(other)
        elif isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                single = ast.ImportFrom(statement.module, [alias], level=0)
                found[alias.asname or alias.name] = path, single
        elif isinstance(statement, ast.Import):
            for alias in statement.names:
                found[alias.asname or alias.name] = path, ast.Import([alias])
    return found


def _drop_annotations(function: ast.FunctionDef) -> None:
    function.returns = None
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
