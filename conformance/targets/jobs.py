"""Run the commands of one build: logged, and never outliving this process."""

import asyncio
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..common import progress
from ..errors import CannotRun

# Standard input is a pipe that only we hold. When it closes, be it on Ctrl-C or SIGKILL,
# the subshell, which is no child of the command, sends the signal $0 to its whole process group.
_TETHER = 'exec 3<&0; ( (read _ <&3; kill -s "$0" 0) & ); exec "$@" </dev/null 3<&-'

_ERROR_MARKS = ("E: ", "ERROR: ", "error: ", "Error: ", "CMake Error")
_PIPS_PREFACE = "subprocess-exited-with-error"  # the error of the build follows it
# The way to a source tree in the cache, which would push a compiler's message off the screen.
_SOURCE_FOLDER = re.compile(r"\S*-oc[0-9a-f]{16}(\.part\w+)?/source/")
_LONGEST_CAUSE = 240
_NINJA_COUNT = re.compile(r"^\[(\d+)/(\d+)\] ", re.MULTILINE)
_TAIL = 2**14  # bytes of a log


class CommandFailed(CannotRun):
    """A build command exited with an error. `output` is all that it printed."""

    def __init__(self, message: str, output: str) -> None:
        super().__init__(message)
        self.output = output


@dataclass(frozen=True, kw_only=True)
class Job:
    """The making of one cache entry."""

    title: str
    folder: Path  # becomes the entry
    scratch: Path  # is thrown away
    log: Path

    async def run(
        self,
        *command: str | Path,
        step: str = "working",
        env: Mapping[str, str] | None = None,
        remedy: str = "",
    ) -> None:
        """Run a command to its end, or raise `CommandFailed` with its cause and `remedy`."""
        arguments = [str(argument) for argument in command]
        variables = dict(os.environ if env is None else env)
        variables["TMPDIR"] = str(self.scratch)
        with self.log.open("ab", buffering=0) as log:
            log.write(f"$ {shlex.join(arguments)}\n".encode())
            output_start = log.tell()
            with progress.showing(
                self.title, lambda: self._state(step, output_start), f"the log is {self.log}"
            ):
                status = await run_tethered(arguments, variables, log)
        if status != 0:
            output = self.log.read_bytes()[output_start:].decode(errors="replace")
            cause = first_error(output) or f"{Path(arguments[0]).name} exited with {status}"
            raise CommandFailed(self.explain(cause, remedy), output)

    def _state(self, step: str, output_start: int) -> str:
        """The step, and how far it is if the command is Ninja."""
        with self.log.open("rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - _TAIL, output_start))
            counts = _NINJA_COUNT.findall(log.read().decode(errors="replace"))
        return f"{step}, {counts[-1][0]} of {counts[-1][1]}" if counts else step

    def explain(self, cause: str, remedy: str = "") -> str:
        """Word a failure of this job."""
        lines = [f"Could not prepare {self.title}: {cause}"]
        if remedy:
            lines.append(remedy)
        lines.append(f"Log: {self.log}")
        return "\n".join(lines)


def first_error(output: str) -> str:
    """Return the first error, since later ones follow from it, or else the last line."""
    line = ""
    for line in output.strip().splitlines():
        if any(mark in line for mark in _ERROR_MARKS) and _PIPS_PREFACE not in line:
            break
    return _SOURCE_FOLDER.sub("", line.strip())[:_LONGEST_CAUSE]


async def run_tethered(
    command: list[str],
    env: Mapping[str, str],
    log: IO[bytes],
    cwd: Path | None = None,
    ending_by: str = "TERM",  # which Ninja passes on to the compilers in groups of their own
) -> int:
    posix = os.name == "posix"
    if posix:
        command = ["/bin/sh", "-c", _TETHER, ending_by, *command]
    read_end, write_end = os.pipe()
    with open(read_end, "rb") as their_end, open(write_end, "wb") as our_end:
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=their_end,
            stdout=log,
            stderr=log,
            env=env,
            cwd=cwd,
            start_new_session=posix,
        )
        try:
            return await process.wait()
        except asyncio.CancelledError:
            our_end.close()
            if not posix:
                process.terminate()
            await process.wait()
            raise
