"""What holds at one point: by intervals, and by exact algebra for a tie, an integral or a limit."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any, Literal

from ...semantics import terms
from ...semantics.domain import Domain
from ...semantics.slopes import specified
from ...semantics.terms import Rational, Term, TooLarge, infinite_sign, substitute
from ...semantics.vectors import written_out
from ..algebra.case import Case, Setting
from ..algebra.equations import likely_roots
from ..algebra.poly import Poly
from ..budget import allowance
from ..claims import Claim, endlessness
from ..evaluator import Assigned, Evaluator, Point, Scalar
from ..intervals import Interval, signs_of
from ..obstacles import Impossible, Obstacle, Split, Stuck, Undefined
from ..region import Region
from ..signs import Signs, spelt
from .comparisons import at_each
from .enclosures import Encloser, Estimator, Sketcher
from .unspecified import is_function

Result = Literal["holds", "fails", "unsure", "doubtful"]  # doubtful: it fails by an estimate
Effort = Literal["glance", "sketch", "bounds", "sure", "exact"]
ENCLOSING = {"sketch": Sketcher, "bounds": Encloser}

CLOSE = Decimal("1e-25")
CLOSE_ESTIMATE = Decimal("1e-8")
MAX_EXACT_ENTRIES, MAX_TRIED_ENTRIES = 400, 16


@dataclass(frozen=True)
class Trial:
    """A failure is certain. That it holds may mean only that the sides agree to many digits."""

    result: Result
    point: Point
    effort: Effort
    undefined: str = ""  # why a side has no value, if that is the failure


def trial(claim: Claim, point: Point, effort: Effort) -> Trial:
    """A glance uses intervals alone; "sketch" and "bounds" also enclose integrals and the like.

    "sure" turns to algebra when unsure, and "exact" on any tie. Of small arrays every entry is
    tried, and the point of a failure holds its subscripts.
    """
    evaluator = ENCLOSING.get(effort, Evaluator)(point)
    evaluator.bound.update(*(index.free for index in claim.subscripts))
    outcome = _at_one_entry(claim, evaluator, point, effort)
    if outcome.result != "fails" and effort not in ENCLOSING:
        for other in _other_entries(claim, point):
            evaluator.point.update(other)
            if (found := _at_one_entry(claim, evaluator, other, "glance")).result == "fails":
                return found
    return outcome


def _other_entries(claim: Claim, point: Point) -> list[Point]:
    array, ranges = claim.wholes[0] if claim.wholes else terms.ZERO, []
    for index in claim.subscripts:
        array, _, *ends = array.parts
        ranges += [(index, *ends)] if index.free else []
    with suppress(Obstacle):
        entries = list(islice(at_each(tuple(ranges), point), MAX_TRIED_ENTRIES + 1))
        return [each for each in entries if each != point and len(entries) <= MAX_TRIED_ENTRIES]
    return []


def _at_one_entry(claim: Claim, evaluator: Evaluator, point: Point, effort: Effort) -> Trial:
    close = 0 if effort == "exact" else CLOSE
    try:
        results = [by_intervals(evaluator, test, close) for test in claim.tests]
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


def by_intervals(evaluator: Evaluator, test: Term, close: Decimal | int = CLOSE) -> Result:
    """Sides that may be equal, and are known to within `close`, count as equal."""
    try:
        value = evaluator(test.parts[0])
    except Stuck:
        return "unsure"
    result = _judged(signs_of(value), test)
    is_tie = result == "unsure" and "0" in test.name and evaluator.numbers.width(value) < close
    return "holds" if is_tie else result


def _judged(signs: Signs, test: Term) -> Result:
    wanted = spelt(test.name)
    return "holds" if signs <= wanted else "unsure" if signs & wanted else "fails"


def _by_other_means(test: Term, point: Point) -> Result:
    with suppress(Stuck):
        case, value = exactly(test.parts[0], point)
        if (signs := case.signs(value)) and (result := _judged(signs, test)) != "unsure":
            return result
    estimated: Result = "fails"  # if an estimate leaves a side undefined
    with suppress(Undefined):
        estimated = by_intervals(Estimator(point), test, CLOSE_ESTIMATE)
    if estimated == "holds":
        return estimated
    enclosed: Result = "unsure"
    with allowance():  # the doubt must outlast the budget
        enclosed = by_intervals(Encloser(point), test)
    return "doubtful" if (estimated, enclosed) == ("fails", "unsure") else enclosed


def exactly(term: Term, point: Point, *, checks: bool = True) -> tuple[Case, Poly]:
    """The normal form of the term with the point's values put in."""
    case = Region(Setting(Domain(), {}, unrolls=True))
    try:
        return case, (case.normal if checks else case.known)(_as_term(term, point))
    except (Split, Impossible, TooLarge):
        raise Stuck from None


def meets(tests: Iterable[Term], point: Point) -> bool:
    return all(truth_at(test, point) for test in tests)


def truth_at(test: Term, point: Point) -> bool | None:
    """False also where the test is undefined, and None where it cannot be decided."""
    wanted = spelt(test.name)
    try:
        with suppress(Stuck):
            return Evaluator(point)(test) == 1
        with suppress(Stuck, Split):
            case, subject = exactly(test.parts[0], point)
            if case.has(subject, wanted):
                return True
            return None if case.signs(subject) & wanted else False
    except Undefined:
        return False
    return None


def roots_at(subject: Term, name: str, point: Point) -> list[Scalar]:
    """Values of one name that may make the subject 0, the other names being as in the point."""
    with suppress(Obstacle):
        others = {other: value for other, value in point.items() if other != name}
        case, poly = exactly(subject, others, checks=False)
        roots = likely_roots(case, poly, terms.variable(name))
        return [
            root.term if root.number is None else root.number
            for root in roots
            if not root.free and truth_at(terms.test(root.term, "+0-"), {})  # it has a value
        ]
    return []


def _as_term(value: Assigned, point: Point) -> Any:
    """A term, or for a vector or a function what `substitute` takes for one."""
    if isinstance(value, Term):
        names = value.free & point.keys()
        term = substitute(value, {name: _as_term(point[name], point) for name in names})
        return specified(term) if is_function(term) else term
    if isinstance(value, Rational):
        return terms.number(value)
    if isinstance(value, Interval) or value.count > MAX_EXACT_ENTRIES:
        raise Stuck
    return value.nested(lambda entry: _as_term(entry, point), written_out).entry
