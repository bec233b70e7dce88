"""The least value of a function of a few numbers, from a table of the signs of its slope.

The line is cut wherever the range ends, the formula changes or the slope is 0, until the function
is monotone on each piece. With several unknowns, the function of the first is the least value
over the others. An order of cuts or of values that depends on a parameter splits the case.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from ...semantics import terms
from ...semantics.slopes import derivative
from ...semantics.terms import Head, Term, substitute
from ..algebra.atoms import require_no_test, split_on
from ..algebra.case import Case
from ..algebra.factors import is_zero
from ..algebra.isolation import sure_sign
from ..algebra.poly import Poly
from ..algebra.sums import at
from ..analysis.limits import NotApproachable, one_sided_limit
from ..obstacles import Stuck, Undefined, inconclusive
from .cells import Cell, Cut
from .problem import unwrapped

UNBOUNDED = "there is no optimum, as the function is unbounded"

MAX_CUTS = 24  # one within another


@dataclass(frozen=True)
class Least:
    """The greatest lower bound, and the unknowns at a point that has it, if one does."""

    value: Poly
    place: tuple[Poly, ...] | None = ()
    is_unique: bool = True

    def at(self, case: Case, x: Term, point: Term) -> Least:
        place = self.place and tuple(at(case, each, x, point) for each in self.place)
        return replace(self, value=at(case, self.value, x, point), place=place)

    def after(self, first: Poly) -> Least:
        return self if self.place is None else replace(self, place=(first, *self.place))


# The least over the other unknowns, with a term put for the first. None outside the range.
Profile = Callable[[Case, Term], Least | None]


@dataclass(frozen=True)
class Stop:
    """A point between two pieces."""

    point: Poly
    least: Least | None
    is_smooth: bool = False


@dataclass(frozen=True)
class Piece:
    cell: Cell
    least: Least | None
    trend: int = 0  # the sign of the slope

    def limit(self, side: int) -> Poly:
        """At the upper end (side 1) or the lower one. What is monotone has one or is unbounded."""
        assert self.least
        cell, end = self.cell, self.cell.end(side)
        target = terms.mul(terms.number(side), terms.INFINITY) if end is None else end.term
        try:
            return one_sided_limit(cell.outer, self.least.value.term, cell.x, target, -side)
        except NotApproachable:
            raise Stuck from None
        except Undefined:
            raise Undefined(UNBOUNDED) from None


def least(case: Case, allowed: Term, function: Term, unknowns: Sequence[Term]) -> Least | None:
    """Over the real values of the unknowns that pass the test. None if none do."""
    if not unknowns:
        return Least(height(case, function)) if _passes(case, allowed) else None
    return best(case, _candidates(case, table(case, allowed, function, unknowns)))


def _passes(case: Case, test: Term) -> bool:
    with suppress(Undefined):
        require_no_test(truth := case.normal(test))
        return sure_sign(case, truth) > 0
    return False


def height(case: Case, function: Term) -> Poly:
    try:
        return case.normal(function)
    except Undefined as undefined:
        raise Undefined(f"{undefined.reason}, within the range of the optimum") from None


def table(
    case: Case, allowed: Term, function: Term, unknowns: Sequence[Term]
) -> list[Piece | Stop]:
    """Pieces and stops by turns, from left to right."""
    x, *others = unknowns

    def profile(case: Case, point: Term) -> Least | None:
        test, body = (
            t if point == x else substitute(t, {x.name: point}) for t in (allowed, function)
        )
        return least(case, test, body, others)

    names = (allowed.free | function.free) - {other.name for other in others}
    return list(_rows(Cell(case, x, names), profile, MAX_CUTS))


def _rows(cell: Cell, profile: Profile, cuts_left: int) -> Iterator[Piece | Stop]:
    if not cuts_left:
        raise Stuck
    is_smooth = False
    try:
        found = cell.settled(partial(_without_tests, profile, cell.x))
        if found is None:
            yield Piece(cell, None)
            return
        profile = partial(_known_profile, found, cell.x)
        core, _ = unwrapped(cell.outer, found.value, cell.x.name)
        with inconclusive(Undefined):
            slope = cell.settled(lambda case: case.normal(derivative(core.term, cell.x)))
            is_smooth = True
            yield Piece(cell, found, cell.sign(slope))
    except Cut as cut:
        yield from _rows(replace(cell, high=cut.point), profile, cuts_left - 1)
        yield Stop(cut.point, profile(cell.outer, cut.point.term), is_smooth)
        yield from _rows(replace(cell, low=cut.point), profile, cuts_left - 1)


def _without_tests(profile: Profile, x: Term, case: Case) -> Least | None:
    found = profile(case, x)
    for base in found.value.atoms if found else ():
        if base.head == Head.TEST and x.name in base.free:
            raise split_on(base)
    return found


def _known_profile(found: Least, x: Term, case: Case, point: Term) -> Least:
    return found if point == x else found.at(case, x, point)


def _candidates(case: Case, rows: list[Piece | Stop]) -> Iterator[Least]:
    """The stops, the flat pieces and the low ends of the others, less those that surely lose."""
    beaten = set()
    for n, piece in enumerate(rows):
        if not isinstance(piece, Piece) or piece.least is None:
            continue
        if not piece.trend:
            point = piece.cell.inner_point()
            flat = piece.least.at(case, piece.cell.x, point.term)
            yield replace(flat.after(point), is_unique=False)
            continue
        stops = {side: rows[n + side] for side in (-1, 1) if piece.cell.end(side) is not None}
        if _meets(piece, piece.trend, stops.get(piece.trend)):
            beaten.add(n + piece.trend)
        if not _meets(piece, -piece.trend, stops.get(-piece.trend)):
            yield Least(piece.limit(-piece.trend), None)
    for n, stop in enumerate(rows):
        if isinstance(stop, Stop) and stop.least and n not in beaten:
            yield stop.least.after(stop.point)


def _meets(piece: Piece, side: int, stop: Piece | Stop | None) -> bool:
    """Whether the function is continuous at that end of the piece."""
    if not isinstance(stop, Stop) or stop.least is None:
        return False
    with suppress(Stuck, Undefined):
        return stop.is_smooth or is_zero(piece.limit(side) - stop.least.value)
    return False


def best(case: Case, candidates: Iterable[Least]) -> Least | None:
    """The candidates lie at different points."""
    winner = None
    for each in list(candidates):
        lead = -1 if winner is None else sure_sign(case, each.value - winner.value)
        if winner is None or lead < 0 or (lead == 0 and winner.place is None):
            winner = each
        elif lead == 0 and each.place is not None:
            winner = replace(winner, is_unique=False)
    return winner
