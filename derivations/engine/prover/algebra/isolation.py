"""The moves of solving for a name. Each trades a polynomial for a simpler one of the same sign."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from ...semantics import terms
from ...semantics.terms import Head, Term
from ..evaluator import known_values
from ..obstacles import Split, Stuck
from ..signs import NONNEGATIVE
from . import atoms
from .case import Case
from .factors import is_zero
from .poly import ZERO, Monomial, Poly, common_measure, inside_of, power_of, total

MAX_EXPONENT = 8


def sure_sign(case: Case, poly: Poly) -> int:
    """The one sign that it has throughout the case, which is to be cut finer if it has several."""
    signs = case.signs(poly)
    if len(signs) != 1:
        raise Split(poly.term) if signs else Stuck
    return min(signs)


@dataclass(frozen=True)
class Isolation:
    case: Case
    name: str
    sign: Callable[[Poly], int]  # as `sure_sign`

    def step(self, factor: Poly) -> Term | None:
        """A term with the factor's sign, in which the name lies less deep."""
        if (lone := factor.lone_atom) and lone.head == Head.GUARD:
            return inside_of(lone).term
        holders = [base for base in factor.atoms if self.name in base.free]
        moves = (
            self.square,
            self.complete_square,
            self.exponentiate,
            self.take_logs,
            self.undo_increasing,
        )
        found = (move(factor, holders) for move in moves if holders)
        return next((term for term in found if term is not None), None)

    def square(self, poly: Poly, holders: list[Term]) -> Term | None:
        """If a and b have opposite signs, a*sqrt(u) + b has that of a times that of a²u - b²."""
        for base in holders:
            groups = poly.by_powers_of(base)
            if base.head != Head.EXP and groups.keys() == {0, Fraction(1, 2)}:
                a, b = groups[Fraction(1, 2)], groups[0]
                side, other = self.sign(a), self.sign(b)
                if other and side != -other:
                    return terms.number(other)
                return ((a * a * power_of(base) - b * b) * side).term
        return None

    def complete_square(self, poly: Poly, holders: list[Term]) -> Term | None:
        """4a(au² + bu + c) is (2au + b)² less the discriminant."""
        if len(holders) > 1 or len(coefficients := poly.polynomial_in(holders[0], 2)) != 3:
            return None
        c, b, a = coefficients
        if not (opening := self.sign(a)):
            return (b * power_of(holders[0]) + c).term
        discriminant = b * b - a * c * 4
        if not self.case.has(discriminant, NONNEGATIVE) and self.sign(discriminant) < 0:
            return terms.number(opening)
        distance = terms.absolute((a * power_of(holders[0]) * 2 + b).term)
        radius = terms.power(discriminant.term, terms.HALF)
        return terms.mul(terms.number(opening), terms.subtract(distance, radius))

    def exponentiate(self, poly: Poly, holders: list[Term]) -> Term | None:
        """u has the sign of exp(u) - 1, which is free of logs if their weights are whole."""
        weights, rest = {}, poly
        for base in holders:
            if base.head != Head.LOG or not (line := rest.linear_in(base)):
                return None
            weights[base], rest = line[0].primitive, line[1]
        measure = common_measure([scale for scale, _ in weights.values()])
        counts = {base: scale / measure for base, (scale, _) in weights.items()}
        units = {common * measure for _, common in weights.values()}
        if len(units) > 1 or max(map(abs, counts.values())) > MAX_EXPONENT:
            return None
        if not (side := self.sign(unit := units.pop())):
            return rest.term
        logs = total(power_of(base) * count for base, count in counts.items())
        ratio = atoms.exp(self.case, logs) - atoms.exp(self.case, -rest * atoms.inverse(unit))
        return (ratio * side).term

    def take_logs(self, poly: Poly, holders: list[Term]) -> Term | None:
        """For positive a and b, a - b has the sign of log a - log b."""
        groups: dict[Monomial, Poly] = {}
        for term in poly.monomials():
            [powers] = term.coefficients
            deep = tuple((b, e) for b, e in powers if b in holders and _is_deep(b, e, holders))
            groups[deep] = groups.get(deep, ZERO) + term
        if len(groups) != 2:
            return None
        a, b = groups.values()
        side, other = self.sign(a), self.sign(b)
        if side * other >= 0:
            return terms.number(side or other)
        return ((atoms.log(self.case, a * side) - atoms.log(self.case, b * other)) * side).term

    def undo_increasing(self, poly: Poly, holders: list[Term]) -> Term | None:
        """f(u) - f(v) has the sign of u - v, if f rises on the whole line."""
        base, case = holders[0], self.case
        function, line = base.function, poly.linear_in(base)
        if base.head != Head.CALL or not (function and function.is_increasing and line):
            return None
        others = [each for each in poly.atoms if each != base and each.function == function]
        values = {each.parts[0]: each for each in others} | known_values(function)
        for place, value in values.items():
            if is_zero(line[0] * case.known(value) + line[1]):
                return ((inside_of(base) - case.known(place)) * self.sign(line[0])).term
        return None


def _is_deep(base: Term, exponent: Fraction | int, holders: list[Term]) -> bool:
    """An exponential, a root, or a power of all that holds the name."""
    is_power = len(holders) == 1 and exponent != 1
    return base.head == Head.EXP or exponent.denominator > 1 or is_power
