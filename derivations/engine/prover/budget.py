"""Work is counted, so that a verdict does not depend on the machine. The clock is a backstop."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic

from ..semantics.terms import Rational


class OutOfBudget(Exception):
    pass


@dataclass
class _Budget:
    work: float
    deadline: float


_current: ContextVar[_Budget | None] = ContextVar("budget", default=None)


def spend(work: float) -> None:
    """One unit is about one product of two monomials."""
    if budget := _current.get():
        budget.work -= work
        if budget.work < 0 or monotonic() > budget.deadline:
            raise OutOfBudget


def bits(value: Rational) -> int:
    """The length of a number, which the work of calculating with it grows with."""
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def seconds_left() -> float:
    budget = _current.get()
    return budget.deadline - monotonic() if budget else math.inf


@contextmanager
def allowance(work: float = math.inf, seconds: float = math.inf) -> Iterator[None]:
    """Run a block on part of the current budget, and abandon it if that part runs out."""
    outer = _current.get() or _Budget(math.inf, math.inf)
    granted = min(work, outer.work)
    inner = _Budget(granted, min(monotonic() + seconds, outer.deadline))
    token = _current.set(inner)
    try:
        yield
    except OutOfBudget:
        pass
    finally:
        _current.reset(token)
        if granted < math.inf:
            outer.work -= granted - max(inner.work, 0)
