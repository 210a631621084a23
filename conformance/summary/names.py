"""What to call a run, so that it can be told from the others of a report."""

from __future__ import annotations

from ..common.versions import canonical
from ..reports.model import Run

SHORT_COMMIT = 10  # characters


def version_of(run: Run) -> str:
    """Such as "1.19.1", or "checkout 3fa2c1d09e with edits 9b1c2d3f"."""
    checkout = run.checkout
    if not checkout or run.implementation != "onnx":
        return run.version
    if checkout.commit is None:
        return f"checkout outside git with contents {checkout.edits}"
    state = f"with edits {checkout.edits}" if checkout.edits else "without edits"
    return f"checkout {checkout.commit[:SHORT_COMMIT]} {state}"


def library_of(run: Run) -> str:
    return f"{run.implementation} {version_of(run)}".strip()


def library_key(run: Run) -> tuple[str, str]:
    """Equal for runs of the same code."""
    return run.implementation, canonical(run.version)


def machine_of(run: Run, runs: list[Run]) -> str:
    """The target, with its platform if the name stands for several machines."""
    ambiguous = any(other.target == run.target and other.platform != run.platform for other in runs)
    return f"{run.target} [{run.platform}]" if ambiguous else run.target


def site_of(run: Run, runs: list[Run]) -> str:
    """The machine, with any dependency that sets this run apart from others like it there."""
    twins = [
        other
        for other in runs
        if library_key(other) == library_key(run)
        and (other.target, other.platform) == (run.target, run.platform)
    ]
    telling = [
        f"{name} {version}"
        for name, version in _dependencies(run).items()
        if any(canonical(_dependencies(twin).get(name, "")) != canonical(version) for twin in twins)
    ]
    machine = machine_of(run, runs)
    return f"{machine} with {' + '.join(telling)}" if telling else machine


def _dependencies(run: Run) -> dict[str, str]:
    """Python's patch release is left out: a control's is Debian's, and seldom the user's."""
    versions = dict(run.versions)
    if "python" in versions:
        versions["python"] = ".".join(versions["python"].split(".")[:2])
    return versions
