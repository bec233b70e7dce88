"""The comparisons that a statement is made of, and the entries at which each is made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from ...semantics import terms
from ...semantics.statements import FALSE, TRUE, denial, for_each, fork
from ...semantics.terms import Rational, Term
from ..evaluator import Evaluator, Point
from ..obstacles import BAD_LIMITS

MAX_WAYS = 32

Range = tuple[Term, ...]  # a bound variable, its first value and its last


class Comparison(NamedTuple):
    """A test, or one for each entry of an array."""

    test: Term
    ranges: tuple[Range, ...] = ()

    @property
    def subject(self) -> Term:
        return self.test.parts[0]

    @property
    def is_equation(self) -> bool:
        return self.test.name == "0"

    def equated(self, value: Rational) -> Comparison:
        """The equation that gives its subject this value."""
        return self._replace(test=terms.delta(self.subject, terms.number(value)))


@lru_cache(maxsize=1024)
def ways_to(statement: Term) -> list[tuple[Comparison, ...]]:
    """Each is some comparisons that hold where it does. That arrays differ asks for none."""
    if statement in (TRUE, FALSE):
        return [()] * (statement == TRUE)
    if parts := fork(statement):
        first, then, otherwise = parts
        cases = (first, then), (denial(first), otherwise)
        return [a + b for case in cases for a, b in product(*map(ways_to, case))][:MAX_WAYS]
    spans, body = for_each(statement)
    if not spans:
        return [()] if for_each(denial(statement))[0] else [(Comparison(statement),)]
    outer = tuple((index, *span) for index, span in spans.items())
    return [
        tuple(Comparison(each.test, outer + each.ranges) for each in way) for way in ways_to(body)
    ]


def comparisons_in(statement: Term) -> Iterable[Comparison]:
    return dict.fromkeys(chain(*ways_to(statement)))


def at_each(ranges: tuple[Range, ...], point: Point) -> Iterator[Point]:
    """The point with the bound variables at each of their values in turn."""
    if not ranges:
        yield point
        return
    bound, *limits = ranges[0]
    evaluator = Evaluator(point)
    first, last = (evaluator.whole(limit, BAD_LIMITS) for limit in limits)
    for value in range(first, last + 1):
        yield from at_each(ranges[1:], {**point, bound.name: value})
