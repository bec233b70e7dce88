"""The numeric opinion: a search for a point where the claim fails.

The points are seeded: plain ones, special ones, the ends of the domain, and its landmarks.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, cycle, islice, pairwise
from random import Random
from typing import Any

import sympy
from sympy import Expr, Rational, S

from . import numbers
from .algebra import Need, is_met, landmarks, needs_of, roots
from .calculus import CalculusPoint
from .cases import CONSTANTS, Case, Claim
from .effort import attempt
from .evaluation import DIGITS, Point
from .expressions import (
    CALCULUS,
    SIGNS,
    Comparison,
    Slope,
    ordinary,
    put,
    slope_formula,
    symbols_in,
)
from .numbers import Undefined, Unsure
from .scope import Value, Vector

TRIES = 6
MAX_LINES, MAX_LANDMARKS, MAX_PARTS, MAX_MOVED = 10, 8, 60, 4
DRAWING_CALLS, SEEKING_CALLS, MAX_FAILURES = 100_000, 80_000, 2
POINTS, POINTS_WITH_CALCULUS, POINTS_IN_A_CASE = 24, 4, 2
POINT_CALLS, LARGE_CASE_CALLS, NEED_CALLS = 2_000_000, 150_000, 100_000
THOROUGH_DIGITS, CONSTANT_DIGITS = 160, 1000
MAX_ENTRIES_SHOWN = 8

Values = dict[Expr, Expr]
Style = Callable[[Random], Expr]


def _plain(random: Random) -> Expr:
    return Rational(random.choice((-1, 1, 1)) * random.randint(1, 290), 97)


def _special(random: Random) -> Expr:
    return random.choice((S.Zero, S.Zero, S.One, S.One, S.NegativeOne, S.Half, S(2), S(-2), S(3)))


def _extreme(random: Random) -> Expr:
    return _plain(random) * S(10) ** random.choice((-6, -3, -2, 1, 2, 3))


def _mixed(random: Random) -> Expr:
    return random.choice((_plain, _special))(random)


def _ones(_: Random) -> Expr:
    return S.One


_FIRST_STYLES = (_ones, _plain, lambda _: S.Zero, _extreme, _special, lambda _: S.Half)
_LATER_STYLES = (_special, _plain, _extreme, _mixed)


class Sampler:
    """It serves all the cases of one claim, so that between them they meet every style."""

    def __init__(self) -> None:
        self._random = Random(0)
        self._styles = chain(_FIRST_STYLES, cycle(_LATER_STYLES))
        self._lines: set[tuple[object, ...]] = set()
        self._failures = 0

    def drawn(self, case: Case, styles: Iterable[Style]) -> list[Values]:
        found = (attempt(DRAWING_CALLS, self._drawn, case, style) for style in styles)
        return [values for values in found if values is not None]

    def varied(self, case: Case, count: int) -> Iterator[Values]:
        """About `count` drawn points, and those on landmarks that no earlier case had."""
        drawn = self.drawn(case, islice(self._styles, count))
        seen = set()
        for values in chain(drawn, self._on_landmarks(case, drawn) if drawn else ()):
            if (key := frozenset(values.items())) not in seen:
                seen.add(key)
                yield values

    def _drawn(self, case: Case, style: Style) -> Values | None:
        """Each symbol in turn takes a value that meets the conditions which it completes."""
        for tries in range(TRIES):
            values: Values = {}
            for x in self._random.sample(case.symbols, len(case.symbols)):
                unset = set(case.symbols).difference(values) if case.conditions else set()
                due = [c for c in case.conditions if symbols_in(c.gap) & unset == {x}]
                wish = style(self._random) if tries < 2 else _mixed(self._random)
                options = self._options(x, wish, due, values, ends_first=style is not _plain)
                value = next((v for v in options if _fits(x, v, due, values)), None)
                if value is None:
                    break
                values[x] = value
            else:
                return values if all(map(CalculusPoint(values).meets, case.conditions)) else None
        return None

    def _options(
        self, x: Expr, wish: Expr, due: list[Comparison], values: Values, *, ends_first: bool
    ) -> Iterator[Expr]:
        if x.is_integer:
            wish = sympy.ceiling(wish if wish.is_Integer or abs(wish) > 3 else 3 * wish)
        yield wish
        ends = [root for c in due for root in roots(put(ordinary(c.gap), values), x)]
        ends = sorted({*ends, *([S.Zero] if x.is_positive else [])}, key=float)
        distance = abs(wish) or S.One
        share = distance / (1 + distance)
        near = [a + (b - a) * share for a, b in pairwise(ends)]
        near += [end + way * distance for end in ends for way in (1, -1)]
        self._random.shuffle(ends)
        is_end = ends_first and self._random.random() < 0.5
        for option in [*ends, *near] if is_end else [*near, *ends]:
            yield from (sympy.floor(option), sympy.ceiling(option)) if x.is_integer else (option,)
        yield from (_mixed(self._random) for _ in range(TRIES))

    def _on_landmarks(self, case: Case, drawn: list[Values]) -> Iterator[Values]:
        marks = [mark for mark in self._sought(_landmarks(case)) if _is_short(mark)]
        needs = needs_of(case.left, case.right)
        for x in case.symbols:
            own = [mark for mark in marks if x in symbols_in(mark)][:MAX_LANDMARKS]
            line = (x, *own, *(need for need in needs if x in symbols_in(need.subject)))
            if not own or line in self._lines or len(self._lines) >= MAX_LINES:
                continue
            self._lines.add(line)
            for start in self._random.sample(drawn, min(len(drawn), len(case.symbols), 2)):
                yield from self._sought(_along(case, start, x, own))
        for mark in marks[:MAX_LANDMARKS]:
            if 1 < len(symbols_in(mark)) == len(case.symbols) <= MAX_MOVED:
                yield from self._sought(_turning_point(case, drawn[0], mark))

    def _sought(self, search: Iterator[Any]) -> list[Any]:
        """What it finds. Landmarks that prove costly are given up."""
        if self._failures >= MAX_FAILURES:
            return []
        found = attempt(SEEKING_CALLS, lambda: list(search))
        self._failures += found is None
        return found or []


def _landmarks(case: Case) -> Iterator[Expr]:
    for test in case.tests:
        if test.operator != "=" and not case.has(*CALCULUS):
            yield ordinary(test.gap)  # An inequality fails first where its sides meet.
    yield from dict.fromkeys((*landmarks(case.left), *landmarks(case.right)))
    yield from (ordinary(condition.gap) for condition in case.conditions)


def _is_short(mark: Expr) -> bool:
    return next(islice(sympy.preorder_traversal(mark), MAX_PARTS, None), None) is None


def _along(case: Case, start: Values, x: Expr, marks: list[Expr]) -> Iterator[Values]:
    """With x alone moved: to the zeros of these, between them, and where the sides come closest."""
    others = {y: value for y, value in start.items() if y != x}
    curves = [put(mark, others) for mark in marks]
    if case.tests[0].operator != "=":
        curves.append(slope_formula(curves[0], x))
    zeros = dict.fromkeys(root for curve in curves for root in roots(curve, x))
    roughly = (root if root.is_Rational else Rational(float(root)) for root in zeros)
    stops = sorted({*roughly, *([S.Zero] if x.is_positive else [])})
    stops = [stops[0] - 2, *stops, stops[-1] + 2] if zeros else []
    between = [((a + b) / 2).limit_denominator(int(100 / (b - a)) + 2) for a, b in pairwise(stops)]
    for value in [*zeros, *(map(sympy.floor, between) if x.is_integer else between)]:
        if _fits(x, value, case.conditions, others):
            yield {**others, x: value}


def _turning_point(case: Case, values: Values, mark: Expr) -> Iterator[Values]:
    """Each symbol in turn moves to where the landmark is level, as near a lone zero it is."""
    for x in case.symbols:
        others = {y: value for y, value in values.items() if y != x}
        level = roots(slope_formula(put(mark, others), x), x)
        fitting = (v for v in level if v.is_Rational and _fits(x, v, case.conditions, others))
        values = {**others, x: next(fitting, values[x])}
    yield values


def _fits(x: Expr, value: Expr, conditions: Iterable[Comparison], others: Values) -> bool:
    if (x.is_integer and not value.is_Integer) or (x.is_positive and not value.is_positive):
        return False
    return all(map(CalculusPoint({**others, x: value}).meets, conditions))


class Dispute(Exception):
    """The argument says where the claim fails, and how."""


class Search:
    def __init__(self) -> None:
        self._sampler = Sampler()
        self._held: dict[Case, list[Point]] = {}
        self.holds = self.unclear = 0  # counts of points
        self._has_suspicion = False  # whether a failure could be neither confirmed nor explained

    def glance(self, cases: list[Case]) -> None:
        for case in dict.fromkeys((cases[0], cases[len(cases) // 2], cases[-1])):
            self._try(case, self._sampler.drawn(case, [_plain]))

    def at_large_sizes(self, claim: Claim) -> None:
        styles = [_plain] if claim.operator == "=" else [_ones, _extreme]
        for size in claim.large_sizes:
            cases = attempt(LARGE_CASE_CALLS, claim.large_cases, size)
            if cases is None:
                return
            for case in cases:
                self._try(case, self._sampler.drawn(case, styles), calls=LARGE_CASE_CALLS)
                if case not in self._held:
                    return

    def thoroughly(self, cases: list[Case]) -> None:
        self.holds = self.unclear = 0
        is_slow = any(case.has(*CALCULUS) for case in cases)
        count = max(POINTS_IN_A_CASE, (POINTS_WITH_CALCULUS if is_slow else POINTS) // len(cases))
        for case in cases:
            self._try(case, self._sampler.varied(case, count), _most_digits(case))

    def is_convincing(self) -> bool:
        return self.holds > self.unclear and not self._has_suspicion and not self._missed_a_zero()

    def _missed_a_zero(self) -> bool:
        """Whether something that must not be 0 took both signs, with no point tried in between."""
        signs: dict[tuple[Need, Any], set[int | None]] = defaultdict(set)
        for case, points in self._held.items():
            for need in _never_zero(case):
                found = (attempt(NEED_CALLS, at.sign, need.subject) for at in points)
                signs[need, case.conditions].update(found)
        reached = {need for (need, _), its in signs.items() if 0 in its}
        return any(
            its >= {-1, 1} and need not in reached and not attempt(NEED_CALLS, is_met, need, given)
            for (need, given), its in signs.items()
        )

    def _try(
        self, case: Case, places: Iterable[Values], digits: int = DIGITS, calls: int = POINT_CALLS
    ) -> None:
        for values in places:
            holds = attempt(calls, _holds, case, point := CalculusPoint(values, digits=digits))
            if holds is False:
                holds = attempt(POINT_CALLS, _holds, case, point := point.finer())
                self._has_suspicion |= holds is None
            if holds is False:
                raise Dispute(attempt(POINT_CALLS, _described, case, point) or "at one point")
            if holds:
                self._held.setdefault(case, []).append(point)
                self.holds += 1
            else:
                self.unclear += 1


def _most_digits(case: Case) -> int:
    """Derivatives and limits multiply the digits by themselves."""
    if case.has(Slope, *CALCULUS):
        return DIGITS
    return THOROUGH_DIGITS if case.symbols else CONSTANT_DIGITS


def _holds(case: Case, point: Point) -> bool | None:
    """None if that is not clear."""
    if not all(map(point.meets, case.conditions)):
        return None
    try:
        for side in (case.left, case.right):  # One may be undefined while the other is unclear.
            with suppress(Unsure):
                point.extended(side)
        return all(map(point.passes, case.tests))
    except Undefined:
        return False


def _never_zero(case: Case) -> Iterator[Need]:
    unequal = SIGNS["!="]
    yield from (need for need in needs_of(case.left, case.right) if need.signs == unequal)
    yield from (Need(ordinary(test.gap), unequal) for test in case.tests if test.signs == unequal)


def _described(case: Case, point: Point) -> str:
    # An entry that the claim does not use may have any value.
    filled = CalculusPoint({**dict.fromkeys(case.spare, S.One), **point.values})
    names = sorted(name for name in case.values if case.values[name] not in CONSTANTS.values())
    where = ", ".join(f"{name} = {_text(case.values[name], filled)}" for name in names)
    left, right = (_text(side, point) for side in (case.left, case.right))
    finding = f"the left side is {left} and the right side is {right}"
    return f"at {where}: {finding}" if where else f"as {finding}"


def _text(value: Value, point: Point) -> str:
    if isinstance(value, Vector):
        subscripts = value.subscripts or range(0)
        shown = [_text(value[i], point) for i in subscripts[:MAX_ENTRIES_SHOWN]]
        return f"({', '.join(shown)}{', ...' if len(shown) < len(subscripts) else ''})"
    try:
        number = point.extended(value)
    except Undefined as error:
        return f"undefined ({error})"
    except Unsure:
        return "unclear"
    if isinstance(number, float):
        return "oo" if number > 0 else "-oo"
    return numbers.text(number)
