"""Bounds on atoms, from facts and from what each atom is, and the signs that follow from them."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from math import comb

from ...functions import Function
from ...functions.rounding import FLOOR
from ...semantics import builtins, terms
from ...semantics.domain import ANY_ENTRY
from ...semantics.terms import Head, Term, substitute
from ..algebra import atoms
from ..algebra.case import Bound, Case
from ..algebra.closed_sums import marginal_in
from ..algebra.extremes import EXTREMES, extreme_bounds
from ..algebra.floors import floor_bounds
from ..algebra.poly import ONE, ZERO, Poly, constant, inside_of, power_of, total
from ..algebra.sums import at, typical_term
from ..evaluator import known_values
from ..obstacles import Obstacle
from ..signs import (
    ANY,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Signs,
    is_one_sided,
    is_strict,
    of_sum,
    scaled,
    spelt,
    times,
)

MAX_DEGREE = 10
MAX_ELIMINATED = 6

SignsOf = Callable[[Poly], Signs]


class Bounds:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.from_facts: dict[Term, list[Bound]] = {}
        self.opened: dict[Term, tuple[Term, Poly]] = {}

    def any_term_of(self, base: Term) -> tuple[Term, Poly]:
        if base not in self.opened:
            self.opened[base] = typical_term(self.case, base)
        return self.opened[base]

    def add(self, poly: Poly, signs: Signs) -> None:
        """Solve an inequality for each atom that it is linear in."""
        if not signs or not is_one_sided(signs):
            return
        if is_strict(signs) and self.case.is_whole(poly):
            poly, signs = poly - min(signs), signs | {0}
        for base in poly.atoms:
            for bound in self._solved(poly, signs, base):
                known = self.from_facts.setdefault(base, [])
                if bound not in known:
                    known.append(bound)
                    self._pass_inside(base, bound)

    def _solved(self, poly: Poly, signs: Signs, base: Term) -> Iterator[Bound]:
        line = poly.linear_in(base)
        if line and is_strict(direction := self.case.plain_signs(line[0])):
            value = -line[1] * atoms.inverse(line[0])
            for side in scaled(signs, min(direction)) - {0} or (1, -1):
                yield Bound(side, value, 0 not in signs)

    def _pass_inside(self, base: Term, bound: Bound) -> None:
        """exp(u) > 2 says that u > log 2, and floor(u) <= 2 that u < 3."""
        if base.function is FLOOR:
            bound = bound if bound.side > 0 else Bound(-1, bound.value + 1, is_strict=True)
            value: Poly | None = bound.value
        else:
            value = self._argument_for(base, bound.value)
        if value is not None:
            signs = Signs({bound.side} if bound.is_strict else {bound.side, 0})
            self.case.note(inside_of(base) - value, signs)

    def _argument_for(self, base: Term, value: Poly) -> Poly | None:
        """The argument at which an increasing function has this value."""
        if base.head == Head.CALL:
            return next((x for x, y in self._landmarks(base, value) if y == value), None)
        if base.head == Head.LOG and not value.free:
            return atoms.exp(self.case, value)
        if base.head == Head.EXP and not value.free and self.case.has(value, POSITIVE):
            return atoms.log(self.case, value)
        return None

    def _landmarks(self, base: Term, among: Poly) -> Iterator[tuple[Poly, Poly]]:
        """If its function is increasing, other arguments and the values at them."""
        if not (function := base.function) or not function.is_increasing:
            return
        others = (other for other in among.atoms if other.function is function and other != base)
        points = [(inside_of(other), power_of(other)) for other in others]
        points += [
            (self.case.known(x), self.case.known(y)) for x, y in known_values(function).items()
        ]
        for x, y in points:
            yield x, y
            if function.parity and x:
                yield -x, y * function.parity

    def on(self, base: Term, among: Poly) -> list[Bound]:
        """The bounds on an atom of a polynomial."""
        found = list(self.from_facts.get(base, ()))
        with suppress(Obstacle):
            found.extend(self._own(base, among))
        return found

    def _own(self, base: Term, among: Poly) -> Iterator[Bound]:
        case = self.case
        if base in case.setting.spans:
            first, last = case.span(base)
            yield from (Bound(1, first), Bound(-1, last))
        elif base.head == Head.VARIABLE:
            yield from _among(case.domain.choices.get(base.name, ()))
        elif base.head == Head.ENTRY and base.name in case.domain.vectors:
            yield from self._of_entry(base)
        elif base.head == Head.TEST:
            yield from (Bound(1, ZERO), Bound(-1, ONE))
        elif base.head == Head.POWER:
            yield from (Bound(1, -ONE), Bound(-1, ONE))
        elif base.head == Head.EXP:
            yield from self._of_exp(inside_of(base))
        elif base.head == Head.LOG:
            yield from self._of_log(inside_of(base))
        elif base.head in EXTREMES:
            yield from extreme_bounds(case, base, among)
        elif base.head == Head.SUM:
            yield from self._of_sum(base, among)
            if marginal_in(case, inside_of(base), base.parts[1]):
                yield Bound(-1, ONE)
        elif base.function:
            yield from self._of_call(base, base.function, among)

    def _of_call(self, base: Term, function: Function, among: Poly) -> Iterator[Bound]:
        case, argument = self.case, inside_of(base)
        if function is FLOOR:
            yield from floor_bounds(case, argument)
        if function.positive_if:
            test = builtins.at(function, function.positive_if, argument.term)
            if case.has(case.known(test.parts[0]), spelt(test.name)):
                yield Bound(1, ONE) if case.is_whole_atom(base) else Bound(1, ZERO, is_strict=True)
        for place, value in self._landmarks(base, among):
            if is_one_sided(signs := case.signs(argument - place)):
                yield from (Bound(side, value, 0 not in signs) for side in signs - {0})
        if function.limits and function.is_increasing:
            for side, limit in zip((1, -1), function.limits, strict=True):
                yield Bound(side, case.known(builtins.at(function, limit, terms.ZERO)), True)
        else:
            ends = zip((1, -1), function.bounds, strict=True)
            yield from (Bound(side, constant(end)) for side, end in ends if end is not None)

    def _of_entry(self, base: Term) -> Iterator[Bound]:
        case = self.case
        vector = case.domain.vectors[base.name]
        yield from _among(vector.choices)
        for test in vector.tests:
            signs = spelt(test.name)
            if is_one_sided(signs):
                subject = case.normal(substitute(test.parts[0], {ANY_ENTRY.name: base}))
                yield from self._solved(subject, signs, base)
        if vector.kind == "simplex":
            others = case.known(terms.mul(*vector.sizes)) - 1
            yield Bound(-1, ONE, case.has(others, POSITIVE))

    def _of_exp(self, exponent: Poly) -> Iterator[Bound]:
        signs = self.case.signs(exponent)
        if is_one_sided(signs):
            yield from (Bound(side, ONE, 0 not in signs) for side in signs - {0})
        if -1 in signs:
            yield Bound(1, ZERO, True)
        yield Bound(1, exponent + 1, 0 not in signs)

    def _of_log(self, argument: Poly) -> Iterator[Bound]:
        signs = self.case.signs(argument - 1)
        if is_one_sided(signs):
            yield from (Bound(side, ZERO, 0 not in signs) for side in signs - {0})
        yield Bound(-1, argument - 1, signs <= NONZERO)
        yield Bound(1, ONE - atoms.inverse(argument), signs <= NONZERO)

    def _of_sum(self, base: Term, among: Poly) -> Iterator[Bound]:
        """A sum of terms that are not negative is at least any one of them."""
        case, (bound, body) = self.case, self.any_term_of(base)
        signs = case.plain_signs(power_of(base))
        if not case.has(body, NONNEGATIVE):
            return
        first, last = case.span(bound)
        is_strict = case.has(body, POSITIVE) and case.has(last - first, POSITIVE)
        entries = (part for part in among.term.walk() if part.head == Head.ENTRY)
        for place in sorted({s for part in entries for s in part.parts if s.free <= among.free}):
            gaps = case.known(place) - first, last - case.known(place)
            if all(case.has(gap, NONNEGATIVE) for gap in gaps):
                yield Bound(1, at(case, body, bound, place), is_strict)
        yield Bound(1, ZERO, 0 not in signs)


def _among(choices: tuple[Term, ...]) -> Iterator[Bound]:
    if choices and all(choice.head == Head.NUMBER for choice in choices):
        values = [choice.value for choice in choices]
        yield Bound(1, constant(min(values)))
        yield Bound(-1, constant(max(values)))


def eliminations(
    case: Case, poly: Poly, done: frozenset[Term], search: Callable[..., Signs]
) -> Iterator[Signs]:
    """Each set yielded holds all the signs of the polynomial."""
    if len(done) >= MAX_ELIMINATED:
        return
    # Larger atoms go first, since their bounds are written in smaller ones.
    for base in sorted(poly.atoms, key=lambda base: -base.size):
        if not base.free or not (coefficients := poly.polynomial_in(base, MAX_DEGREE)):
            continue
        signs_of = partial(search, eliminated=done | {base})
        bounds = [b for b in case.bounds_on(base, poly) if done.isdisjoint(b.value.atoms)]
        bounds.sort(key=lambda bound: len(bound.value.atoms))
        lower, upper = ([bound for bound in bounds if bound.side == side] for side in (1, -1))
        for bound in bounds:
            yield _beyond(coefficients, bound, signs_of)
        for low, high in product(lower, upper):
            yield _between(coefficients, low, high, signs_of)
        if len(coefficients) == 3:
            yield _quadratic(coefficients, signs_of)


def _beyond(coefficients: list[Poly], bound: Bound, signs_of: SignsOf) -> Signs:
    """Write the atom as the bound plus or minus t, where t is not negative."""
    distance = POSITIVE if bound.is_strict else NONNEGATIVE

    def signs_of_term(k: int) -> Signs:
        higher = enumerate(coefficients[k:], k)
        shifted = total(c * bound.value ** (n - k) * comb(n, k) for n, c in higher)
        return scaled(times(signs_of(shifted), distance if k else POSITIVE), bound.side**k)

    return of_sum(map(signs_of_term, reversed(range(len(coefficients)))))


def _between(coefficients: list[Poly], low: Bound, high: Bound, signs_of: SignsOf) -> Signs:
    """Write the atom as u*low + v*high with u + v = 1, and expand in powers of u and v."""
    degree = len(coefficients) - 1
    found: dict[int, Signs] = {}

    def signs_of_term(k: int) -> Signs:
        found[k] = signs_of(
            total(
                c * low.value ** (n - j) * high.value**j * (comb(n, j) * comb(degree - n, k - j))
                for n, c in enumerate(coefficients)
                for j in range(min(n, k) + 1)
            )
        )
        never_zero = (k == 0 or low.is_strict) and (k == degree or high.is_strict)
        return times(found[k], POSITIVE if never_zero else NONNEGATIVE)

    signs = of_sum(map(signs_of_term, range(degree + 1)))
    if signs != ANY and is_strict(found[0]) and is_strict(found[degree]):
        return signs - NIL
    return signs


def _quadratic(coefficients: list[Poly], signs_of: SignsOf) -> Signs:
    c, b, a = coefficients
    if not is_strict(opening := signs_of(a)):
        return ANY
    discriminant = signs_of(b * b - a * c * 4)
    return opening | (discriminant & NIL) if discriminant <= NONPOSITIVE else ANY
