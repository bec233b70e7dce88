"""The `handouts` command, and how it ends: each way has its own message and exit status."""

from __future__ import annotations

import gc
import io
import sys
import traceback
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor

from .phrases import tell
from .pipeline import interrupts

SUCCESS, NOT_PROVED, BAD_INPUT, OUR_FAULT = 0, 1, 2, 70
_SIGNALLED, _SIGPIPE = 128, 13  # a shell adds the first to the signal's number


def main(words: Sequence[str] | None = None) -> int:
    gc.set_threshold(20_000)  # proofs make many small objects, and few cycles: this saves a seventh
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # σ must not stop a Windows console
    with interrupts.handled() as interrupt:
        try:
            status = _run(sys.argv[1:] if words is None else words)
            sys.stdout.flush()
        except KeyboardInterrupt:
            tell("Interrupted. Nothing was written.")
            return _SIGNALLED + interrupt.number
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            sys.stdout = io.StringIO()
            return _SIGNALLED + _SIGPIPE
        except BaseException as error:  # a panic in a Rust library is no `Exception`
            tell(traceback.format_exc() + _apology(error))
            return OUR_FAULT
        if interrupt.has_come and status == SUCCESS:
            tell("Interrupted, but too late to stop the build. Every file is in place.")
            return _SIGNALLED + interrupt.number
        return status


def _run(words: Sequence[str]) -> int:
    """The status of an outcome that is foreseen."""
    # Imported here, where a broken installation is caught like any other fault.
    from . import commands
    from .errors import InputError, as_input_errors

    try:
        command, flags = commands.parse(words)
    except SystemExit as stop:  # the help or the mistake has been printed
        return BAD_INPUT if stop.code else SUCCESS
    try:
        with as_input_errors():
            return SUCCESS if command(**flags) else NOT_PROVED
    except InputError as error:
        tell(str(error))
        return BAD_INPUT


def _apology(error: BaseException) -> str:
    cause = (
        "a worker process died, perhaps for lack of memory"
        if isinstance(error, BrokenExecutor)
        else type(error).__name__
    )
    return (
        f"\nInternal error: {cause}. This is a fault of the program, and no verdict on your work.\n"
        "Please report it, with the traceback above and the files that you used."
    )
