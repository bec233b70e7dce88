"""Definite integrals, from antiderivatives that are checked by differentiating them."""

import pickle
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from ...functions.special import ERF, GAMMA
from ...semantics import terms
from ...semantics.given import Given
from ...semantics.meaning import meaning
from ...semantics.slopes import derivative
from ...semantics.terms import Head, Rational, Term, infinite_sign, substitute, subtract
from ...syntax.errors import FormulaError
from ..algebra import atoms
from ..algebra.atoms import split_on
from ..algebra.calls import call
from ..algebra.case import Case
from ..algebra.equations import likely_roots
from ..algebra.poly import ONE, ZERO, Poly, monomial, parted, power_of, shape, total
from ..budget import seconds_left, spend
from ..obstacles import Obstacle, Split, Stuck
from ..signs import NEGATIVE, NIL, NONPOSITIVE, NONZERO, POSITIVE
from .by_parts import by_parts, is_unspecified
from .limits import one_sided_limit

MAX_DEGREE = 12
MAX_PIECES_DEEP = 4
MAX_SECONDS = 5.0
SYMPY_WORK = 30_000

Ends = tuple[Term, Term]

_PROGRAM = """
import pickle, sys, sympy
integrand, x = pickle.load(sys.stdin.buffer)
pickle.dump(sympy.integrate(integrand, x, conds="none"), sys.stdout.buffer)
"""


def integral(case: Case, term: Term) -> Poly:
    if case.setting.vanishing:
        raise Stuck
    body, bound, start, end = term.parts
    x = terms.fresh(bound.name)
    body = terms.substitute(body, {bound.name: x})
    if not (infinite_sign(start) or infinite_sign(end)):
        length = case.normal(subtract(end, start))
        if len(signs := case.signs(length)) != 1:
            raise Split(length.term)
        direction = min(signs)
    elif (direction := infinite_sign(end) - infinite_sign(start)) == 0:
        raise Stuck
    if direction == 0:
        return ZERO
    return (
        _upwards(case, body, x, start, end)
        if direction > 0
        else -_upwards(case, body, x, end, start)
    )


def _upwards(case: Case, body: Term, x: Term, start: Term, end: Term, depth: int = 0) -> Poly:
    gaps = [
        g for g, e in ((subtract(x, start), start), (subtract(end, x), end)) if not infinite_sign(e)
    ]
    setting = case.setting
    for gap in gaps:
        case.normal(gap)
        setting = setting.assuming(gap, POSITIVE)
    between = case.within(setting)
    try:
        integrand = _continuous(between, body, x)
    except (Split, Stuck) as obstacle:
        if obstacle.subject is None or x.name not in obstacle.subject.free:
            raise
        if depth >= MAX_PIECES_DEEP:
            raise Stuck from None
        cut = _cut(case, between.known(obstacle.subject), x, gaps)
        pieces = ((start, cut), (cut, end))
        return total(_upwards(case, body, x, *piece, depth + 1) for piece in pieces)
    unspecified = total(term for term in integrand.monomials() if is_unspecified(term, x))
    integrand -= unspecified
    areas = {t: _standard(case, between, t, x, (start, end)) for t in integrand.monomials()}
    integrand -= total(term for term, area in areas.items() if area is not None)
    primitive = _antiderivative(between, integrand, x)
    return (
        by_parts(case, unspecified, x, (start, end))
        + total(area for area in areas.values() if area is not None)
        + one_sided_limit(case, primitive, x, end, -1)
        - one_sided_limit(case, primitive, x, start, 1)
    )


def _continuous(case: Case, body: Term, x: Term) -> Poly:
    poly = case.normal(body)
    for part in poly.term.walk():
        if atoms.may_jump(part) and x.name in part.free:
            raise split_on(part) if part.head == Head.TEST and part.free <= poly.free else Stuck
    return poly


def _cut(case: Case, subject: Poly, x: Term, gaps: list[Term]) -> Term:
    """A root of the subject that lies strictly inside the interval."""
    for root in likely_roots(case, subject, x):
        try:
            margins = [case.normal(terms.substitute(gap, {x.name: root.term})) for gap in gaps]
            case.normal(root.term)
        except Obstacle:
            continue
        if not any(case.has(margin, NONPOSITIVE) for margin in margins):
            for margin in margins:
                if not case.has(margin, POSITIVE):
                    raise Split(margin.term, (POSITIVE, NONPOSITIVE))
            return root.term
    raise Stuck


def _antiderivative(case: Case, integrand: Poly, x: Term) -> Term:
    found = {term: _from_table(case, term, x) for term in integrand.monomials()}
    rest = total(term for term, primitive in found.items() if primitive is None)
    known = total(primitive for primitive in found.values() if primitive is not None).term
    for guess in _suggestions(rest.term, x) if rest else [terms.ZERO]:
        candidate = terms.add(known, guess)
        try:
            _continuous(case, candidate, x)
            if case.has(case.normal(derivative(candidate, x)) - integrand, NIL):
                return candidate
        except Obstacle:
            continue
    raise Stuck


def _from_table(case: Case, term: Poly, x: Term) -> Poly | None:
    """x^n exp(kx), and x^a (log x)^n dx, which is y^n exp((a + 1) y) dy for y = log x."""
    _, degree, exponent, others = shape(term, x)
    if not others and (rate := exponent.rate_in(x)) and degree in range(MAX_DEGREE + 1):
        return _by_parts(case, term, x, degree, rate)
    if not others and not exponent and degree >= 0:
        return term * power_of(x) * Fraction(1, degree + 1)
    if not case.has(power_of(x), POSITIVE):
        return None
    [y] = atoms.log(case, power_of(x)).atoms
    logs, rate = others.pop(y, 0), exponent.rate_in(y)
    if others or rate is None or logs not in range(MAX_DEGREE + 1):
        return None
    return _by_parts(case, term * power_of(x), y, logs, rate + degree + 1)


def _by_parts(case: Case, term: Poly, y: Term, degree: Rational, rate: Poly) -> Poly | None:
    """An antiderivative by y of a multiple of y^degree exp(rate*y)."""
    if not rate:
        return term * power_of(y) * Fraction(1, degree + 1)
    if not case.has(rate, NONZERO):
        return None
    steps = [term * atoms.inverse(rate)]
    for n in range(int(degree), 0, -1):
        steps.append(steps[-1] * power_of(y, -1) * atoms.inverse(rate) * -n)
    return total(steps)


def _gaussian(case: Case, term: Poly, x: Term, ends: Ends) -> Poly | None:
    """The integral of c * x^n * exp(a*x^2 + b*x), for negative a."""
    outside, degree, exponent, others = shape(term, x)
    groups = exponent.by_powers_of(x)
    a, b = groups.pop(2, ZERO), groups.pop(1, ZERO)
    if others or groups or x.name in a.free | b.free or degree not in range(MAX_DEGREE + 1):
        return None
    if not case.has(a, NEGATIVE):
        return None
    variance = atoms.inverse(a * -2)
    mean = b * variance
    steepness = atoms.raise_to(case, -a, Fraction(1, 2))
    area = atoms.raise_to(case, variance * power_of(terms.PI) * Fraction(1, 2), Fraction(1, 2))
    area *= atoms.exp(case, b * mean * Fraction(1, 2))

    def primitive(end: Term) -> Poly:
        if side := infinite_sign(end):
            place, height, moments = ZERO, ZERO, [ZERO, area * side]
        else:
            place = case.normal(end)
            height = atoms.exp(case, (a * place + b) * place)
            moments = [ZERO, area * call(case, ERF, steepness * (place - mean))]
        for n in range(int(degree)):
            moments.append(mean * moments[-1] + variance * (moments[-2] * n - place**n * height))
        return moments[-1]

    return outside * (primitive(ends[1]) - primitive(ends[0]))


def _eulerian(case: Case, between: Case, term: Poly, x: Term, ends: Ends) -> Poly | None:
    """From 0, that of c * x^(p - 1) times exp(-b*x) up to oo, or times (1 - x)^(q - 1) up to 1."""
    outside, powers = parted(term, x.name)
    start, end = (None if infinite_sign(each) else case.normal(each) for each in ends)
    if start != ZERO or end not in (None, ONE):
        return None
    if any(base != x and base.head not in (Head.EXP, Head.GUARD) for base in powers):
        return None
    logarithm = between.normal(terms.log(monomial(powers).term))
    other = x if end is None else terms.log(subtract(terms.ONE, x))
    weights = []
    for part in (between.normal(terms.log(x)), between.normal(other)):
        weights.append(logarithm.by_powers_of(part.atoms[0]).get(1, ZERO))
        logarithm -= part * weights[-1]
    p, q = weights[0] + 1, -weights[1] if end is None else weights[1] + 1
    if logarithm or x.name in p.free | q.free or not all(case.has(e, POSITIVE) for e in (p, q)):
        return None
    gamma = partial(call, case, GAMMA)
    if end is None:
        return outside * gamma(p) * atoms.exp(case, -p * atoms.log(case, q))
    return outside * gamma(p) * gamma(q) * atoms.inverse(gamma(p + q))


def _standard(case: Case, between: Case, term: Poly, x: Term, ends: Ends) -> Poly | None:
    """The integral of a monomial, if it is among those that have no elementary antiderivative."""
    if (area := _gaussian(case, term, x, ends)) is not None:
        return area
    if _from_table(between, term, x) is None:
        with suppress(Obstacle):
            return _eulerian(case, between, term, x, ends)
    return None


def _suggestions(integrand: Term, x: Term) -> list[Term]:
    """SymPy's guesses at an antiderivative, for the caller to check."""
    from ...semantics.symbolic import term_to_sympy
    from ...syntax.from_sympy import from_sympy

    spend(SYMPY_WORK)
    if Head.ENTRY in integrand.heads:
        return []
    plain = {name: terms.variable(f"x{n}") for n, name in enumerate(sorted(integrand.free))}
    answer = _ask(term_to_sympy(substitute(integrand, plain)), term_to_sympy(plain[x.name]))
    if answer is None:
        return []
    try:
        guess = meaning(from_sympy(answer), Given())
    except FormulaError:
        return []
    if Head.INTEGRAL in guess.heads:
        return []
    guess = substitute(guess, {new.name: terms.variable(old) for old, new in plain.items()})
    return [guess, _with_logs_of_sizes(guess)]


@lru_cache(maxsize=256)
def _ask(integrand: Any, x: Any) -> Any:
    """In a subprocess, because nothing else can stop SymPy."""
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-c", _PROGRAM],
            input=pickle.dumps((integrand, x)),
            capture_output=True,
            timeout=max(0.0, min(MAX_SECONDS, seconds_left())),
            check=True,
        )
    except (subprocess.SubprocessError, OSError):
        return None
    return pickle.loads(finished.stdout)


def _with_logs_of_sizes(term: Term) -> Term:
    """SymPy writes log(x - 1) where a real antiderivative needs log|x - 1|."""
    parts = tuple(map(_with_logs_of_sizes, term.parts))
    return terms.log(terms.absolute(*parts)) if term.head == Head.LOG else term.over(parts)
