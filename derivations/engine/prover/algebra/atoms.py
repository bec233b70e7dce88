"""The normal forms of powers, logs, exponentials, tests and entries, where they are defined.

A test is a polynomial in two atoms, [u = 0] and [u > 0]. The Kronecker delta is the first.
"""

import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from ...functions import Function
from ...semantics import terms
from ...semantics.terms import Head, Rational, Term
from ..evaluator import known_values
from ..obstacles import Obstacle, Split, Stuck
from ..signs import (
    ANY,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Signs,
    is_one_sided,
    is_strict,
    scaled,
    sign_of,
)
from .case import Case
from .factors import Factored, cancelled, factored, is_zero, prime_factors
from .poly import ONE, ZERO, Poly, atom, bracket, constant, inside_of, power_of, product, total

MAX_UNROLLED = 1000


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


def alternating(exponent: Poly) -> Poly:
    """(-1)^n, for a whole n. A power of a whole number is as odd as the number."""
    odd = (powers for powers, coefficient in exponent.coefficients.items() if coefficient % 2)
    parts = (Poly({tuple((base, 1) for base, _ in powers): 1}) for powers in odd)
    return product(-ONE if n == ONE else power_of(atom(Head.POWER, -ONE, n.term)) for n in parts)


def called(case: Case, function: Function, argument: Poly) -> Poly:
    """The value that a primitive's record gives, or else an atom."""
    for place, value in () if argument.free else known_values(function).items():
        if argument == case.known(place):
            return case.known(value)
    return power_of(atom(Head.CALL, argument, name=function.name))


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


def may_jump(term: Term) -> bool:
    return term.head == Head.TEST or bool(term.function and term.function.breaks)


def require_no_test(poly: Poly) -> None:
    """Inside a log, a power or a denominator, a test is best decided first."""
    for base in poly.atoms:
        if base.head == Head.TEST:
            raise split_on(base)


def entry(case: Case, name: str, subscripts: Sequence[Poly]) -> Poly:
    vector = case.domain.vectors.get(name)
    if vector and vector.kind == "onehot":
        hot = case.index(terms.variable(f"{name}'hot"), terms.ONE, vector.sizes[0])
        return indicator(case, subscripts[0] - case.value_of(hot), NIL)
    plain = terms.entry(name, *(subscript.term for subscript in subscripts))
    if vector and vector.kind == "simplex" and case.setting.unrolls:
        sizes = [case.known(size).number for size in vector.sizes]
        if [subscript.number for subscript in subscripts] == sizes and None not in sizes:
            return _last_of_simplex(case, plain)
    return case.value_of(plain)


def _last_of_simplex(case: Case, last: Term) -> Poly:
    sizes = [int(size.value) for size in last.parts]
    if math.prod(sizes) > MAX_UNROLLED:
        return power_of(last)
    *others, _ = itertools.product(*(range(1, size + 1) for size in sizes))
    entries = (terms.entry(last.name, *map(terms.number, place)) for place in others)
    rest = ONE - total(map(case.value_of, entries))
    case.note(rest, POSITIVE)
    return rest


def is_all_of_simplex(case: Case, plain: Term, indices: Sequence[Term]) -> bool:
    """Whether summing this entry over these indices gives 1."""
    vector = case.domain.vectors.get(plain.name) if plain.head == Head.ENTRY else None
    if not vector or vector.kind != "simplex" or sorted(plain.parts) != sorted(indices):
        return False
    spans = [(ONE, case.known(size)) for size in vector.sizes]
    return [case.span(index) for index in plain.parts] == spans


def open_choice(case: Case, term: Term, name: str | None = None) -> tuple[Term, ...] | None:
    """A variable or entry from a finite set that is not yet fixed, and then its values."""
    for part in term.walk():
        if part.head == Head.VARIABLE:
            choices = case.domain.choices.get(part.name)
        elif (
            part.head == Head.ENTRY and part.name in case.domain.vectors and part.free <= term.free
        ):
            choices = case.domain.vectors[part.name].choices
        else:
            continue
        if choices and (name is None or name in part.free) and not _is_fixed(case, part, choices):
            return part, *choices
    return None


def _is_fixed(case: Case, subject: Term, choices: Sequence[Term]) -> bool:
    with suppress(Obstacle):
        return any(case.plain_signs(case.normal(subject) - case.normal(c)) == NIL for c in choices)
    return True
