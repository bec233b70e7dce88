"""Seeded points of a case: plain ones, special ones, the ends of the domain, and its landmarks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, cycle, islice, pairwise
from random import Random
from typing import Any

import sympy
from sympy import Expr, Rational, S

from .algebra import landmarks, needs_of, roots
from .calculus import CalculusPoint
from .cases import Case
from .effort import attempt
from .equations import Solution, plain_zero, solved
from .expressions import CALCULUS, Comparison, ordinary, put, slope_formula, symbols_in

TRIES, BRANCHES = 6, 3
MAX_LINES, MAX_LANDMARKS, MAX_PARTS, MAX_MOVED = 10, 8, 60, 4
DRAWING_CALLS, SOLVING_CALLS, SEEKING_CALLS, MAX_FAILURES = 100_000, 300_000, 80_000, 2

Values = dict[Expr, Expr]
Style = Callable[[Random], Expr]


def plain(random: Random) -> Expr:
    return Rational(random.choice((-1, 1, 1)) * random.randint(1, 290), 97)


def _special(random: Random) -> Expr:
    return random.choice((S.Zero, S.Zero, S.One, S.One, S.NegativeOne, S.Half, S(2), S(-2), S(3)))


def extreme(random: Random) -> Expr:
    return plain(random) * S(10) ** random.choice((-6, -3, -2, 1, 2, 3))


def _mixed(random: Random) -> Expr:
    return random.choice((plain, _special))(random)


def ones(_: Random) -> Expr:
    return S.One


_FIRST_STYLES = (ones, plain, lambda _: S.Zero, extreme, _special, lambda _: S.Half)
_LATER_STYLES = (_special, plain, extreme, _mixed)


class Sampler:
    """It serves all the cases of one claim, so that between them they meet every style."""

    def __init__(self) -> None:
        self._random = Random(0)
        self._styles = chain(_FIRST_STYLES, cycle(_LATER_STYLES))
        self._lines: set[tuple[object, ...]] = set()
        self._solutions: dict[object, Solution | None] = {}
        self._failures = 0

    def drawn(self, case: Case, styles: Iterable[Style]) -> list[Values]:
        return [values for style in styles if (values := self._drawn(case, style)) is not None]

    def varied(self, case: Case, count: int) -> Iterator[Values]:
        """About `count` drawn points, and those on landmarks that no earlier case had."""
        drawn = self.drawn(case, islice(self._styles, count))
        seen = set()
        for values in chain(drawn, self._on_landmarks(case, drawn) if drawn else ()):
            if (key := frozenset(values.items())) not in seen:
                seen.add(key)
                yield values

    def _drawn(self, case: Case, style: Style) -> Values | None:
        """Symbols that are drawn one by one meet several equations only at trivial points."""
        ways = [self._one_by_one]
        if any(c.operator == "=" and len(symbols_in(c.gap)) > 1 for c in case.conditions):
            ways.insert(style in (ones, _special), self._on_equations)
        found = (way(case, style) for way in ways)
        return next((values for values in found if values is not None), None)

    def _one_by_one(self, case: Case, style: Style) -> Values | None:
        tries = (self._completed({}, case.symbols, case.conditions, each) for each in _tries(style))
        return attempt(DRAWING_CALLS, _first_allowed, case, tries)

    def _completed(
        self, start: Values, symbols: Sequence[Expr], conditions: Sequence[Comparison], style: Style
    ) -> Values | None:
        """Each symbol in turn takes a value that meets the conditions which it completes."""
        values = dict(start)
        for x in self._random.sample(symbols, len(symbols)):
            unset = set(symbols).difference(values) if conditions else set()
            due = [c for c in conditions if symbols_in(c.gap) & unset == {x}]
            options = self._options(x, style(self._random), due, values, style is not plain)
            if (value := next((v for v in options if _fits(x, v, due, values)), None)) is None:
                return None
            values[x] = value
        return values

    def _on_equations(self, case: Case, style: Style) -> Values | None:
        key = case.conditions, self._random.randrange(BRANCHES)
        if key not in self._solutions:
            self._solutions[key] = attempt(SOLVING_CALLS, solved, case.conditions, self._random)
        if not (solution := self._solutions[key]):
            return None
        tries = (self._on_solution(case, solution, each) for each in _tries(style))
        return attempt(DRAWING_CALLS, _first_allowed, case, tries)

    def _on_solution(self, case: Case, solution: Solution, style: Style) -> Values | None:
        values: Values = {}
        for gap in solution.unsolved:
            unset = [x for x in case.symbols if x in symbols_in(gap) and x not in values]
            values |= self._on_surface(put(gap, values), unset, style)
        rest = [x for x in case.symbols if x not in values and x not in solution.formulas]
        bounds = [Comparison(x, ">", S.Zero) for x in solution.formulas if x.is_positive]
        bounds += [c for c in case.conditions if c.operator != "="]
        bounds = [
            Comparison(put(ordinary(c.gap), solution.formulas), c.operator, S.Zero) for c in bounds
        ]
        if (found := self._completed(values, rest, bounds, style)) is None:
            return None
        return found | {x: put(formula, found) for x, formula in solution.formulas.items()}

    def _on_surface(self, gap: Expr, symbols: list[Expr], style: Style) -> Values:
        """Where a drawn line meets the zeros of the gap, if it does."""
        t, start = sympy.Symbol("(along)", real=True), plain_zero(gap, symbols)
        line = {x: start[x] + t * style(self._random) for x in symbols}
        stops = [stop for stop in roots(sympy.expand(put(gap, line)), t) if stop != 0] or [S.Zero]
        stop = self._random.choice(stops)
        return {x: put(value, {t: stop}) for x, value in line.items()}

    def _options(
        self, x: Expr, wish: Expr, due: list[Comparison], values: Values, ends_first: bool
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
        needs = needs_of(*case.sides)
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


def _tries(style: Style) -> list[Style]:
    return [style, style, *[_mixed] * (TRIES - 2)]


def _first_allowed(case: Case, tries: Iterable[Values | None]) -> Values | None:
    for values in tries:
        if values is None or not all(_suits(x, value) for x, value in values.items()):
            continue
        if all(map(CalculusPoint(values).meets, case.conditions)):
            return values
    return None


def _landmarks(case: Case) -> Iterator[Expr]:
    for test in case.tests:
        if test.operator != "=" and not case.has(*CALCULUS):
            yield ordinary(test.gap)  # An inequality fails first where its sides meet.
    yield from dict.fromkeys(chain(*map(landmarks, case.sides)))
    yield from (ordinary(condition.gap) for condition in case.conditions)


def _is_short(mark: Expr) -> bool:
    return next(islice(sympy.preorder_traversal(mark), MAX_PARTS, None), None) is None


def _along(case: Case, start: Values, x: Expr, marks: list[Expr]) -> Iterator[Values]:
    """With x alone moved: to the zeros of these, between them, and where the sides come closest."""
    others = {y: value for y, value in start.items() if y != x}
    curves = [put(mark, others) for mark in marks]
    if case.is_inequality:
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
    return _suits(x, value) and all(map(CalculusPoint({**others, x: value}).meets, conditions))


def _suits(x: Expr, value: Expr) -> bool:
    """Whether the value is what the symbol assumes."""
    if x.is_integer and not value.is_Integer:
        return False
    return bool(value.is_positive if x.is_positive else value.is_real)
