"""Integrals of unspecified functions: by parts as far as that goes, and then kept whole."""

from fractions import Fraction

from ...semantics import terms
from ...semantics.slopes import derivative, is_entire
from ...semantics.terms import Head, Rational, Term, infinite_sign
from ..algebra.atoms import inverse
from ..algebra.case import Case
from ..algebra.poly import ZERO, Poly, atom, inside_of, monomial, parted, power_of, total
from ..algebra.sums import at
from ..obstacles import Stuck

MAX_STEPS = 20

_BOUND = terms.variable("'t")


def is_unspecified(term: Poly, x: Term) -> bool:
    return any(Head.UNSPECIFIED in base.heads and x.name in base.free for base in term.atoms)


def by_parts(case: Case, integrand: Poly, x: Term, ends: tuple[Term, Term]) -> Poly:
    """Equal integrals get one form, since each step moves a derivative to a lower rank."""
    if not integrand:
        return ZERO
    if any(map(infinite_sign, ends)):
        raise Stuck
    primitive = ZERO
    for _ in range(MAX_STEPS):
        step = total(_primitive(case, term, x) for term in integrand.monomials())
        if not step:
            break
        primitive += step
        integrand -= case.normal(derivative(step.term, x))
    start, end = (case.normal(each).term for each in ends)
    kept = total(_kept_whole(case, term, x, start, end) for term in integrand.monomials())
    return kept + at(case, primitive, x, end) - at(case, primitive, x, start)


def _rank(base: Term) -> tuple[int, Rational, str]:
    return base.parts[0].size, base.parts[1].value, base


def _primitive(case: Case, term: Poly, x: Term) -> Poly:
    """For c f(u)^m f'(u) u', where all of c ranks below f(u), c f(u)^(m + 1)/(m + 1). Else 0."""
    outside, powers = parted(term, x.name)
    calls = sorted((base for base in powers if base.head == Head.UNSPECIFIED), key=_rank)
    if not calls or powers.pop(lead := calls.pop()) != 1 or not (order := lead.parts[1].value):
        return ZERO
    lower = atom(lead.head, inside_of(lead), terms.number(order - 1), name=lead.name)
    rate = case.normal(derivative(lead.parts[0], x))
    if len(rate) != 1 or any(_rank(base) > _rank(lower) for base in calls):
        return ZERO
    found = monomial(powers) * power_of(lower) * inverse(rate)
    if not is_entire(found.term):
        return ZERO
    return outside * found * Fraction(1, 1 + powers.get(lower, 0))


def _kept_whole(case: Case, term: Poly, x: Term, start: Term, end: Term) -> Poly:
    outside, powers = parted(term, x.name)
    if not is_entire(monomial(powers).term):
        raise Stuck
    body = at(case, monomial(powers), x, _BOUND)
    return outside * power_of(atom(Head.INTEGRAL, body, _BOUND, start, end))
