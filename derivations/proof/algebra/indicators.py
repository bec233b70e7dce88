"""Tests as polynomials in two atoms, [u = 0] and [u > 0]. The Kronecker delta is the first."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...formula.terms import Head, Term
from ..obstacles import Split
from ..signs import ANY, NIL, NONZERO, POSITIVE, Signs, is_strict, scaled, sign_of
from .factoring import factored, is_zero
from .poly import ONE, ZERO, Poly, atom, power_of, product, total

if TYPE_CHECKING:
    from ..case import Case


def indicator(case: Case, subject: Poly, wanted: Signs) -> Poly:
    """1 where the subject's sign is among those wanted, else 0."""
    possible = NIL if is_zero(subject) else _signs(case, subject)
    if possible <= wanted or not possible & wanted:
        return ONE if possible <= wanted else ZERO
    side, core = deciding_part(case, subject)
    possible, wanted = scaled(possible, side), scaled(wanted, side)
    zero = power_of(atom(Head.TEST, core, name="0")) if 0 in possible else ZERO
    if possible >= NONZERO:
        above = power_of(atom(Head.TEST, core, name="+"))
    else:
        above = ONE - zero if 1 in possible else ZERO
    each = {1: above, 0: zero, -1: ONE - above - zero}
    return total(each[sign] for sign in sorted(wanted))


def _signs(case: Case, subject: Poly) -> Signs:
    """A search for the sign of i - j is long and nearly always in vain."""
    is_between_indices = len(subject.atoms) > 1 and case.is_whole(subject)
    return case.plain_signs(subject) if is_between_indices else case.signs(subject)


def deciding_part(case: Case, subject: Poly) -> tuple[int, Poly]:
    """A sign s and a primitive u such that the subject has the sign of s*u."""
    parts = factored(subject)
    side, undecided = sign_of(parts.scale), []
    for factor, exponent in parts.factors.items():
        signs = _signs(case, factor)
        if is_strict(signs):
            side *= min(signs) if exponent % 2 == 1 else 1
        else:
            undecided.append(factor**2 if exponent % 2 == 0 else factor**1)
    scale, core = product(undecided).primitive
    return side * sign_of(scale), core


def split_on(test: Term) -> Split:
    wanted = NIL if test.name == "0" else POSITIVE
    return Split(test.parts[0], (wanted, ANY - wanted))


def require_no_test(poly: Poly) -> None:
    """Inside a log, a power or a denominator, a test is best decided first."""
    for base in poly.atoms:
        if base.head == Head.TEST:
            raise split_on(base)
