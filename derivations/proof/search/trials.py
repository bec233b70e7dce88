"""Trying a claim at one point."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from ...formula.terms import Term, infinite_sign
from ..budget import allowance
from ..claims import Claim, endlessness
from ..evaluator import Evaluator, Point
from ..intervals import signs_of
from ..obstacles import Stuck, Undefined
from ..signs import spelt
from .enclosures import Encloser, Sketcher
from .estimates import Estimator
from .exact import exactly

Result = Literal["holds", "fails", "unsure", "doubtful"]  # doubtful: it fails by an estimate
Effort = Literal["glance", "sketch", "bounds", "sure", "exact"]
ENCLOSING = {"sketch": Sketcher, "bounds": Encloser}

CLOSE = Decimal("1e-25")
CLOSE_ESTIMATE = Decimal("1e-8")


@dataclass(frozen=True)
class Trial:
    """A failure is certain. That it holds may mean only that the sides agree to many digits."""

    result: Result
    point: Point
    effort: Effort
    undefined: str = ""  # why a side has no value, if that is the failure


def trial(claim: Claim, point: Point, effort: Effort) -> Trial:
    """A glance uses intervals alone; "sketch" and "bounds" also enclose integrals and the like.

    "sure" turns to algebra when unsure, and "exact" on any tie.
    """
    evaluator = ENCLOSING.get(effort, Evaluator)(point)
    try:
        results = [_by_intervals(evaluator, test, CLOSE, effort != "exact") for test in claim.tests]
        if "unsure" in results and not any(map(infinite_sign, (claim.left, claim.right))):
            for side in claim.sides:
                with suppress(Stuck):
                    evaluator(side)
        if "fails" not in results and effort in ("sure", "exact"):
            results = [
                _by_other_means(test, point) if result == "unsure" else result
                for test, result in zip(claim.tests, results, strict=True)
            ]
    except Undefined as undefined:
        if _may_both_be_endless(claim, point):
            return Trial("unsure", point, effort)
        return Trial("fails", point, effort, undefined.reason)
    return Trial(min(results, key=("fails", "doubtful", "unsure", "holds").index), point, effort)


def _may_both_be_endless(claim: Claim, point: Point) -> bool:
    """Two limits are also equal if both are `oo`, or both `-oo`."""
    for sign in (1, -1) if claim.tests[0].name == "0" else ():
        tests = [test for side in claim.sides if (test := endlessness(side, sign))]
        with suppress(Undefined):
            if len(tests) == 2 and all(_by_other_means(test, point) != "fails" for test in tests):
                return True
    return False


def _by_intervals(evaluator: Evaluator, test: Term, close: Decimal, ties_hold: bool) -> Result:
    try:
        value = evaluator(test.parts[0])
    except Stuck:
        return "unsure"
    signs, wanted = signs_of(value), spelt(test.name)
    if signs <= wanted or not signs & wanted:
        return "holds" if signs <= wanted else "fails"
    is_tie = 0 in wanted and evaluator.numbers.width(value) < close
    return "holds" if is_tie and ties_hold else "unsure"


def _by_other_means(test: Term, point: Point) -> Result:
    wanted = spelt(test.name)
    with suppress(Stuck):
        case, value = exactly(test.parts[0], point)
        signs = case.signs(value)
        if signs and (signs <= wanted or not signs & wanted):
            return "holds" if signs <= wanted else "fails"
    estimated: Result = "fails"  # if an estimate leaves a side undefined
    with suppress(Undefined):
        estimated = _by_intervals(Estimator(point), test, CLOSE_ESTIMATE, ties_hold=True)
    if estimated == "holds":
        return estimated
    enclosed: Result = "unsure"
    with allowance():  # the doubt must outlast the budget
        enclosed = _by_intervals(Encloser(point), test, CLOSE, ties_hold=True)
    return "doubtful" if (estimated, enclosed) == ("fails", "unsure") else enclosed
