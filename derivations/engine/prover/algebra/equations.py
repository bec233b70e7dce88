"""Where a normal form is 0."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

from ...semantics import terms
from ...semantics.terms import Head, Term
from ..evaluator import known_values
from ..obstacles import Obstacle
from ..signs import NONZERO, POSITIVE
from . import atoms
from .case import Case
from .factors import cleared, factored, is_zero
from .poly import ZERO, Poly, inside_of, power_of


def solution(case: Case, poly: Poly, unknown: Term, *, surely: bool = True) -> Poly | None:
    """The value that the unknown, a variable or an entry, must have wherever `poly` is 0.

    Unless `surely`, it is one root, and there may be others.
    """
    holders = [base for base in poly.atoms if _mentions(base, unknown)]
    if len(holders) > 1 and all(base.head == Head.LOG for base in holders):
        return _solution_of_logs(case, poly, unknown, holders, surely)
    if len(holders) != 1:
        return None
    [holder] = holders
    groups = poly.by_powers_of(holder)
    offset = groups.pop(0, ZERO)
    if len(groups) != 1:
        return None
    [(exponent, slope)] = groups.items()
    if not case.has(slope, NONZERO):
        return None
    value = -offset * atoms.inverse(slope)
    if exponent != 1 and value:
        is_unique = exponent.numerator % 2 == 1 or holder.head == Head.EXP
        if not (is_unique and case.has(value, POSITIVE)):
            return None
        value = atoms.raise_to(case, value, 1 / Fraction(exponent))
    if holder == unknown:
        return value
    if holder.head == Head.EXP and case.has(value, POSITIVE):
        value = atoms.log(case, value)
    elif holder.head == Head.LOG:
        value = atoms.exp(case, value)
    elif holder.head != Head.GUARD:
        return None
    return _solution_once_cleared(case, inside_of(holder) - value, unknown, surely)


def _solution_of_logs(
    case: Case, poly: Poly, unknown: Term, logs: list[Term], surely: bool
) -> Poly | None:
    lines = [poly.linear_in(base) for base in logs]
    if not all(line and line[0].number for line in lines):
        return None
    return _solution_once_cleared(case, atoms.exp(case, poly) - 1, unknown, surely)


def _solution_once_cleared(case: Case, poly: Poly, unknown: Term, surely: bool) -> Poly | None:
    """Dividing by a common factor keeps all the roots only if that factor is never 0."""
    numerator, taken = cleared(poly)
    common = (power_of(base) for base, exponent in taken.items() if exponent > 0)
    if surely and not all(case.has(factor, NONZERO) for factor in common):
        return None
    return solution(case, numerator, unknown, surely=surely)


def _mentions(base: Term, unknown: Term) -> bool:
    is_other_entry = base.head == unknown.head == Head.ENTRY and base != unknown
    return unknown.name in base.free and not is_other_entry


def likely_roots(case: Case, poly: Poly, unknown: Term) -> list[Poly]:
    """Values of the unknown worth trying as roots. There may be others."""
    roots = []
    for factor in factored(poly).factors:
        with suppress(Obstacle):
            root = solution(case, factor, unknown, surely=False)
            roots += _quadratic_roots(case, factor, unknown) if root is None else [root]
        roots += _recorded_roots(case, factor, unknown)
    return [root for root in roots if unknown.name not in root.free]


def _recorded_roots(case: Case, poly: Poly, unknown: Term) -> Iterator[Poly]:
    """Those at which a call has an argument that its record lists, as pi/2, or the opposite."""
    for base in poly.atoms:
        if base.head == Head.CALL and base.function and unknown.name in base.free:
            for side, place in product((1, -1), known_values(base.function)):
                with suppress(Obstacle):
                    gap = inside_of(base) - case.known(place) * side
                    if (root := solution(case, gap, unknown, surely=False)) is not None:
                        there = terms.substitute(poly.term, {unknown.name: root.term})
                        if is_zero(case.normal(there)):
                            yield root


def _quadratic_roots(case: Case, poly: Poly, unknown: Term) -> list[Poly]:
    if len(coefficients := poly.polynomial_in(unknown, 2)) != 3:
        return []
    c, b, a = coefficients
    root = case.normal(terms.power((b * b - a * c * 4).term, terms.HALF))
    return [case.normal(terms.divide((root * s - b).term, (a * 2).term)) for s in (1, -1)]
