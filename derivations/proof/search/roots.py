"""Zeros with no closed form: a continuous term has one between two values of opposite sign."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from ...formula.terms import Rational, Term
from ..algebra.factoring import factored
from ..evaluator import ROOT, Evaluator, Point, Root
from ..intervals import Arithmetic, Real, signs_of
from ..obstacles import Obstacle
from ..signs import Signs, is_strict
from .exact import exactly

DIGITS = 30
PRECISION = Fraction(1, 10**20)
MAX_HALVINGS = 120


def root_between(
    subject: Term, line: Point, low: Rational, high: Rational
) -> Rational | Root | None:
    """A value of ROOT, which the line's values refer to, at which the subject is 0."""

    def signs(value: Real) -> Signs:
        return signs_of(Evaluator({**line, ROOT.name: value}, DIGITS)(subject))

    with suppress(Obstacle):
        below, above = signs(low), signs(high)
        if not (is_strict(below) and is_strict(above) and below != above):
            return None
        for _ in range(MAX_HALVINGS):
            middle = middle_of(low, high)
            if not is_strict(found := signs(middle)) or high - low < PRECISION * max(high, -low):
                break
            low, high = (middle, high) if found == below else (low, middle)
        if signs(plain := Fraction(middle).limit_denominator(10**6)) == {0}:
            return plain
        bracket = Arithmetic(DIGITS).enclosed(Arithmetic(DIGITS).hull(low, high))
        signs(bracket)  # Stuck at a pole or a jump
        return Root(bracket.low, bracket.high, subject)
    return None


def touching_roots(
    subject: Term, line: Point, low: Rational, high: Rational
) -> Iterator[Rational | Root]:
    """Where the subject only touches 0, a repeated factor of it changes sign."""
    with suppress(Obstacle):
        for factor, exponent in factored(exactly(subject, line)[1]).factors.items():
            if exponent > 1 and (root := root_between(factor.term, {}, low, high)) is not None:
                yield Root(root.low, root.high, subject) if isinstance(root, Root) else root


def middle_of(low: Rational, high: Rational) -> Rational:
    """Halfway, or halfway in digits where the two differ much in size."""
    if high < 0:
        return -middle_of(-high, -low)
    if low > 0 and (ratio := int(high / Fraction(low))) >= 16:
        return low * 2 ** (ratio.bit_length() // 2)
    return Fraction(low + high, 2)
