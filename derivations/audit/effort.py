"""A bound on work that counts function calls, since SymPy has no way to be interrupted."""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar

Result = TypeVar("Result")

# Elsewhere, the call that is stopped might be the one that restores a global setting.
_SAFE_TO_STOP = ("sympy.core.cache", "sympy.polys", __package__)


class _Exhausted(BaseException):
    """Not an `Exception`, which SymPy would catch in places."""


class _Meter(threading.local):
    """Holds the calls that this thread may still make, as a list that a tracer can change."""

    left: list[int] | None = None


_meter = _Meter()


def attempt(calls: int, work: Callable[..., Result], *arguments: Any) -> Result | None:
    """The result, or None if the work fails or needs more calls. Attempts may nest."""
    outer, tracer = _meter.left, sys.gettrace()
    granted = calls if outer is None else min(calls, outer[0])
    left = _meter.left = [granted]

    def count(frame: FrameType, _event: str, _argument: Any) -> None:
        left[0] -= 1
        if left[0] < 0 and _can_stop(frame):
            raise _Exhausted

    sys.settrace(count)
    try:
        return work(*arguments)
    except (Exception, _Exhausted):
        return None
    finally:
        sys.settrace(tracer)
        _meter.left = outer
        if outer is not None:
            outer[0] -= granted - left[0]


def _can_stop(frame: FrameType) -> bool:
    """A generator that is being closed would swallow the exception."""
    module = frame.f_globals.get("__name__", "")
    return module.startswith(_SAFE_TO_STOP) and not frame.f_code.co_flags & inspect.CO_GENERATOR
