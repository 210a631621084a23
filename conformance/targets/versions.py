"""Choose the version of each package."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from importlib import metadata

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..common import progress
from ..errors import CannotRun
from . import cache, wheels
from .jobs import Job
from .pythons import Python

# The packages that decide what onnx does with a tensor.
CORE_PACKAGES = ("onnx", "numpy", "ml-dtypes", "protobuf")


@dataclass(frozen=True, kw_only=True)
class UndeclaredNeed:
    """What old versions of onnx need, though their metadata does not say so."""

    before_onnx: str
    package: str
    specifier: str


UNDECLARED_NEEDS = (UndeclaredNeed(before_onnx="1.17", package="numpy", specifier="<2"),)


def parse_requirement(text: str) -> Requirement:
    """Read one `--with` value that is not a checkout."""
    refusal = CannotRun(
        f"--with {text}: expected a requirement such as onnx==1.19.1, or the folder of an onnx "
        "checkout or of a project. To use a wheel of your own, put its folder in PIP_FIND_LINKS."
    )
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        raise refusal from None
    # What a URL or a file holds can change under the same cache key.
    if requirement.url or text.endswith((".whl", ".tar.gz", ".zip")):
        raise refusal
    requirement.name = canonicalize_name(requirement.name)
    return requirement


def installed(names: Sequence[str] = CORE_PACKAGES) -> dict[str, str]:
    """Return the versions of those of these packages that are installed beside the suite."""
    versions = {}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = Version(metadata.version(name)).public
    return versions


async def choose(
    python: Python, requirements: Sequence[Requirement], checkout_version: str | None = None
) -> dict[str, str]:
    """Pin onnx, the requirements and their dependencies, staying near what is installed.

    `checkout_version` is the version of an onnx that does not come from the index.
    """
    texts = {str(requirement) for requirement in requirements}
    if not checkout_version:
        texts.add("onnx>=1.14")
    wanted = sorted(texts)
    capped_by_user = {requirement.name for requirement in requirements if _is_capped(requirement)}
    # As a ceiling, an installed version is pip's first choice but not its only one.
    ceilings = [
        f"{name}<={version}" for name, version in installed().items() if name not in capped_by_user
    ]

    async def build(job: Job) -> None:
        pins = await _resolve(job, python, wanted, constraints=[], ceilings=ceilings)
        onnx_version = Version(checkout_version or pins["onnx"])
        constraints = []
        for need in UNDECLARED_NEEDS:
            if onnx_version < Version(need.before_onnx) and need.package not in capped_by_user:
                constraints.append(need.package + need.specifier)
        if constraints:
            pins = await _resolve(job, python, wanted, constraints=constraints, ceilings=ceilings)
        if checkout_version:
            pins["onnx"] = checkout_version
        chosen = [f"{name} {pins[name]}" for name in CORE_PACKAGES if name in pins]
        progress.say(f"chose {', '.join(chosen)}")
        (job.folder / "pins.json").write_text(json.dumps(pins))

    needs = tuple(astuple(need) for need in UNDECLARED_NEEDS)
    key = (python.native.cache_key, wanted, ceilings, checkout_version, needs)
    folder = await cache.entry("versions", key, build)
    pins: dict[str, str] = json.loads((folder / "pins.json").read_text())
    return pins


async def _resolve(
    job: Job, python: Python, wanted: list[str], *, constraints: list[str], ceilings: list[str]
) -> dict[str, str]:
    """Resolve under all the ceilings, or else under all but one, or else under none."""
    with suppress(wheels.Unsatisfiable):
        return await wheels.resolve(job, python, wanted, constraints + ceilings)
    # Tried next, because if this fails then no choice of ceilings can succeed.
    without_ceilings = await wheels.resolve(job, python, wanted, constraints)
    for lifted in ceilings:
        kept = [ceiling for ceiling in ceilings if ceiling != lifted]
        with suppress(wheels.Unsatisfiable):
            return await wheels.resolve(job, python, wanted, constraints + kept)
    return without_ceilings


def _is_capped(requirement: Requirement) -> bool:
    """Tell a choice of version from a mere minimum, which the installed one may well meet."""
    return any(clause.operator not in (">", ">=", "!=") for clause in requirement.specifier)
