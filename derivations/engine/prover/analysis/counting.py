"""The binomial theorem and the exponential series, with a polynomial weight on their terms."""

from dataclasses import replace
from itertools import product
from math import comb, factorial

from ...functions.special import GAMMA
from ...semantics import terms
from ...semantics.terms import Head, Term, infinite_sign, substitute, subtract
from ..algebra import atoms
from ..algebra.case import Case
from ..algebra.factors import cancelled
from ..algebra.poly import ONE, ZERO, Poly, shape, total
from ..obstacles import Impossible, Split, Stuck, Undefined
from ..signs import NONNEGATIVE

MAX_DEGREE = 6


def counted(case: Case, term: Term) -> Poly | None:
    """A sum in closed form, which shows that it is defined. It may lack a term at either end."""
    body, bound, start, end = term.parts
    varying = [part for part in body.walk() if bound.name in part.free]
    has_data = any(part.head == Head.ENTRY for part in varying)  # as a likelihood has
    if has_data or not any(part.function is GAMMA for part in varying):
        return None
    if infinite_sign(start) or infinite_sign(end) < 0:
        return None
    first, last = case.normal(start), None if infinite_sign(end) else case.normal(end)
    if not case.is_whole(first):
        return None
    if last is not None:
        length = last - first
        if not (length.free and case.is_whole(length) and case.has(length, NONNEGATIVE)):
            return None
    for early, late in product((0, 1), (0,) if last is None else (0, 1)):
        extra = [first - 1] * early + ([] if last is None else [last + 1] * late)
        try:
            size = None if last is None else last + late - first + early
            whole = _from_zero(case, body, bound, first - early, size)
            return whole - total(case.normal(substitute(body, {bound.name: x.term})) for x in extra)
        except (Stuck, Undefined, Impossible):
            continue
    return None


def _from_zero(case: Case, body: Term, bound: Term, first: Poly, size: Poly | None) -> Poly:
    """The sum over j from 0 of c j^d r^j / (j! (size - j)!), or with no size of c j^d r^j / j!."""
    j = terms.fresh("j")
    counts = [j] if size is None else [j, subtract(size.term, j)]
    setting = replace(case.setting, domain=replace(case.domain, whole=case.domain.whole | {j.name}))
    for count in counts:
        setting = setting.assuming(count, NONNEGATIVE)
    summand = substitute(body, {bound.name: terms.add(first.term, j)})
    try:
        weight = case.within(setting).normal(terms.mul(summand, *map(_factorial, counts)))
    except Split as split:
        raise Stuck if j.name in split.subject.free else split from None
    return total(_moment(case, each, j, size) for each in cancelled(weight).monomials())


def _moment(case: Case, term: Poly, j: Term, size: Poly | None) -> Poly:
    outside, degree, exponent, others = shape(term, j)
    alternates = others.pop(Term(Head.POWER, (terms.MINUS_ONE, j)), 0)
    if others or (rate := exponent.rate_in(j)) is None or degree not in range(MAX_DEGREE + 1):
        raise Stuck
    ratio = atoms.exp(case, rate) * (-1 if alternates else 1)
    moment, falling = ZERO, ONE
    for m in range(int(degree) + 1):
        if size is None:
            derivative = terms.exp(ratio.term)
        else:
            power = terms.power((ratio + 1).term, (size - m).term)
            derivative = terms.divide(terms.mul(falling.term, power), _factorial(size.term))
            falling *= size - m
        moment += case.normal(derivative) * ratio**m * _partitions(int(degree), m)
    return case.normal(outside.term) * moment


def _factorial(count: Term) -> Term:
    return terms.call(GAMMA.name, terms.add(count, terms.ONE))


def _partitions(d: int, m: int) -> int:
    """Stirling's number: the coefficient of j (j - 1) ... (j - m + 1) in j^d."""
    return sum((-1) ** (m - i) * comb(m, i) * i**d for i in range(m + 1)) // factorial(m)
