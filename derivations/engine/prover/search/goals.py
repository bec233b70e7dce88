"""Where a claim is likeliest to fail: on the zeros of some of its parts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ...semantics import terms
from ...semantics.terms import Head, Term, substitute
from ..claims import Claim
from ..evaluator import Evaluator, Point
from ..obstacles import Obstacle
from .comparisons import Comparison, comparisons_in
from .solutions import Solver

MAX_GOALS = 3


def delicate(test: Term) -> Iterator[Term]:
    """The subterms whose zeros matter, each bound index put at its first value."""
    repeated = (part for part in test.walk() if part.head in (Head.SUM, Head.PRODUCT, Head.ARRAY))
    firsts = {part.parts[1].name: part.parts[2] for part in repeated}
    for part in test.walk():
        subject = None
        if part.head in (Head.LOG, Head.ABS, Head.TEST, Head.POWER) or _has_steps(part):
            subject = part.parts[0]
        elif part.head in (Head.MAX, Head.MIN):
            subject = terms.subtract(*part.parts)
        elif part.head == Head.INVERSE:
            subject = Term(Head.DET, part.parts[:1])
        if subject and subject.free and (subject := substitute(subject, firsts)).free <= test.free:
            yield subject


def steps(claim: Claim, point: Point) -> Iterator[Term]:
    """Jumps and poles lie at whole arguments: the gaps to the nearest of those."""
    for part in (part for test in claim.tests for part in test.walk()):
        if _has_steps(part) and part.free <= point.keys():
            with suppress(Obstacle):
                evaluator = Evaluator(point)
                below = evaluator.numbers.floor(evaluator(part.parts[0]))
                yield from (terms.add(part.parts[0], terms.number(-below - n)) for n in (0, 1))


def _has_steps(term: Term) -> bool:
    function = term.function if term.head == Head.CALL else None
    return bool(function and (function.breaks or function.domain))


def aimed(claim: Claim, solver: Solver, point: Point) -> Iterator[Point]:
    """The point moved onto some of the claim's goals, one after another."""
    return solver.aimed(point, solver.shuffled(_goals(claim))[:MAX_GOALS])


@lru_cache(maxsize=64)
def _goals(claim: Claim) -> list[Comparison]:
    """Equations that make a comparison tie, a divisor 0, a matrix singular or two entries equal."""
    test = claim.tests[0]
    is_equation = test.name == "0" and not claim.connective
    goals = [] if is_equation else [each.equated() for each in comparisons_in(test)]
    for part in test.walk():
        subject = None
        if part.head == Head.POWER and part.parts[1] == terms.MINUS_ONE:
            subject = part.parts[0]
        elif part.head == Head.INVERSE:
            subject = Term(Head.DET, part.parts[:1])
        elif part.head == Head.PLACE and part.free <= test.free:
            body, *span = part.parts[0].parts
            first = substitute(body, {span[0].name: span[1]})
            goals.append(Comparison(terms.delta(body, first), (tuple(span),)))
        if subject and subject.free <= test.free:
            goals.append(Comparison(terms.test(subject, "0")))
    return [goal for goal in dict.fromkeys(goals) if goal.test.free]
