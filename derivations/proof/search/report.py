"""A failed trial, told to the reader."""

from __future__ import annotations

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy

from ...decimals import rounded_units
from ...formula import terms
from ...formula.symbolic import term_to_sympy
from ...formula.terms import Term, infinite_sign
from ..algebra.factoring import factored
from ..budget import allowance
from ..claims import Claim
from ..evaluator import ROOT, Array, Evaluator, Point, Root, Scalar
from ..intervals import Interval, Real, signs_of
from ..obstacles import Obstacle, Stuck, Undefined
from ..verdict import Verdict
from .enclosures import Encloser
from .exact import exactly
from .trials import ENCLOSING, Trial
from .wording import cut_short, ends_of, in_decimals, is_sharp, shown, told

DIGITS = 6
WORK_PER_VALUE = 120_000
MAX_ROOT_DEGREE = 20
ROOT_DIGITS = 18
MAX_ROUNDED_EXPONENT = 30


def refutation(claim: Claim, failure: Trial, names: frozenset[str]) -> Verdict:
    point = failure.point
    in_order = sorted(names, key=lambda name: (name.lower(), name))
    where = ", ".join(f"{name} = {shown(point[name], point)}" for name in in_order)
    left, right = (_value(side, failure) for side in (claim.left, claim.right))
    if claim.rounded is not None and not isinstance(left, str):
        story = _rounding(left, claim.rounded)
    else:
        story = _comparison(claim, failure, left, right)
    if euler := next((name for name in ("e", "E") if name in names), None):
        story += f" (`{euler}` is a name like any other; Euler's number is `exp(1)`)"
    root = {sympy.Symbol(ROOT.name): _root(point)} if ROOT.name in point else {}
    values = {name: _as_sympy(point[name], root) for name in in_order}
    return Verdict("refuted", f"refuted{' at ' if where else ''}{where}: {story}", values)


def _comparison(claim: Claim, failure: Trial, left: Real | str, right: Real | str) -> str:
    """With as many digits as it takes to tell the sides apart."""
    sides = "the left side is {} and the right side is {}"
    brief, *finer = (told(left, right, digits=n * DIGITS) for n in (1, 2, 4))
    if failure.undefined or brief[0] != brief[1]:
        return sides.format(*brief)
    gap = _value(terms.subtract(claim.left, claim.right), failure)
    if "0" not in claim.tests[0].name and (isinstance(gap, str) or 0 in signs_of(gap)):
        return f"both sides are {brief[0]}"
    if telling := [texts for texts in finer if texts[0] != texts[1]]:
        return sides.format(*telling[0])
    return f"{sides.format(*brief)}, but their difference is {told(gap, digits=DIGITS)[0]}"


def _rounding(value: Real, claimed: Decimal) -> str:
    decimals = -int(claimed.as_tuple().exponent)
    ends = ends_of(value)
    if all(abs(end.adjusted()) < MAX_ROUNDED_EXPONENT + abs(decimals) for end in ends):
        exact = ends if isinstance(value, Interval) else [value]
        units = {rounded_units(Fraction(end) * Fraction(10) ** decimals, 0) for end in exact}
        if len(units) == 1:
            digits = max(ends[0].adjusted() + decimals + 4, DIGITS)
            rounded = Decimal(f"{units.pop()}e{-decimals}")
            return (
                f"the left side is {cut_short(value, digits)}, "
                f"which rounds to {rounded:g}, not {claimed:g}"
            )
    return f"the left side is {in_decimals(value, DIGITS)}, which does not round to {claimed:g}"


def _value(side: Term, failure: Trial) -> Real | str:
    """The first value whose leading digits are clear, or else the last one."""
    if infinite_sign(side):
        return "oo" if infinite_sign(side) > 0 else "-oo"
    point = failure.point
    methods = (
        lambda: (Encloser if failure.effort in ENCLOSING else Evaluator)(point)(side),
        lambda: Evaluator({}, digits=500)(exactly(side, point)[1].term),
        lambda: Encloser(point)(side),
    )
    value: Real | str = "too hard to evaluate"
    try:
        for method in methods:
            with suppress(Stuck), allowance(WORK_PER_VALUE):
                if is_sharp(value := method(), DIGITS):
                    break
    except Undefined as undefined:
        return f"undefined ({undefined.reason})"
    return value


def _root(point: Point) -> Any:
    """Exact if it is a polynomial's, and otherwise a float whose digits are all sure."""
    root = point[ROOT.name]
    assert isinstance(root, Root)
    low, high = (sympy.Rational(*end.as_integer_ratio()) for end in (root.low, root.high))
    line = {name: value for name, value in point.items() if name != ROOT.name}
    with suppress(Obstacle, sympy.PolynomialError, sympy.CoercionFailed), allowance(WORK_PER_VALUE):
        for factor in factored(exactly(root.subject, line, checks=False)[1]).factors:
            written = term_to_sympy(factor.term).subs(
                sympy.Symbol(ROOT.name), x := sympy.Symbol("x")
            )
            poly = sympy.Poly(written, x, domain="QQ")
            if poly.degree() <= MAX_ROOT_DEGREE and poly.count_roots(low, high) == 1:
                return sympy.rootof(poly, poly.count_roots(None, low))
    return sympy.Float(low, ROOT_DIGITS)


def _as_sympy(value: Scalar | Array | Interval, root: dict[Any, Any]) -> Any:
    assert not isinstance(value, Interval)
    if not isinstance(value, Array):
        return term_to_sympy(value if isinstance(value, Term) else terms.number(value)).xreplace(
            root
        )
    converted = {entry: _as_sympy(entry, root) for entry in set(value.entries)}
    rows: list[Any] = [converted[entry] for entry in value.entries]
    rows += rows[-1:] * value.repeats
    for size in reversed(value.shape):
        rows = [tuple(rows[start : start + size]) for start in range(0, len(rows), size)]
    return rows[0]
