"""Where a claim is likeliest to fail: on the zeros of some of its parts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from ...semantics import terms
from ...semantics.statements import all_of, denial, is_relation
from ...semantics.terms import Head, Term, substitute
from ..claims import Claim
from ..evaluator import Evaluator, Point
from ..obstacles import Obstacle
from .samples import NoValue
from .solutions import Solver


def delicate(test: Term) -> Iterator[Term]:
    """The subterms whose zeros matter, each bound index put at its first value."""
    repeated = (part for part in test.walk() if part.head in (Head.SUM, Head.PRODUCT, Head.ARRAY))
    firsts = {part.parts[1].name: part.parts[2] for part in repeated}
    for part in test.walk():
        subject = None
        if part.head in (Head.LOG, Head.ABS, Head.POWER) or _has_steps(part):
            subject = part.parts[0]
        elif part.head == Head.TEST:
            subject = part.parts[0] if is_relation(part) else None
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
    """The point moved to where the claim is false, and to where a part of it has no value."""
    test = claim.tests[0]
    goals = [denial(test)] if claim.connective or test.name != "0" else []
    if hazards := _hazards(test):
        hazard = solver.random.choice(hazards)
        goals.append(all_of([claim.left, hazard]) if claim.connective == "=>" else hazard)
    for goal in goals:
        with suppress(NoValue):
            yield solver.meeting(point, goal)


@lru_cache(maxsize=64)
def _hazards(test: Term) -> list[Term]:
    """That a divisor is 0, a matrix singular, or the entries of a vector all the same."""
    found = []
    for part in test.walk():
        if part.head == Head.POWER and part.parts[1] == terms.MINUS_ONE:
            found.append(terms.test(part.parts[0], "0"))
        elif part.head == Head.INVERSE:
            found.append(terms.test(Term(Head.DET, part.parts[:1]), "0"))
        elif part.head == Head.PLACE:
            body, index, first, last = part.parts[0].parts
            ties = terms.delta(body, substitute(body, {index.name: first}))
            found.append(terms.test(Term(Head.PRODUCT, (ties, index, first, last)), "+"))
    return [each for each in dict.fromkeys(found) if each.free and each.free <= test.free]
