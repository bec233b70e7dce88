"""Common denominators, cancellation and factors."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from ...semantics.terms import Head, Rational, Term
from ..budget import bits, spend
from .poly import Monomial, Poly, bracket, constant, inside_of, monomial, power_of, total

# SymPy's factoring cannot be interrupted, so it gets small polynomials only.
MAX_TERMS, MAX_ATOMS, MAX_DEGREE, MAX_COEFFICIENT_BITS = 60, 8, 12, 200


@dataclass(frozen=True)
class Factored:
    """`scale` times each factor to its exponent. A factor is a lone atom or is primitive."""

    scale: Rational
    factors: dict[Poly, Rational]

    @property
    def is_trivial(self) -> bool:
        return list(self.factors.values()) in ([], [1])

    def raised(self, exponent: int) -> Poly:
        powers: dict[Term, Rational] = {}
        for factor, own in self.factors.items():
            base = factor.lone_atom or bracket(factor)  # u and sqrt(u) share their bracket
            powers[base] = powers.get(base, 0) + own * exponent
        return monomial(powers, Fraction(self.scale) ** exponent)


def cleared(poly: Poly) -> tuple[Poly, dict[Term, Rational]]:
    """A numerator with no negative exponent and no common atom, and the powers taken out."""
    taken: dict[Term, Rational] = {}
    while common := _common_powers(poly):
        for base, exponent in common.items():
            taken[base] = taken.get(base, 0) + exponent
        spend(len(poly))
        poly = total(
            monomial(_lowered(powers, common), c) for powers, c in poly.coefficients.items()
        )
    return poly, taken


def is_zero(poly: Poly) -> bool:
    return not cleared(poly)[0]


def factored(poly: Poly, *, thorough: bool = True) -> Factored:
    numerator, taken = cleared(poly)
    if not numerator:
        return Factored(0, {})
    factors: dict[Poly, Rational] = {}
    scale: Rational = 1

    def include(factor: Poly, exponent: Rational) -> None:
        factors[factor] = factors.get(factor, 0) + exponent

    for base, exponent in taken.items():
        if base.head != Head.GUARD:
            include(power_of(base), exponent)
        elif exponent.denominator > 1:
            include(Poly({((base, 1),): 1}), exponent)
        else:
            size, inside = inside_of(base).primitive
            scale *= Fraction(size) ** int(exponent)
            while exponent < 0 and (rest := quotient(numerator, inside)):
                numerator, exponent = rest, exponent + 1
            include(inside, exponent)
    for part in _irreducible_parts(numerator, thorough):
        size, part = part.primitive
        scale *= size
        if part.number is None:
            include(part, 1)
    return Factored(scale, {factor: exponent for factor, exponent in factors.items() if exponent})


def cancelled(poly: Poly) -> Poly:
    """The same value over one denominator, if that gets rid of some of the denominators."""
    before = _denominators(poly)
    if not before or len(poly) == 1:
        return poly
    parts = factored(poly, thorough=False)
    together = parts.raised(1) if parts.scale else Poly({})
    return together if _denominators(together) < before else poly


def quotient(dividend: Poly, divisor: Poly) -> Poly | None:
    """The polynomial q with `dividend = q*divisor`, if long division finds one."""
    atoms = dividend.atoms
    if len(divisor) < 2 or len(dividend) < 2 or not set(divisor.atoms) <= set(atoms):
        return None

    def rank(powers: Monomial) -> list[Rational]:
        exponents = dict(powers)
        return [exponents.get(base, 0) for base in atoms]

    lead = max(divisor.coefficients, key=rank)
    steps: list[Poly] = []
    for _ in range(4 * len(dividend) + 20):
        if not dividend:
            return total(steps)
        spend(len(dividend))
        top = max(dividend.coefficients, key=rank)
        powers = _lowered(top, dict(lead))
        if any(exponent < 0 for exponent in powers.values()):
            return None
        ratio = Fraction(dividend.coefficients[top], divisor.coefficients[lead])
        steps.append(monomial(powers, ratio))
        dividend -= steps[-1] * divisor
    return None


def _denominators(poly: Poly) -> Rational:
    lowest = _common_powers(poly).items()
    return -sum(exponent for base, exponent in lowest if base.head == Head.GUARD and exponent < 0)


def _common_powers(poly: Poly) -> dict[Term, Rational]:
    lowest: dict[Term, Rational] = {}
    occurrences: Counter[Term] = Counter()
    for powers in poly.coefficients:
        for base, exponent in powers:
            lowest[base] = min(exponent, lowest.get(base, exponent))
            occurrences[base] += 1
    return {
        base: e for base, e in sorted(lowest.items()) if e < 0 or occurrences[base] == len(poly)
    }


def _lowered(powers: Monomial, by: dict[Term, Rational]) -> dict[Term, Rational]:
    exponents = dict(powers)
    for base, exponent in by.items():
        exponents[base] = exponents.get(base, 0) - exponent
    return exponents


def _irreducible_parts(poly: Poly, thorough: bool) -> list[Poly]:
    if len(poly) < 2:
        return [poly]
    spend(len(poly) * len(poly.atoms) / 4)
    slopes = [pair[0] for base in poly.atoms if (pair := poly.linear_in(base))]
    if not slopes:
        return _parts_by_sympy(poly) if thorough else [poly]
    # A polynomial that is linear in an atom splits only by a factor of that atom's coefficient.
    parts = []
    for candidate in _irreducible_parts(cleared(min(slopes, key=len))[0], thorough):
        if rest := quotient(poly, candidate):
            parts.append(candidate)
            poly = rest
    return [*parts, poly]


def _parts_by_sympy(poly: Poly) -> list[Poly]:
    scale, primitive = poly.primitive
    atoms = poly.atoms
    rows = [[dict(powers).get(base, 0) for base in atoms] for powers in primitive.coefficients]
    units = [math.lcm(*(e.denominator for e in column)) for column in zip(*rows, strict=True)]
    degrees = [tuple(int(e * unit) for e, unit in zip(row, units, strict=True)) for row in rows]
    coefficients = list(map(int, primitive.coefficients.values()))
    if (
        len(poly) > MAX_TERMS
        or len(atoms) > MAX_ATOMS
        or max(map(sum, degrees)) > MAX_DEGREE
        or max(map(bits, coefficients)) > MAX_COEFFICIENT_BITS
        or (len(poly) == 2 and min(coefficients) > 0 and max(map(max, degrees)) <= 2)
    ):
        return [poly]
    spend(40 * len(poly) * len(atoms) ** 2)
    content, factors = _factor_list(tuple(sorted(zip(degrees, coefficients, strict=True))))

    def restored(row: tuple[int, ...], coefficient: int) -> Poly:
        exponents = map(Fraction, row, units)
        return monomial(dict(zip(atoms, exponents, strict=True)), coefficient)

    parts = [total(restored(*item) for item in factor) for factor in factors]
    return [constant(scale * content), *parts]


Sparse = tuple[tuple[tuple[int, ...], int], ...]


@lru_cache(maxsize=4096)
def _factor_list(sparse: Sparse) -> tuple[int, list[Sparse]]:
    import sympy

    polynomials, *_ = sympy.ring([f"x{n}" for n in range(len(sparse[0][0]))], sympy.ZZ)
    content, factors = polynomials.from_dict(dict(sparse)).factor_list()
    return int(content), [
        tuple((row, int(coefficient)) for row, coefficient in factor.items())
        for factor, multiplicity in factors
        for _ in range(multiplicity)
    ]


def prime_factors(value: Rational) -> dict[int, int]:
    """Of a rational's size. What is left after trial division counts as one prime."""
    found: Counter[int] = Counter()
    for remaining, step in ((abs(value.numerator), 1), (value.denominator, -1)):
        divisor = 2
        while divisor * divisor <= remaining and divisor < 20_000:
            spend(0.05 + bits(remaining) / 2000)
            if remaining % divisor:
                divisor += 1
            else:
                remaining //= divisor
                found[divisor] += step
        while remaining > 1 and math.isqrt(remaining) ** 2 == remaining:
            remaining, step = math.isqrt(remaining), 2 * step
        if remaining > 1:
            found[remaining] += step
    return found
