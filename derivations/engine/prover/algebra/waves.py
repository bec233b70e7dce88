"""The sine and the cosine: their periods, their signs, and their products as sums."""

import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from ...functions import Function
from ...functions.trigonometry import ATAN, COS, SIN
from ...semantics.terms import PI, Head, Rational, Term
from ..budget import spend
from ..signs import ANY, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs, is_strict, scaled
from .atoms import alternating, called, raise_to
from .case import Case
from .floors import band_of
from .poly import ONE, ZERO, Poly, inside_of, monomial, power_of, total

MAX_DEGREE = 12
MAX_HALF_TURNS = 4

_HALF_TURN = power_of(PI)
_QUARTER_TURN = _HALF_TURN * Fraction(1, 2)


def wave(case: Case, function: Function, angle: Poly) -> Poly:
    """One form for all the angles that differ by a sign, or by whole quarter turns."""
    half_turns = _whole_half_turns(case, angle)
    phase, rest = _parted(angle - half_turns * _HALF_TURN)
    if function is SIN:
        phase -= Fraction(1, 2)
    if rest.primitive[0] < 0 or (not rest and phase % Fraction(1, 2) > Fraction(1, 4)):
        phase, rest = -phase, -rest
    quarters, phase = divmod(phase, Fraction(1, 2))
    function, sign = ((COS, 1), (SIN, -1), (COS, -1), (SIN, 1))[quarters % 4]
    angle = rest + _HALF_TURN * phase
    if (lone := angle.lone_atom) and lone.function is ATAN:
        slope = inside_of(lone)
        value = (slope if function is SIN else ONE) * raise_to(case, slope**2 + 1, Fraction(-1, 2))
    else:
        value = called(case, function, angle)
    return value * alternating(half_turns) * sign


def _whole_half_turns(case: Case, angle: Poly) -> Poly:
    multiples = angle.by_powers_of(PI).get(1, ZERO).monomials()
    return total(each for each in multiples if each.free and case.is_whole(each))


def _parted(angle: Poly) -> tuple[Rational, Poly]:
    """The q and r of `q*pi + r`."""
    phase = angle.coefficients.get(((PI, 1),), 0)
    return phase, angle - _HALF_TURN * phase


def is_wave(base: Term) -> bool:
    return base.head == Head.CALL and base.function in (SIN, COS)


def wave_signs(case: Case, base: Term) -> Signs:
    """A sine keeps its sign from one multiple of pi to the next."""
    angle = inside_of(base) + (_QUARTER_TURN if base.function is COS else ZERO)
    if (band := band_of(case, angle, _HALF_TURN)) is not None:
        is_inside = case.has(angle - _HALF_TURN * band, POSITIVE)
        return scaled(POSITIVE if is_inside else NONNEGATIVE, -1 if band % 2 else 1)
    for band in range(-MAX_HALF_TURNS, MAX_HALF_TURNS):
        if not case.has(angle - _HALF_TURN * band, NONNEGATIVE):
            break
        if case.has(angle - _HALF_TURN * (band + 1), NONPOSITIVE):
            return scaled(NONNEGATIVE, -1 if band % 2 else 1)
    return ANY


def linear(case: Case, poly: Poly) -> Poly:
    """With no product of waves. Where the angles are polynomials, an identity then becomes 0."""
    addends = []
    for powers, coefficient in poly.coefficients.items():
        waves = {base: int(e) for base, e in powers if is_wave(base) and e in range(MAX_DEGREE)}
        rest = monomial({base: e for base, e in powers if base not in waves}, coefficient)
        cosines = Counter({ZERO: 1})
        for base, exponent in waves.items():
            angle = inside_of(base) - (_QUARTER_TURN if base.function is SIN else ZERO)
            for _ in range(exponent):
                cosines = _times_cosine(cosines, angle)
        whole = total(_cosine(case, angle) * count for angle, count in cosines.items())
        addends.append(rest * whole * Fraction(1, cosines.total()))
    return total(addends)


def _times_cosine(cosines: Counter[Poly], angle: Poly) -> Counter[Poly]:
    """2 cos a cos b = cos(a - b) + cos(a + b)"""
    spend(4 * len(cosines))
    result: Counter[Poly] = Counter()
    for other, count in cosines.items():
        result[other - angle] += count
        result[other + angle] += count
    return result


def _cosine(case: Case, angle: Poly) -> Poly:
    """A phase such as pi/3, whose sine and cosine are known, is taken out."""
    phase, rest = _parted(angle)
    cosine, sine = (wave(case, function, _HALF_TURN * phase) for function in (COS, SIN))
    if any(map(is_wave, (*cosine.atoms, *sine.atoms))):
        return wave(case, COS, angle)
    return cosine * wave(case, COS, rest) - sine * wave(case, SIN, rest)


def shortened(case: Case, poly: Poly) -> Poly:
    """The linear form, if it is the shorter. Then a root, a log or a sum sees the identity too."""
    if len(poly) < 2 or max(_degrees(poly)) < 2:
        return poly
    return min(poly, linear(case, poly), key=len)


def _degrees(poly: Poly) -> Iterator[int]:
    for powers in poly.coefficients:
        yield sum(math.floor(e) for base, e in powers if is_wave(base))


def by_waves(case: Case, poly: Poly) -> Signs:
    """The signs of the linear form, in which a cos u + b sin u lies within sqrt(a² + b²) of 0."""
    waves = list(filter(is_wave, poly.atoms))
    if not waves:
        return ANY
    if (flat := linear(case, poly)) != poly:
        return case.signs(flat)
    if len(waves) != 2 or inside_of(waves[0]) != inside_of(waves[1]):
        return ANY
    lines = [poly.linear_in(base) for base in waves]
    if not (lines[0] and lines[1]):
        return ANY
    a, b = lines[0][0], lines[1][0]
    level = poly - a * power_of(waves[0]) - b * power_of(waves[1])
    margin = case.signs(level**2 - a**2 - b**2)
    if not (margin <= NONNEGATIVE and is_strict(side := case.signs(level))):
        return ANY
    return scaled(margin | POSITIVE, min(side))
