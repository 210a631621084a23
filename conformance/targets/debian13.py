"""Roots from Debian 13, the first release that packages ONNX Runtime."""

import shutil
from collections.abc import Sequence

from . import cache, debian
from .debian import Root
from .jobs import Job
from .table import TARGETS, Target

RELEASE = "trixie"

# A mirror may list Debian 13's base libraries for s390x and yet lack their files. So that every
# mirror gives the same root, these are never asked for. They come from Debian 12, by file name:
_FROM_DEBIAN_12 = {"zlib1g": "libz.so.1", "libexpat1": "libexpat.so.1", "liblzma5": "liblzma.so.5"}
# The C library must be Debian 13's. Its cross compiler has a copy, which is not an s390x package.
_CROSS_LIBC = "libc6-s390x-cross"
# Nothing runs dpkg. Debian 12's OpenSSL is too old for this Python, which does without `ssl`.
_LEFT_OUT = ("dpkg", "libssl3t64")


def is_needed(packages: Sequence[str]) -> bool:
    """Tell whether these Debian packages call for Debian 13 instead of the chosen release."""
    return "python3-onnxruntime" in packages and debian.chosen_release() == "bookworm"


async def extract(target: Target, packages: Sequence[str]) -> Root:
    """Return a root with these packages of Debian 13, which must include Python."""

    async def build(job: Job) -> None:
        if target == TARGETS["s390x"]:
            await _extract_for_s390x(job, packages)
        else:
            await debian.run_mmdebstrap(job, RELEASE, target, packages)
        host = debian.host()
        native = Root(job.folder, host) if target == host else await extract(host, packages)
        await debian.compile_root_bytecode(job, native)

    title = f"Debian {RELEASE} stack for {target.debian}"
    key = (tuple(packages), debian.chosen_mirror(), _FROM_DEBIAN_12, _CROSS_LIBC, _LEFT_OUT)
    return Root(await cache.entry(title, key, build), target)


async def _extract_for_s390x(job: Job, packages: Sequence[str]) -> None:
    target = TARGETS["s390x"]
    omitted = ["libc6", *_FROM_DEBIAN_12, *_LEFT_OUT]
    await debian.run_mmdebstrap(job, RELEASE, target, [*packages, _CROSS_LIBC], omitted=omitted)

    libraries = Root(job.folder, target).libraries
    for file in list(job.folder.glob(f"usr/{target.triplet}/lib/*")):
        shutil.move(file, libraries)
    debian_12 = await debian.extract("libraries", target, list(_FROM_DEBIAN_12))
    for name in _FROM_DEBIAN_12.values():
        shutil.copy(debian_12.find_library(name), libraries / name)
