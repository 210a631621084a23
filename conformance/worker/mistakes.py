"""Tells an adapter's own mistake from a refusal. docs/adapters.md says where this stops."""

from __future__ import annotations

import dis
import re
from collections.abc import Callable
from types import TracebackType

# What Python raises for a slip in the code, whatever the input.
_SLIPS = (NameError, AttributeError, SyntaxError)
_BAD_CALL = re.compile(
    r"unexpected keyword argument|invalid keyword argument|takes no keyword arguments"
    r"|missing \d+ required|positional arguments? but|multiple values for|is not callable"
)
_SKIPS = ("Skipped", "XFailed", "SkipTest")  # of pytest and unittest, which need not be here


def mistake_in(error: BaseException, is_adapter_file: Callable[[str], bool]) -> str | None:
    """The mistake in words, or None if the error may be the library's."""
    name = type(error).__name__
    if name in _SKIPS:
        return f"{name}: {error}. Only `types` and `lacks` can leave a case out"
    if isinstance(error, ImportError):  # wherever it is raised, the input has not been looked at
        origin = _innermost(error)
        return f"{name}: {error} ({origin.tb_frame.f_code.co_filename}, line {origin.tb_lineno})"
    bad_call = isinstance(error, TypeError) and _BAD_CALL.search(str(error))
    if not (bad_call or isinstance(error, _SLIPS)):
        return None
    origin = _innermost(error)
    code = origin.tb_frame.f_code
    # With no frame below ours, the call itself failed.
    if origin is error.__traceback__ and bad_call:
        return f"{name}: {error}"
    if not is_adapter_file(code.co_filename):
        return None
    raised_on_purpose = code.co_code[origin.tb_lasti] == dis.opmap["RAISE_VARARGS"]
    if raised_on_purpose:
        return None
    return f"{name}: {error} ({code.co_filename}, line {origin.tb_lineno})"


def _innermost(error: BaseException) -> TracebackType:
    entry = error.__traceback__
    assert entry
    while entry.tb_next:
        entry = entry.tb_next
    return entry
