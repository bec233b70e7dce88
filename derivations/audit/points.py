"""Seeded points of a case's domain: plain ones, special ones, its ends, and its landmarks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import cycle, islice, pairwise
from random import Random

import sympy
from sympy import Expr, Rational, S

from .cases import Case
from .evaluation import Point
from .literal import Comparison, symbols_in
from .ordinary import CALCULUS, ordinary, put, slope_formula
from .roots import landmarks, roots

TRIES = 6
MAX_LANDMARKS = 24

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


def _always(value: Expr) -> Style:
    return lambda _: value


_FIRST_STYLES = (_always(S.One), _plain, _always(S.Zero), _extreme, _special, _always(S.Half))
_LATER_STYLES = (_special, _plain, _extreme, _mixed)


class Sampler:
    """It serves all the cases of one claim, so that between them they meet every style."""

    def __init__(self) -> None:
        self._random = Random(0)
        self._styles = (s for styles in (_FIRST_STYLES, cycle(_LATER_STYLES)) for s in styles)
        self._visited: set[Expr] = set()

    def points(self, case: Case, count: int, *, afresh: bool = False) -> Iterator[Point]:
        """About `count` drawn points, and those on landmarks that no earlier case had."""
        styles = _FIRST_STYLES[:count] if afresh else islice(self._styles, count)
        drawn = [v for style in styles if (v := self._drawn(case, style)) is not None]
        seen = set()
        for values in drawn if afresh else self._with_landmarks(case, drawn):
            if (key := frozenset(values.items())) not in seen:
                seen.add(key)
                yield Point(values)

    def _drawn(self, case: Case, style: Style) -> Values | None:
        """Each symbol in turn takes a value that meets the conditions which it completes."""
        for tries in range(TRIES):
            values: Values = {}
            for x in self._random.sample(case.symbols, len(case.symbols)):
                unset = set(case.symbols) - {*values, x}
                due = [c for c in case.conditions if symbols_in(c.gap) & {x, *unset} == {x}]
                wish = style(self._random) if tries < 2 else _mixed(self._random)
                options = self._options(x, wish, due, values, ends_first=style is not _plain)
                value = next((v for v in options if _fits(x, v, due, values)), None)
                if value is None:
                    break
                values[x] = value
            else:
                return values if all(map(Point(values).meets, case.conditions)) else None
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

    def _with_landmarks(self, case: Case, drawn: list[Values]) -> Iterator[Values]:
        yield from drawn
        for landmark in _landmarks(case):
            movable = [x for x in case.symbols if x in symbols_in(landmark)]
            if landmark in self._visited or len(self._visited) >= MAX_LANDMARKS or not movable:
                continue
            self._visited.add(landmark)
            for values in self._random.sample(drawn, min(len(drawn), len(movable), 3)):
                x = self._random.choice(movable)
                others = {y: value for y, value in values.items() if y != x}
                zeros = sorted(roots(put(landmark, others), x), key=float)
                for value in [*zeros, *_beside(zeros)]:
                    if _fits(x, value, list(case.conditions), others):
                        yield {**others, x: value}


def _landmarks(case: Case) -> Iterator[Expr]:
    yield from landmarks(case.left)
    yield from landmarks(case.right)
    yield from (ordinary(c.gap) for c in case.conditions if c.operator in ("<=", ">="))
    for test in case.tests:
        if test.operator != "=" and not (gap := ordinary(test.gap)).has(*CALCULUS):
            yield gap  # An inequality fails first where its sides meet, or come closest.
            yield from (slope_formula(gap, x) for x in case.symbols[:2])


def _beside(zeros: list[Expr]) -> list[Expr]:
    """A simple number in each stretch that they mark off."""
    marks = [Rational(float(zero)) for zero in zeros]
    stops = [marks[0] - 1, *marks, marks[-1] + 1] if marks else []
    return [
        ((a + b) / 2).limit_denominator(int(100 / (b - a)) + 2) for a, b in pairwise(stops) if a < b
    ]


def _fits(x: Expr, value: Expr, conditions: list[Comparison], others: Values) -> bool:
    if (x.is_integer and not value.is_Integer) or (x.is_positive and not value.is_positive):
        return False
    return all(map(Point({**others, x: value}).meets, conditions))
