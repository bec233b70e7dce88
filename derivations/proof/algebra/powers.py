"""Inverses, roots, logs and exponentials of normal forms that are known to have them."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from ...formula.terms import Head, Rational
from ..obstacles import Split, Stuck
from ..signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, is_one_sided, is_strict, sign_of
from .factoring import Factored, cancelled, factored, prime_factors
from .poly import ONE, ZERO, Poly, atom, bracket, constant, inside_of, power_of, product, total

if TYPE_CHECKING:
    from ..case import Case


def inverse(poly: Poly) -> Poly:
    if len(poly) == 1:
        return poly**-1
    parts = factored(poly)
    if not parts.scale:
        raise Stuck
    return parts.raised(-1)


def raise_to(case: Case, base: Poly, exponent: Rational, *, may_split: bool = False) -> Poly:
    if exponent.denominator > 1:
        return _root(case, base, exponent, may_split)
    return (inverse(base) if exponent < 0 else base) ** abs(int(exponent))


def _root(case: Case, base: Poly, exponent: Rational, may_split: bool) -> Poly:
    parts = factored(base)
    if not parts.scale:
        return ZERO
    signs = {f: case.signs(f) for f in parts.factors}
    signs |= {f: signs[f] - NEGATIVE for f, e in parts.factors.items() if e.denominator > 1}
    unsigned = [factor for factor in signs if not is_one_sided(signs[factor])]
    if may_split and unsigned and all(parts.factors[factor] % 2 == 0 for factor in unsigned):
        raise Split(unsigned[0].term, (NONNEGATIVE, NEGATIVE))
    sides = {f: -1 if -1 in signs[f] else 1 for f in signs if f not in unsigned}
    if unsigned or _sign_left(parts, sides) < 0:
        # Where a factor is 0 the others may have any sign, so they must stay together.
        sides = {factor: side for factor, side in sides.items() if is_strict(signs[factor])}
    others = {factor: e for factor, e in parts.factors.items() if factor not in sides}
    rest = Factored(_sign_left(parts, sides), others).raised(1)
    primes = prime_factors(parts.scale).items()
    return product(
        [
            *(_kept_whole(f * side, parts.factors[f] * exponent) for f, side in sides.items()),
            *(_kept_whole(constant(prime), count * exponent) for prime, count in primes),
            ONE if rest == ONE else _kept_whole(rest, exponent),
        ]
    )


def _side(case: Case, factor: Poly, exponent: Rational) -> int:
    """1 for a factor that is never negative, -1 for one that is never positive, else 0."""
    if exponent.denominator > 1 or case.has(factor, NONNEGATIVE):
        return 1
    return -1 if case.has(factor, NONPOSITIVE) else 0


def _sign_left(parts: Factored, sides: dict[Poly, int]) -> int:
    flips = sum(1 for factor, side in sides.items() if side < 0 and parts.factors[factor] % 2)
    return sign_of(parts.scale) * (-1) ** flips


def _kept_whole(base: Poly, exponent: Rational) -> Poly:
    if base.lone_atom is None and exponent.denominator == 1 and exponent < 0:
        return inverse(base) ** -int(exponent)
    return power_of(base.lone_atom or bracket(base), exponent)


def log(case: Case, argument: Poly) -> Poly:
    parts = factored(argument)
    if not parts.scale:
        raise Stuck
    primes = prime_factors(parts.scale).items()
    logs = [power_of(atom(Head.LOG, constant(prime))) * count for prime, count in primes]
    sides = {f: side for f, e in parts.factors.items() if (side := _side(case, f, e))}
    odd = [f for f, e in parts.factors.items() if f not in sides and e % 2]
    if len(odd) == 1:
        sides[odd.pop()] = _sign_left(parts, sides)
    for factor, exponent in parts.factors.items():
        if factor in sides:
            logs.append(_log_of_factor(case, factor * sides[factor]) * exponent)
        elif even := exponent - (factor in odd):
            logs.append(_log_of_factor(case, factor * factor) * Fraction(even, 2))
    if odd:
        logs.append(_log_of_factor(case, product(odd) * _sign_left(parts, sides)))
    return total(logs)


def _log_of_factor(case: Case, factor: Poly) -> Poly:
    lone = factor.lone_atom
    if lone and lone.head in (Head.EXP, Head.GUARD):
        return inside_of(lone) if lone.head == Head.EXP else log(case, inside_of(lone))
    case.learn(factor, POSITIVE)
    return power_of(atom(Head.LOG, factor))


def exp(case: Case, argument: Poly) -> Poly:
    factors = []
    for powers, coefficient in cancelled(argument).coefficients.items():
        exponent = Poly({powers: 1})
        if (lone := exponent.lone_atom) and lone.head == Head.LOG:
            factors.append(raise_to(case, inside_of(lone), coefficient))
        else:
            factors.append(power_of(atom(Head.EXP, exponent), coefficient))
    return product(factors)
