"""Versions as libraries state them, which need not follow PEP 440."""

from __future__ import annotations

from functools import cache

from packaging.utils import canonicalize_version
from packaging.version import InvalidVersion, Version


@cache
def parsed(version: str) -> Version:
    """One that cannot be read counts as older than any other."""
    try:
        return Version(version)
    except InvalidVersion:
        return Version("0")


@cache
def release_of(version: str) -> Version:
    """The release that a version is, or leads up to: 1.20.0 for 1.20.0rc1."""
    return Version(parsed(version).base_version)


def canonical(version: str) -> str:
    """The same for Debian's onnxruntime, which says 1.21, and the wheel, which says 1.21.0."""
    return canonicalize_version(version)
