"""What follows from the record of a primitive function: its values, and identities.

Its calls are atoms that may depend on each other, as sin(x)² + cos(x)² = 1 does, and they may
be neither monotone nor one-to-one. So a normal form that is not 0 may have the value 0 throughout.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING

from ...engine.functions import Function
from ...formula import builtins, terms
from ...formula.slopes import derivative
from ...formula.terms import Head, Term
from ..algebra.factoring import is_zero
from ..algebra.poly import Monomial, Poly, atom, inside_of, power_of
from ..algebra.sums import at
from ..obstacles import Obstacle
from ..signs import ANY, Signs

if TYPE_CHECKING:
    from ..case import Case

MAX_EQUATIONS = 12


def call(case: Case, function: Function, argument: Poly) -> Poly:
    """A primitive at an argument in its domain."""

    def atom_at(place: Poly) -> Poly:
        return power_of(atom(Head.CALL, place, name=function.name))

    for place, value in () if argument.free else _values(function):
        if argument == case.known(place):
            return case.known(value)
        if -argument == case.known(place):
            u = power_of(terms.fresh("u"))
            for parity in (1, -1):
                if _vanishes(case, atom_at(-u) - atom_at(u) * parity):
                    return case.known(value) * parity
    return atom_at(argument)


@cache
def _values(function: Function) -> list[list[Term]]:
    pairs = function.values.items()
    return [[builtins.at(function, text, terms.ZERO) for text in pair] for pair in pairs]


def steady(case: Case, poly: Poly) -> Signs:
    """What does not change with a part of its arguments has the signs it has when that is 0."""
    for part in _parts_of_arguments(poly):
        if (value := _steady_value(case, poly, part)) is not None:
            return case.signs(value)
    return ANY


def _vanishes(case: Case, poly: Poly) -> bool:
    for part in _parts_of_arguments(poly)[:1]:
        value = _steady_value(case, poly, part)
        return value is not None and _vanishes(case, value)
    return is_zero(poly)


def _parts_of_arguments(poly: Poly) -> list[Monomial]:
    """Constants come last, since the record may have values for them."""
    arguments = (inside_of(base) for base in poly.atoms if base.head == Head.CALL)
    parts = {part for argument in arguments for part in argument.coefficients}
    return sorted(parts, key=lambda part: (not any(base.free for base, _ in part), part))


def _steady_value(case: Case, poly: Poly, part: Monomial) -> Poly | None:
    """The value with 0 for this part of the arguments, if any real u there gives the same.

    The change and its derivatives by u must be defined for every u and be 0 at u = 0, until one is
    a linear combination of those before it. They then solve y' = Ay with y(0) = 0, so they are 0.
    """
    u = terms.fresh("u")

    def moved(term: Term) -> Term:
        if term not in poly.atoms:
            return term.over(tuple(map(moved, term.parts)))
        if term.head != Head.CALL:
            return term
        argument = inside_of(term)
        shift = (power_of(u) - Poly({part: 1})) * argument.coefficients.get(part, 0)
        return term.over(((argument + shift).term,))

    with suppress(Obstacle):
        function = case.normal(moved(poly.term))
        start = at(case, function, u, terms.ZERO)
        change, earlier = function - start, dict[Monomial, Poly]()
        while change and len(earlier) < MAX_EQUATIONS:
            if not _vanishes(case, at(case, change, u, terms.ZERO)):
                return None
            lead, size = max(change.coefficients.items())
            earlier[lead] = change * (1 / Fraction(size))
            change = case.normal(derivative(change.term, u))
            for lead, other in earlier.items():
                change -= other * change.coefficients.get(lead, 0)
        return None if change else start
    return None
