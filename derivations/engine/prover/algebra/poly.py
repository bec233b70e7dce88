"""Polynomials with rational coefficients and rational exponents, in atoms that are terms.

An atom is a variable, an entry, pi, or an `Atom`. Whoever builds a polynomial sees to it that
each atom is defined, is not 0 under a negative exponent, and is not negative under a fractional
one. All the usual laws of exponents then hold.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import cached_property

from ...semantics import terms
from ...semantics.terms import Head, Rational, Term
from ..budget import bits, spend
from ..obstacles import Stuck

Monomial = tuple[tuple[Term, Rational], ...]

MAX_BITS = 100_000


class Atom(Term):
    """A call, test, sum or bracket, with the normal form of its first part."""

    inside: Poly


def atom(head: Head, inside: Poly, *rest: Term, name: str = "") -> Atom:
    made = Atom(head, (inside.term, *rest), name)
    made.inside = inside
    return made


def bracket(inside: Poly) -> Atom:
    """A polynomial kept whole, to stand in a denominator or under a root."""
    return atom(Head.GUARD, inside)


def inside_of(term: Term) -> Poly:
    assert isinstance(term, Atom)
    return term.inside


class Poly:
    def __init__(self, coefficients: dict[Monomial, Rational]) -> None:
        self.coefficients = coefficients

    def __bool__(self) -> bool:
        return bool(self.coefficients)

    def __len__(self) -> int:
        return len(self.coefficients)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"Poly({self.term})"

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.coefficients))

    def __add__(self, other: Poly | Rational) -> Poly:
        return total((self, other if isinstance(other, Poly) else constant(other)))

    def __neg__(self) -> Poly:
        return self * -1

    def __sub__(self, other: Poly | Rational) -> Poly:
        return self + -other

    def __mul__(self, other: Poly | Rational) -> Poly:
        if not isinstance(other, Poly):
            if other == 1 or not other:
                return self if other else ZERO
            spend(len(self) * _weight(other))
            return Poly({m: _whole(c * other) for m, c in self.coefficients.items()})
        if self.number is not None:
            return other * self.number
        spend(len(self) * len(other) * self._weight * other._weight)
        products: dict[Monomial, Rational] = {}
        for left, a in self.coefficients.items():
            for right, b in other.coefficients.items():
                powers = dict(left)
                for base, exponent in right:
                    powers[base] = powers.get(base, 0) + exponent
                _accumulate(products, monomial(powers, a * b))
        return Poly(products)

    def __pow__(self, exponent: int) -> Poly:
        if len(self) == 1:
            [(powers, coefficient)] = self.coefficients.items()
            scaled = {base: power * exponent for base, power in powers}
            return monomial(scaled, _power_of_number(coefficient, exponent))
        if exponent <= 1:
            assert exponent >= 0
            return self if exponent else ONE
        half = self ** (exponent // 2)
        return half * half * self ** (exponent % 2)

    @cached_property
    def _weight(self) -> int:
        return max(map(_weight, self.coefficients.values()), default=1)

    @property
    def number(self) -> Rational | None:
        """Its value, if it is a rational number."""
        coefficients = self.coefficients
        return coefficients.get(()) if len(coefficients) == 1 else None if coefficients else 0

    @property
    def lone_atom(self) -> Term | None:
        """The atom, if it is just that."""
        match list(self.coefficients.items()):
            case [(((base, 1),), 1)]:
                return base
        return None

    @cached_property
    def atoms(self) -> tuple[Term, ...]:
        return tuple(sorted({base for powers in self.coefficients for base, _ in powers}))

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset().union(*(base.free for base in self.atoms))

    @cached_property
    def term(self) -> Term:
        spend(3 * len(self))
        return terms.add(
            *(
                terms.mul(terms.number(c), *(terms.power(b, terms.number(e)) for b, e in powers))
                for powers, c in sorted(self.coefficients.items())
            )
        )

    @cached_property
    def primitive(self) -> tuple[Rational, Poly]:
        """A scale, and the multiple with coprime whole coefficients whose first is positive."""
        values = self.coefficients.values()
        if not values:
            return 1, self
        scale = common_measure(values)
        if self.coefficients[min(self.coefficients)] < 0:
            scale = -scale
        return _whole(scale), self if scale == 1 else self * _whole(1 / scale)

    def monomials(self) -> list[Poly]:
        return [Poly({powers: c}) for powers, c in sorted(self.coefficients.items())]

    def by_powers_of(self, base: Term) -> dict[Rational, Poly]:
        """The coefficient of each power of an atom."""
        groups: dict[Rational, dict[Monomial, Rational]] = {}
        for powers, coefficient in self.coefficients.items():
            rest = tuple(pair for pair in powers if pair[0] != base)
            groups.setdefault(dict(powers).get(base, 0), {})[rest] = coefficient
        return {exponent: Poly(group) for exponent, group in groups.items()}

    def polynomial_in(self, base: Term, max_degree: int) -> list[Poly]:
        """The coefficients from the constant up; none unless it is a polynomial of low degree."""
        groups = self.by_powers_of(base)
        if any(exponent not in range(max_degree + 1) for exponent in groups):
            return []
        return [groups.get(n, ZERO) for n in range(int(max(groups, default=0)) + 1)]

    def rate_in(self, base: Term) -> Poly | None:
        """The a of `a*base`, if it shares no name with the atom."""
        groups = self.by_powers_of(base)
        rate = groups.pop(1, ZERO)
        return None if groups or base.free & rate.free else rate

    def linear_in(self, base: Term) -> tuple[Poly, Poly] | None:
        """The a and b of `a*base + b`."""
        groups = self.by_powers_of(base)
        return (groups[1], groups.get(0, ZERO)) if groups.keys() - {0} == {1} else None


def constant(value: Rational) -> Poly:
    return Poly({(): _whole(value)} if value else {})


ZERO, ONE = Poly({}), Poly({(): 1})


def power_of(base: Term, exponent: Rational = 1) -> Poly:
    return monomial({base: exponent})


def monomial(powers: Mapping[Term, Rational], coefficient: Rational = 1) -> Poly:
    """A product of powers of atoms. Whole powers of a bracket are multiplied out."""
    kept, opened = [], []
    for base, exponent in sorted(powers.items()):
        if base.head == Head.GUARD and (
            exponent >= 1 or (exponent < 0 and len(inside_of(base)) == 1)
        ):
            opened.append(inside_of(base) ** math.floor(exponent))
            exponent %= 1
        elif base.head == Head.POWER:  # of -1
            exponent %= 2
        if exponent:
            kept.append((base, 1 if base.head == Head.TEST else _whole(exponent)))
    return math.prod(opened, start=Poly({tuple(kept): _whole(coefficient)}))


def total(addends: Iterable[Poly]) -> Poly:
    sums: dict[Monomial, Rational] = {}
    for addend in addends:
        spend(len(addend) / 4)
        _accumulate(sums, addend)
    return Poly(sums)


def product(factors: Iterable[Poly]) -> Poly:
    return math.prod(sorted(factors, key=len), start=ONE)


def parted(term: Poly, name: str) -> tuple[Poly, dict[Term, Rational]]:
    """A monomial as the part that is free of a name, and the powers that depend on it."""
    [(powers, coefficient)] = term.coefficients.items()
    free = tuple(pair for pair in powers if name not in pair[0].free)
    return Poly({free: coefficient}), dict(pair for pair in powers if name in pair[0].free)


def shape(term: Poly, x: Term) -> tuple[Poly, Rational, Poly, dict[Term, Rational]]:
    """The c, n, u and other powers of a monomial c * x^n * exp(u) * ..., where c is free of x."""
    outside, inside = parted(term, x.name)
    degree = inside.pop(x, 0)
    exponent = total(inside_of(base) * e for base, e in inside.items() if base.head == Head.EXP)
    return outside, degree, exponent, {b: e for b, e in inside.items() if b.head != Head.EXP}


def _accumulate(sums: dict[Monomial, Rational], addend: Poly) -> None:
    for powers, coefficient in addend.coefficients.items():
        if value := sums.get(powers, 0) + coefficient:
            sums[powers] = _whole(value)
        else:
            del sums[powers]


def _whole(value: Rational) -> Rational:
    """An int where possible, as those are much faster than Fractions."""
    return value.numerator if value.denominator == 1 else value


def common_measure(values: Collection[Rational]) -> Fraction:
    """The largest number of which all the values are whole multiples."""
    numerators = math.gcd(*(value.numerator for value in values))
    return Fraction(numerators, math.lcm(*(value.denominator for value in values)))


def _weight(value: Rational) -> int:
    return 1 + bits(value) // 512


def _power_of_number(value: Rational, exponent: int) -> Rational:
    if (bits(value) - 1) * abs(exponent) > MAX_BITS:
        raise Stuck
    return Fraction(value) ** exponent if value != 1 else 1
