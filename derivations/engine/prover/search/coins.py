"""Points in which some unknowns are probabilities. Chance meets few facts, so each is chosen in the
range that a linear program leaves it, once those before it are fixed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from ...semantics.domain import Domain
from ...semantics.statements import conjuncts, is_relation
from ...semantics.terms import Head, Rational, Term, variable
from ..algebra.poly import ONE, Monomial, Poly, constant, power_of, total
from ..evaluator import Assigned, Evaluator, Point
from ..obstacles import Obstacle, Stuck
from ..programs import SIDE, Program, Row
from .samples import NoValue, Sampler
from .trials import meets

# How far inside a strict inequality a point is kept: the first of these that leaves room.
MARGINS = tuple(Fraction(1, n) for n in (4, 10, 100, 10**4, 10**8, 10**30))
SHARES = tuple(Fraction(*pair) for pair in ((1, 2), (1, 4), (3, 4), (1, 3), (1, 10)))


class _Constraint(NamedTuple):
    poly: Poly
    signs: str  # "0", "+" or "+0"


class CoinSampler(Sampler):
    def __init__(
        self,
        domain: Domain,
        names: Iterable[str],
        conditions: list[Term],
        sizes: Mapping[str, int],
        late: Collection[str],
    ) -> None:
        """`sizes` has each probability, with the number of events that it is of. The names in
        `late` may be drawn after them."""
        self.sizes, self.unknowns, self.late = sizes, list(sizes), late
        self.draws = 0
        super().__init__(domain, set(names).difference(self.unknowns), conditions, conditions)

    def sample(self, boldness: float, *, short: bool = False, is_generic: bool = False) -> Point:
        """By turns, the other numbers are drawn first, or last to suit the probabilities."""
        self.draws += 1
        self.boldness, self.short, self.is_generic = boldness, short, is_generic
        domain = self.domain
        late = set(self.late).difference(
            domain.whole, domain.choices, domain.vectors, domain.functions
        )
        point = self.completed({}, [x for x in self.names if self.draws % 2 or x not in late])
        point |= self.probabilities(point)
        point = self.completed(point, [name for name in self.names if name not in point])
        if not meets(self.conditions, point):
            raise NoValue(self.unknowns[0])
        return point

    def probabilities(self, point: Point) -> dict[str, Assigned]:
        tests = (each for test in self.conditions for each in conjuncts(test) if is_relation(each))
        constraints = [each for test in tests for each in self.constraint(test, point)]
        # A product may be linear only once the right one of its factors is fixed.
        order = sorted(self.shuffled(self.unknowns), key=self.sizes.__getitem__)
        waiting, found = list(map(variable, order)), dict[str, Assigned]()
        while waiting:
            unknown = _next_to_fix(waiting, constraints)
            found[unknown.name] = value = self.within(*_range(unknown, constraints), unknown)
            waiting.remove(unknown)
            constraints = [_Constraint(_at(x.poly, unknown, value), x.signs) for x in constraints]
        return found

    def constraint(self, test: Term, point: Point) -> Iterator[_Constraint]:
        """A divisor is taken to be positive, as a probability is. The point is checked anyway."""
        unset = test.free - point.keys()
        if unset and unset <= set(self.unknowns) and test.name != "+-":
            with suppress(Obstacle):
                top, _ = _as_fraction(test.parts[0], Evaluator(point))
                yield _Constraint(-top if "-" in test.name else top, _upwards(test.name))

    def within(self, low: Rational, high: Rational, unknown: Term) -> Rational:
        """The ends make tables with few outcomes, but a single event at an end shows little."""
        if self.is_generic:
            return low + (high - low) * Fraction(self.random.randrange(1, 13), 13)
        roll = self.random.random() if self.draws % 3 != 1 else 0  # some draws are the plainest
        if roll > 0.8 if self.sizes[unknown.name] == 1 else roll < 0.8:
            return self.random.choice((low, high))
        plain = [share for share in SHARES if low <= share <= high] or [Fraction(low + high, 2)]
        return plain[int(len(plain) * roll**2)]


def _upwards(signs: str) -> str:
    return "0" if signs == "0" else "+0" if "0" in signs else "+"


def _as_fraction(term: Term, known: Evaluator) -> tuple[Poly, Poly]:
    if term.free <= known.point.keys():
        if not isinstance(number := known(term), Rational):
            raise Stuck
        return constant(number), ONE
    match term:
        case Term(Head.VARIABLE):
            return power_of(term), ONE
        case Term(Head.GUARD, (value, *_)):
            return _as_fraction(value, known)
        case Term(Head.POWER, (base, Term(Head.NUMBER) as power)) if power.value.denominator == 1:
            top, bottom = _as_fraction(base, known)[:: 1 if power.value > 0 else -1]
            return top ** abs(int(power.value)), bottom ** abs(int(power.value))
        case Term(Head.ADD | Head.MUL, (first, *others)):
            top, bottom = _as_fraction(first, known)
            for a, b in (_as_fraction(other, known) for other in others):
                if term.head == Head.MUL:
                    top, bottom = top * a, bottom * b
                elif b == bottom:
                    top += a
                else:
                    top, bottom = top * b + a * bottom, bottom * b
            return top, bottom
    raise Stuck


def _next_to_fix(waiting: list[Term], constraints: list[_Constraint]) -> Term:
    """One that an equation settles, or else one that keeps a constraint from being linear."""
    equations = (each.poly for each in constraints if each.signs == "0")
    if lone := next((x for x in equations if len(x.atoms) == 1 and _is_linear(x)), None):
        return lone.atoms[0]
    monomials = (powers for each in constraints for powers in each.poly.coefficients)
    curved = {base for powers in monomials if _degree(powers) > 1 for base, _ in powers}
    return next((unknown for unknown in waiting if unknown in curved), waiting[0])


def _degree(powers: Monomial) -> Rational:
    return sum(exponent for _, exponent in powers)


def _is_linear(poly: Poly) -> bool:
    return all(_degree(powers) <= 1 for powers in poly.coefficients)


def _range(unknown: Term, constraints: list[_Constraint]) -> tuple[Rational, Rational]:
    """Each product of unknowns counts as one more, so the range may be too wide."""
    for poly, signs in constraints:
        if signs == "0" and poly.atoms == (unknown,) and (line := poly.linear_in(unknown)):
            value = -Fraction(line[1].number or 0) / (line[0].number or 1)
            return value, value
    for margin in MARGINS:
        columns: dict[object, int] = {(): SIDE, ((unknown, 1),): 0}
        rows: list[Row] = []
        for n, (poly, signs) in enumerate(constraints):
            if not poly.atoms:
                continue
            row = {columns.setdefault(m, len(columns)): c for m, c in poly.coefficients.items()}
            row[SIDE] = (margin if signs == "+" else 0) - row.get(SIDE, 0)
            rows.append(row | ({columns.setdefault(n, len(columns)): -1} if signs != "0" else {}))
        if (program := Program(rows)).is_feasible:
            low, high = (program.farthest({0: way}).get(0, 0) for way in (-1, 1))
            return low, high
    raise NoValue(unknown.name)


def _at(poly: Poly, unknown: Term, value: Rational) -> Poly:
    if unknown not in poly.atoms:
        return poly
    return total(part * value ** int(power) for power, part in poly.by_powers_of(unknown).items())
