"""Ways to trade the sign of one polynomial for the signs of simpler ones."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import TYPE_CHECKING

from ...formula.terms import Head
from ..algebra import powers
from ..algebra.indicators import split_on
from ..algebra.poly import ZERO, Poly, common_measure, power_of, total
from ..analysis.primitives import steady
from ..budget import spend
from ..obstacles import Impossible
from ..signs import (
    ANY,
    NONNEGATIVE,
    NONPOSITIVE,
    Signs,
    is_one_sided,
    is_strict,
    scaled,
    sign_of,
    times,
)
from .gathering import gathered
from .tangents import tangent_line

if TYPE_CHECKING:
    from ..case import Case

Lemma = Callable[["Case", Poly], Signs]

MAX_EXPONENT = 8
MAX_DEGREE = 30


def term_by_term(case: Case, poly: Poly) -> Signs:
    """A sum has the sign that all its terms have."""
    for _, body in gathered(case, poly):
        if is_one_sided(signs := case.signs(body)):
            return signs
    return ANY


def exponentiated(case: Case, poly: Poly) -> Signs:
    """u has the sign of exp(u) - 1, which helps if u is a multiple of a sum of logs."""
    lines = [poly.linear_in(base) for base in poly.atoms if base.head == Head.LOG and base.free]
    weights = [line[0].primitive for line in lines if line]
    if len(weights) < len(lines) or len({common for _, common in weights}) != 1:
        return ANY
    scales = [Fraction(scale) for scale, _ in weights]
    unit = weights[0][1] * common_measure(scales)
    if max(map(abs, scales)) > MAX_EXPONENT * common_measure(scales):
        return ANY
    if not is_strict(side := case.signs(unit)):
        return ANY
    return times(side, case.signs(powers.exp(case, poly * powers.inverse(unit)) - 1))


def by_cases(case: Case, poly: Poly) -> Signs:
    """An indicator is 0 or 1, and says something about its subject either way."""
    test = next((base for base in poly.atoms if base.head == Head.TEST), None)
    if test is None:
        return ANY
    signs, split = Signs(), split_on(test)
    for part in split.parts:
        with suppress(Impossible):
            branch = case.assuming(split.subject, part)
            branch.knowledge.depth = case.knowledge.depth
            signs |= branch.signs(branch.known(poly.term))
        if signs == ANY:
            break
    return signs


def logarithms_compared(case: Case, poly: Poly) -> Signs:
    """For positive a and b, a - b has the sign of log a - log b."""
    if len(poly) != 2:
        return ANY
    exponents = [e for term in poly.coefficients for base, e in term if base.head != Head.EXP]
    if all(e == 1 for e in exponents) and all(base.head != Head.EXP for base in poly.atoms):
        return ANY
    a, b = poly.monomials()
    side = case.signs(a)
    if not is_strict(side) or case.signs(-b) != side:
        return ANY
    a, b = a * min(side), -b * min(side)
    return times(side, case.signs(powers.log(case, a) - powers.log(case, b)))


def squared(case: Case, poly: Poly) -> Signs:
    """If a and b have opposite signs, a + b*sqrt(u) has the sign of a times that of a² - b²u."""
    for base in poly.atoms:
        groups = poly.by_powers_of(base)
        halves = [e for e in groups if e.denominator == 2]
        if base.head != Head.EXP and halves:
            rooted = total(power_of(base, e) * groups[e] for e in halves)
            plain = poly - rooted
            for side, signs in ((1, NONNEGATIVE), (-1, NONPOSITIVE)):
                if case.has(plain, signs) and case.has(-rooted, signs):
                    return scaled(case.signs(plain * plain - rooted * rooted), side)
    return ANY


def without_roots(case: Case, poly: Poly) -> Signs:
    """A polynomial in one atom keeps its sign between bounds that enclose none of its roots."""
    if len(poly.atoms) != 1:
        return ANY
    [base] = poly.atoms
    groups = poly.by_powers_of(base)
    if max(groups) < 3 or any(e not in range(MAX_DEGREE + 1) for e in groups):
        return ANY
    import sympy

    spend(200 * int(max(groups)))
    bounds = [b for b in case.knowledge.bounds.on(base, poly) if b.value.number is not None]
    low = max((b.value.number or 0 for b in bounds if b.side > 0), default=None)
    high = min((b.value.number or 0 for b in bounds if b.side < 0), default=None)
    coefficients = [groups.get(n, ZERO).number for n in reversed(range(int(max(groups)) + 1))]
    polynomial = sympy.Poly(coefficients, sympy.Dummy(), domain="QQ")
    if polynomial.count_roots(low, high):
        return ANY
    value = polynomial.eval(next(x for x in (low, high, 0) if x is not None))
    return Signs({sign_of(value.p)})


LEMMAS: tuple[Lemma, ...] = (
    steady,
    logarithms_compared,
    exponentiated,
    squared,
    by_cases,
    term_by_term,
    tangent_line,
    without_roots,
)
