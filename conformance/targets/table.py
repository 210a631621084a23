"""The architectures that run under QEMU, one row each."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Target:
    """One architecture, under the name that each tool gives it."""

    byteorder: Literal["little", "big"]
    machine: str  # `uname -m` in the guest, and the end of its wheels' platform tag
    debian: str  # Debian's architecture
    multiarch: str  # its libraries are in /usr/lib/MULTIARCH
    triplet: str  # the prefix of the cross compiler
    qemu: str  # as in qemu-NAME
    meson: str  # Meson's CPU family


TARGETS = {
    "s390x": Target(
        byteorder="big",
        machine="s390x",
        debian="s390x",
        multiarch="s390x-linux-gnu",
        triplet="s390x-linux-gnu",
        qemu="s390x",
        meson="s390x",
    ),
    "i386": Target(
        byteorder="little",
        machine="i686",
        debian="i386",
        multiarch="i386-linux-gnu",
        triplet="i686-linux-gnu",
        qemu="i386",
        meson="x86",
    ),
    "armhf": Target(
        byteorder="little",
        machine="armv7l",
        debian="armhf",
        multiarch="arm-linux-gnueabihf",
        triplet="arm-linux-gnueabihf",
        qemu="arm",
        meson="arm",
    ),
    "aarch64": Target(
        byteorder="little",
        machine="aarch64",
        debian="arm64",
        multiarch="aarch64-linux-gnu",
        triplet="aarch64-linux-gnu",
        qemu="aarch64",
        meson="aarch64",
    ),
    "ppc64le": Target(
        byteorder="little",
        machine="ppc64le",
        debian="ppc64el",
        multiarch="powerpc64le-linux-gnu",
        triplet="powerpc64le-linux-gnu",
        qemu="ppc64le",
        meson="ppc64",
    ),
}

# The machines that can host them, by `platform.machine()`.
HOSTS = {
    "x86_64": Target(
        byteorder="little",
        machine="x86_64",
        debian="amd64",
        multiarch="x86_64-linux-gnu",
        triplet="x86_64-linux-gnu",
        qemu="x86_64",
        meson="x86_64",
    ),
    "aarch64": TARGETS["aarch64"],
}
