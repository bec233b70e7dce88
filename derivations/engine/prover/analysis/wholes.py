"""Signs that follow from a polynomial's being whole."""

from contextlib import suppress
from dataclasses import replace
from math import lcm

from ...functions.rounding import FLOOR
from ...semantics import terms
from ...semantics.terms import Head, Term
from ..algebra.case import Case
from ..algebra.poly import Poly, inside_of, power_of
from ..obstacles import Impossible
from ..signs import ANY, NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs

MAX_MODULUS = 12


def by_rounding(case: Case, poly: Poly) -> Signs:
    """A whole number above -1 is at least 0."""
    if all(base.head == Head.VARIABLE for base in poly.atoms) or not case.is_whole(poly):
        return ANY
    signs = ANY
    if case.bounded_signs(poly + 1) == POSITIVE:
        signs &= NONNEGATIVE
    if case.bounded_signs(poly - 1) == NEGATIVE:
        signs &= NONPOSITIVE
    return signs


def by_remainders(case: Case, poly: Poly) -> Signs:
    """Write a whole n as d*q + r for each r in turn, which settles floor(n/d) and (-1)^n."""
    moduli = _moduli(case, poly)
    if not moduli or case.setting.vanishing or moduli[n := min(moduli)] > MAX_MODULUS:
        return ANY
    quotient = terms.fresh("q")
    domain = replace(case.domain, whole=case.domain.whole | {quotient.name})
    setting, signs = replace(case.setting, domain=domain), Signs()
    for remainder in range(moduli[n]):
        gap = power_of(n) - power_of(quotient) * moduli[n] - remainder
        with suppress(Impossible):
            branch = case.within(setting.assuming(gap.term, NIL))
            branch.depth = case.depth
            signs |= branch.signs(branch.known(poly.term))
        if signs == ANY:
            break
    return signs


def _moduli(case: Case, poly: Poly) -> dict[Term, int]:
    """The whole variables in its floors and alternating signs, and what each is divided by."""
    moduli: dict[Term, int] = {}
    for base in poly.atoms:
        if base.head == Head.POWER:
            inside = case.known(terms.divide(base.parts[1], terms.number(2)))
        elif base.function is FLOOR:
            inside = inside_of(base)
        else:
            continue
        for powers, coefficient in inside.coefficients.items():
            if coefficient.denominator > 1 and case.is_whole(Poly({powers: 1})):
                for n in (n for n, _ in powers if n.head == Head.VARIABLE):
                    moduli[n] = lcm(moduli.get(n, 1), coefficient.denominator)
    return moduli
