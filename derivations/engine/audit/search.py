"""The numeric opinion: a search for a point where the claim fails."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from sympy import S, Symbol

from . import numbers
from .algebra import Need, is_met, needs_of
from .arrays import Value, Vector
from .calculus import CalculusPoint
from .cases import Case, Claim
from .effort import attempt
from .evaluation import DIGITS, Point
from .expressions import CALCULUS, SIGNS, Comparison, Optimum, Slope, Unspecified, ordinary
from .numbers import Undefined, Unsure
from .sampling import Sampler, Values, extreme, ones, plain
from .unknowns import CONSTANTS

POINTS, POINTS_WITH_CALCULUS, POINTS_IN_A_CASE = 24, 4, 2
POINT_CALLS, LARGE_CASE_CALLS, NEED_CALLS = 2_000_000, 150_000, 100_000
THOROUGH_DIGITS, CONSTANT_DIGITS = 160, 1000
MAX_ENTRIES_SHOWN = 8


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
            self._try(case, self._sampler.drawn(case, [plain]))

    def at_large_sizes(self, claim: Claim) -> None:
        for sizes in claim.uneven_sizes:
            self._holds_at(claim, *sizes)
        all(self._holds_at(claim, size) for size in claim.large_sizes)

    def _holds_at(self, claim: Claim, *sizes: int) -> bool:
        """Whether that was seen. If not, a larger size would be no easier."""
        styles = [plain] if claim.operator == "=" else [ones, extreme]
        cases = attempt(LARGE_CASE_CALLS, claim.large_cases, *sizes)
        for case in cases or ():
            self._try(case, self._sampler.drawn(case, styles), calls=LARGE_CASE_CALLS)
            if case not in self._held:
                return False
        return cases is not None

    def thoroughly(self, cases: list[Case]) -> None:
        self.holds = self.unclear = 0
        is_slow = any(case.has(*CALCULUS) for case in cases)
        count = max(POINTS_IN_A_CASE, (POINTS_WITH_CALCULUS if is_slow else POINTS) // len(cases))
        for case in cases:
            self._try(case, self._sampler.varied(case, count), _most_digits(case))

    def is_convincing(self, cases: list[Case]) -> bool:
        """An implication must have been tried where its premise holds."""
        if not {case.assumed for case in cases} <= {"", *(case.assumed for case in self._held)}:
            return False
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
    if case.has(Slope, Optimum, *CALCULUS):
        return DIGITS
    return THOROUGH_DIGITS if case.symbols else CONSTANT_DIGITS


def _holds(case: Case, point: Point) -> bool | None:
    """None if that is not clear."""
    if not all(map(point.meets, case.conditions)):
        return None
    try:
        for side in case.sides:  # One may be undefined while another is unclear.
            with suppress(Unsure):
                point.extended(side)
        return _passes(case, point)
    except Undefined:
        return False


def _passes(case: Case, point: Point) -> bool | None:
    """One entry may fail while another is unclear."""
    result: bool | None = True
    for test in case.tests or [Comparison(side, "=", side) for side in case.sides]:
        try:
            if not point.passes(test):
                return False
        except Unsure:
            result = None
    return result


def _never_zero(case: Case) -> Iterator[Need]:
    unequal = SIGNS["!="]
    yield from (need for need in needs_of(*case.sides) if need.signs == unequal)
    yield from (Need(ordinary(test.gap), unequal) for test in case.tests if test.signs == unequal)


def _described(case: Case, point: Point) -> str:
    values = {name: x for name, x in case.unknowns.values.items() if x not in CONSTANTS.values()}
    # An entry that the claim does not use may have any value.
    filled = CalculusPoint({**dict.fromkeys(case.unknowns.symbols, S.One), **point.values})
    where = ", ".join(_setting(name, values[name], filled) for name in sorted(values))
    left, right = (_text(side, point) for side in (case.left, case.right))
    if case.is_statement:
        left, right = ({"1": "true", "0": "false"}.get(side, side) for side in (left, right))
    finding = f"the left side is {left} and the right side is {right}"
    return f"at {where}: {finding}" if where else f"as {finding}"


def _setting(name: str, value: Value, point: Point) -> str:
    if isinstance(value, Unspecified):
        return f"{name}(x) = {point.exact(value.at(0, Symbol('x')))}".replace("**", "^")
    return f"{name} = {_text(value, point)}"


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
