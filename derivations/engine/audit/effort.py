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

MAX_DEGREE, MAX_BITS, MAX_FACTORED_BITS = 64, 50_000, 2000
MAX_FACTORIAL, _FACTORIALS = 5000, ("factorial", "binomial", "gamma", "polygamma")


def _is_huge_power(base: Any, exponent: Any) -> bool:
    if not (getattr(base, "is_Rational", False) and getattr(exponent, "is_Rational", False)):
        return False
    bits = max(abs(base.p), base.q).bit_length() - 1
    return bits * max(abs(exponent.p), exponent.q) > MAX_BITS


def _has_huge_values(polynomial: Any) -> bool:
    """SymPy finds a common factor from values at a number as large as the coefficients."""
    return bool(int(polynomial.max_norm()).bit_length() * (polynomial.degree() + 1) > MAX_BITS)


def _is_huge_factorial(its: dict[str, Any]) -> bool:
    if getattr(its.get("cls"), "__name__", "") not in _FACTORIALS:
        return False
    return any(getattr(x, "is_Rational", False) and abs(x) > MAX_FACTORIAL for x in its.values())


# The functions of SymPy and mpmath in which one call can take hours or all the memory, each with
# a test of its arguments. To SymPy, exp(1000000*x) is a polynomial of that degree in exp(x).
_ENDLESS: dict[str, Callable[[dict[str, Any]], bool]] = {
    "dmp_from_dict": lambda its: any(max(powers) > MAX_DEGREE for powers in its["f"]),
    "_eval_power": lambda its: _is_huge_power(its.get("self"), its.get("expt")),
    "eval": _is_huge_factorial,
    "evalf": lambda its: its.get("prec", 0) > MAX_BITS,  # as for a huge angle
    "factorint": lambda its: int(its["n"]).bit_length() > MAX_FACTORED_BITS,
    "heugcd": lambda its: _has_huge_values(its["f"]) or _has_huge_values(its["g"]),
    "isprime": lambda its: int(its["n"]).bit_length() > MAX_FACTORED_BITS,
    "mod_pi2": lambda its: its["mag"] > MAX_BITS,
    "mpf_exp": lambda its: sum(its["x"][2:]) > MAX_BITS,
}


class _Exhausted(BaseException):
    """Not an `Exception`, which SymPy would catch in places."""


# Its `left` is the calls that this thread may still make, as a list that a tracer can change.
_meter = threading.local()


def attempt(calls: int, work: Callable[..., Result], *arguments: Any) -> Result | None:
    """The result, or None if the work fails or needs more calls. Attempts may nest."""
    outer, tracer = getattr(_meter, "left", None), sys.gettrace()
    granted = calls if outer is None else min(calls, outer[0])
    left = _meter.left = [granted]

    def count(frame: FrameType, _event: str, _argument: Any) -> None:
        left[0] -= 1
        if (left[0] < 0 or frame.f_code.co_name in _ENDLESS) and _must_stop(frame):
            raise _Exhausted

    sys.settrace(count)
    try:
        return work(*arguments)
    except _Exhausted:
        if left[0] < 0 and granted < calls:
            raise  # The outer attempt ran out, and no cache may take that for this one's failure.
        return None
    except Exception:  # SymPy has many ways to say that it cannot do something.
        return None
    finally:
        sys.settrace(tracer)
        _meter.left = outer
        if outer is not None:
            outer[0] -= granted - left[0]


def _must_stop(frame: FrameType) -> bool:
    if is_endless := _ENDLESS.get(frame.f_code.co_name):
        return is_endless(frame.f_locals)
    if frame.f_code.co_flags & inspect.CO_GENERATOR:
        return False  # One that is being closed would swallow the exception.
    return frame.f_globals.get("__name__", "").startswith(_SAFE_TO_STOP)
