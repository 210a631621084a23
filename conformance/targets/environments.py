"""Turn target names and requirements into interpreters that are ready to start."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec

from ..errors import CannotRun, one_of
from .prepared import CURRENT_ENVIRONMENT, Environment
from .table import TARGETS

__all__ = ["Environment", "prepare"]

# An install brings these along. A vendored copy may have no more than pytest, NumPy and onnx.
_HELPER_PACKAGES = ("filelock", "packaging", "pip", "unearth")


def prepare(
    targets: Sequence[str],
    requirements: Sequence[str] = (),
    stack: str = "pypi",
    *,
    without: Sequence[str] = (),
    control: bool = True,
    pytest: bool = False,
) -> list[Environment]:
    """Return an environment for each target, building what the cache lacks.

    With `control`, foreign targets are preceded by a native environment at the same versions.
    With `pytest`, each environment also has pytest, pytest-xdist and Hypothesis.
    """
    targets = [one_of("target", target, ["native", *TARGETS]) for target in targets or ["native"]]
    stack = one_of("stack", stack, ["pypi", "debian"])
    if set(targets) == {"native"} and not requirements and stack == "pypi":
        return [CURRENT_ENVIRONMENT]

    _require_helper_packages()
    # Imported late, so that the plain native target neither needs them nor waits for them.
    import asyncio

    from . import stacks

    if stack == "debian":
        if without:
            raise CannotRun("--stack debian takes Debian's dependencies whole, so drop --without.")
        return asyncio.run(
            stacks.from_debian(targets, requirements, control=control, pytest=pytest)
        )
    return asyncio.run(
        stacks.from_pypi(targets, requirements, without, control=control, pytest=pytest)
    )


def _require_helper_packages() -> None:
    missing = [name for name in _HELPER_PACKAGES if find_spec(name) is None]
    if missing:
        raise CannotRun(
            "Other targets and versions need more packages. Install them: "
            f"{sys.executable} -m pip install {' '.join(missing)}"
        )
