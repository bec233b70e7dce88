"""The comparisons that a statement is made of, and the entries at which each is made."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...semantics import terms
from ...semantics.terms import Head, Term
from ..evaluator import Evaluator, Point
from ..obstacles import BAD_LIMITS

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

    def equated(self, value: int = 0) -> Comparison:
        """The equation that gives its subject this value."""
        return self._replace(test=terms.delta(self.subject, terms.number(value)))


@lru_cache(maxsize=1024)
def comparisons_in(test: Term) -> tuple[Comparison, ...]:
    """Whatever `and`, `or` and `not` make of them. A plain test is its own only comparison."""
    return tuple(dict.fromkeys(_comparisons(test, ())))


def _comparisons(term: Term, ranges: tuple[Range, ...]) -> Iterator[Comparison]:
    if term.head == Head.TEST and not _is_compound(term):
        yield Comparison(term, ranges)
    elif term.head in terms.BINDERS:
        yield from _comparisons(term.parts[0], (*ranges, term.parts[1:]))
    else:
        for part in term.parts:
            yield from _comparisons(part, ranges)


def _is_compound(test: Term) -> bool:
    """Whether its subject depends on the names only through other tests."""
    return Head.TEST in test.parts[0].heads and _is_made_of_tests(test.parts[0])


def _is_made_of_tests(term: Term) -> bool:
    if term.head == Head.PRODUCT:
        return term.parts[0].head == Head.TEST
    if term.head in (Head.ADD, Head.MUL, Head.CHOICE):
        return all(map(_is_made_of_tests, term.parts))
    return term.head in (Head.TEST, Head.NUMBER)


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
