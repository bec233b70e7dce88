"""The terms of sequences, worked out a step at a time in any of the arithmetics."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sympy import Function

from ..semantics.recurrences import MAX_STEPS
from .primitives import Array, Expr

Earlier = Function("earlier")


class Rules(NamedTuple):
    """Of sequences that use each other."""

    parameters: list[Expr]  # the steps from the first term, the terms so far, then the names used
    bodies: list[Expr]


def earlier(terms: Callable[[Any, Any], Any], member: Any, steps: Any) -> Any:
    return terms(member, steps)


def stepper(bodies: Sequence[Callable[..., Any]], arithmetic: Mapping[str, Any]) -> Any:
    """The operation that gives the term of a member so many steps from its first."""
    number, choice, delta = (arithmetic[name] for name in ("number", "choice", "delta"))

    def operation(member: Any, steps: Any, *arguments: Any) -> Any:
        @cache
        def term(member: int, step: int) -> Any:
            return bodies[member](number(step), terms, *arguments)

        def terms(member: Any, steps: Any) -> Any:
            [which], result = _counts(member), arithmetic["undefined"]()
            for step in _counts(steps):
                result = choice(delta(steps, number(step)), term(which, step), result)
            return result

        last = max(_counts(steps), default=0)
        if last > MAX_STEPS:
            raise ValueError(f"A sequence is followed for at most {MAX_STEPS:,} steps.")
        for step in range(last):  # in order, so that no call goes deep
            term(*_counts(member), step)
        return terms(member, steps)

    return operation


def _counts(numbers: Any) -> list[int]:
    """The distinct whole values that are not negative, of an array or an estimate."""
    values: Array = np.unique(getattr(numbers, "value", numbers).astype(float))
    return [int(value) for value in values if value >= 0 and value % 1 == 0]
