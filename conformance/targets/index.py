"""Ask the package index, under pip's settings, for the two things that pip has no command for.

pip cannot say whether a wheel exists, and it builds every source package that it downloads.
"""

from __future__ import annotations

import ast
import logging
import os
import ssl
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import CannotRun
from .jobs import Job
from .pythons import Python
from .wheels import REMEDY

if TYPE_CHECKING:
    from unearth import PackageFinder

# The sections of pip's settings that `pip install` obeys. Later ones override earlier ones.
_SECTIONS = ("global", "install", ":env:")
_TRUE_VALUES = ("1", "y", "yes", "t", "true", "on")
_PIP_TIMEOUT_SECONDS = 15


def has_wheel(job: Job, python: Python, name: str, version: str) -> bool:
    """Tell whether this version of a package has a wheel that suits `python`."""
    with _open_index(job, python) as finder:
        matches = finder.find_matches(f"{name}=={version}")
        return any(match.link.is_wheel for match in matches)


async def unpack_source(job: Job, python: Python, name: str, version: str) -> Path:
    """Return a package's source tree, in the job's scratch folder. None of it has been run."""
    with _open_index(job, python) as finder:
        matches = finder.find_matches(f"{name}=={version}")
        links = [match.link for match in matches if not match.link.is_wheel]
        if not links:
            raise CannotRun(job.explain(f"found no source package of {name} {version}.", REMEDY))
        archive = finder.download(links[0], job.scratch)  # checks the index's hash
    source = job.scratch / "source"
    source.mkdir()
    # unearth can unpack too, but it leaves the process with a umask of 0.
    options = ["--no-same-owner", "--no-same-permissions", "--strip-components=1"]
    command = ["tar", "--extract", *options, f"--file={archive}", f"--directory={source}"]
    await job.run(*command, step="unpacking")
    return source


def pip_settings() -> dict[str, str]:
    """Return what pip's files and variables say, by the name of the option."""
    values: dict[str, str] = {}
    for line in _pip_config("list").splitlines():
        key, _, quoted = line.partition("=")
        if key in values:
            # Newer pips list the value of each file, and not in the order of precedence.
            values[key] = _pip_config("get", key).strip()
        else:
            values[key] = ast.literal_eval(quoted)

    settings = {}
    for section in _SECTIONS:
        for key, value in values.items():
            if value and key.startswith(f"{section}."):
                settings[key.removeprefix(f"{section}.")] = value
    return settings


def _pip_config(*arguments: str) -> str:
    variables = {**os.environ, "PIP_QUIET": "0", "PIP_VERBOSE": "0"}
    command = [sys.executable, "-m", "pip", "config", *arguments]
    return subprocess.run(command, env=variables, capture_output=True, text=True, check=True).stdout


@contextmanager
def _open_index(job: Job, python: Python) -> Iterator[PackageFinder]:
    """Give a finder whose warnings go to the job's log, and whose errors become `CannotRun`."""
    logger = logging.getLogger("unearth")
    handler = logging.FileHandler(job.log, encoding="utf-8")
    logger.addHandler(handler)
    try:
        with _finder(pip_settings(), python) as finder:
            yield finder
    except CannotRun:
        raise
    except Exception as error:  # unearth, its HTTP client and ssl have no common base class
        cause = str(error) or type(error).__name__
        raise CannotRun(job.explain(cause, REMEDY)) from error
    finally:
        logger.removeHandler(handler)
        handler.close()


@contextmanager
def _finder(settings: dict[str, str], python: Python) -> Iterator[PackageFinder]:
    # A warm run asks the index nothing, and need not pay for these imports.
    from unearth import PackageFinder, TargetPython
    from unearth.auth import MultiDomainBasicAuth
    from unearth.fetchers import PyPIClient

    timeout = settings.get("timeout") or settings.get("default-timeout") or _PIP_TIMEOUT_SECONDS
    client = PyPIClient(
        verify=_tls_context(settings),
        trusted_hosts=settings.get("trusted-host", "").split(),
        proxy=settings.get("proxy"),
        timeout=float(timeout),
        follow_redirects=True,
    )
    target_python = TargetPython(
        py_ver=python.version.release, platforms=python.foreign_platforms() or None
    )
    # If this is empty, the finder starts with the same default as pip.
    main_index = settings.get("index-url", "").split()
    extra_indexes = settings.get("extra-index-url", "").split()
    finder = PackageFinder(
        client,  # type: ignore[arg-type]  # unearth's own client does not match its annotations
        index_urls=main_index,
        target_python=target_python,
    )
    for url in extra_indexes:
        finder.add_index_url(url)
    if settings.get("no-index", "").lower() in _TRUE_VALUES:
        finder.sources.clear()
    for link in settings.get("find-links", "").split():
        location = os.path.expanduser(link)
        if "://" in location or os.path.exists(location):  # pip passes over a missing folder
            finder.add_find_links(location)
    client.auth = MultiDomainBasicAuth(prompting=False, index_urls=main_index + extra_indexes)
    with client:
        yield finder


def _tls_context(settings: dict[str, str]) -> ssl.SSLContext:
    authorities = (
        settings.get("cert")
        or os.environ.get("REQUESTS_CA_BUNDLE")
        or os.environ.get("CURL_CA_BUNDLE")
    )
    context = ssl.create_default_context()
    if authorities:
        path = Path(authorities).expanduser()
        if path.is_dir():
            context.load_verify_locations(capath=path)
        else:
            context.load_verify_locations(cafile=path)
    if "client-cert" in settings:
        context.load_cert_chain(Path(settings["client-cert"]).expanduser())
    return context
