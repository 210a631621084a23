"""Environment variables that are lists."""

from __future__ import annotations


def appended(variables: dict[str, str], name: str, separator: str, item: str) -> dict[str, str]:
    items = [variables[name], item] if variables.get(name) else [item]
    return variables | {name: separator.join(items)}
