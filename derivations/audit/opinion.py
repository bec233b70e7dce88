"""First a search for a point where the claim fails, then SymPy's algebra."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from sympy import Expr

from ..formula.tree import Node
from . import numbers
from .cases import Case, Claim
from .effort import attempt
from .evaluation import Point
from .functions import Value, Vector
from .literal import Slope, parts
from .numbers import Undefined, Unsure
from .ordinary import CALCULUS
from .points import Sampler
from .regions import is_shown

if TYPE_CHECKING:
    from ..formula.given import Given

POINTS, POINTS_WITH_CALCULUS, POINTS_IN_A_CASE = 32, 6, 2
LARGE_SIZES = (6, 101)
MAX_ENTRIES_SHOWN = 8

# In function calls, of which Python makes a few million a second.
READING_CALLS, LARGE_READING_CALLS = 5_000_000, 150_000
SEARCH_CALLS, POINT_CALLS, ALGEBRA_CALLS = 30_000_000, 6_000_000, 10_000_000


@dataclass(frozen=True)
class Opinion:
    kind: Literal["symbolic", "numeric", "none", "disputed"]
    message: str


def second_opinion(left: Node, operator: str, right: Node, given: Given) -> Opinion:
    """Whether SymPy too finds both sides defined, and so related, on the whole domain."""
    claim = attempt(READING_CALLS, Claim, left, operator, right, given.lines)
    cases = claim and attempt(READING_CALLS, claim.small_cases)
    if not claim or not cases:
        return Opinion("none", "SymPy could not write this out")
    search = _Search()
    if dispute := attempt(SEARCH_CALLS, search.run, claim, cases):
        return Opinion("disputed", dispute)
    if claim.is_exhaustive and search.tally and attempt(ALGEBRA_CALLS, _all_shown, cases):
        return Opinion("symbolic", "SymPy shows it too")
    if search.tally["holds"] > search.tally["unsure"] and not search.tally["suspect"]:
        return Opinion("numeric", "SymPy finds that it holds at the points tried")
    return Opinion("none", "SymPy could not tell")


def _all_shown(cases: list[Case]) -> bool:
    return all(is_shown(test, case.conditions) for case in cases for test in case.tests)


class _Search:
    def __init__(self) -> None:
        self.sampler = Sampler()
        self.tally = Counter[str]()

    def run(self, claim: Claim, cases: list[Case]) -> str | None:
        is_slow = any(_holds_any(case, CALCULUS) for case in cases)
        count = max(POINTS_IN_A_CASE, (POINTS_WITH_CALCULUS if is_slow else POINTS) // len(cases))
        for case in cases:
            if dispute := self.first_dispute(case, count):
                return dispute
        for size in LARGE_SIZES:
            large = attempt(LARGE_READING_CALLS, claim.large_case, size)
            if large and (dispute := self.first_dispute(large, 4, afresh=True)):
                return dispute
            if not large or _holds_any(large, (Slope, *CALCULUS)):
                break
        return None

    def first_dispute(self, case: Case, count: int, *, afresh: bool = False) -> str | None:
        for point in self.sampler.points(case, count, afresh=afresh):
            holds = attempt(POINT_CALLS, _holds, case, point)
            if holds is False:
                holds = attempt(POINT_CALLS, _holds, case, careful := point.finer())
                if holds is False:
                    return _described(case, careful)
            self.tally["holds" if holds else "unsure"] += 1
        return None


def _holds_any(case: Case, kinds: tuple[type, ...]) -> bool:
    return any(isinstance(part, kinds) for side in (case.left, case.right) for part in parts(side))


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


def _described(case: Case, point: Point) -> str:
    # An entry that the claim does not use may have any value.
    spare = {x: 1 for value in case.values.values() for x in _symbols(value)}
    filled = Point({x: Expr.__radd__(x * 0, one) for x, one in spare.items()} | dict(point.values))
    named = (f"{name} = {_text(value, filled)}" for name, value in sorted(case.values.items()))
    where = ", ".join(each for each in named if not each.startswith(("pi = 3.14159", "oo = ")))
    left, right = (_text(side, point) for side in (case.left, case.right))
    finding = f"SymPy finds that the left side is {left} and the right side is {right}"
    return f"at {where}, {finding}" if where else finding


def _symbols(value: Value) -> set[Expr]:
    from .functions import entries

    return {x for entry in entries(value) for x in entry.free_symbols}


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
