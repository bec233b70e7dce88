"""Rules applied to the later terms of some claims, until all are about the same earliest ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...semantics import terms
from ...semantics.places import distance, rewritten, shifted
from ...semantics.recurrences import (
    MAX_UNROLLED_STEPS,
    expanded,
    is_near_first,
    recurrence_of,
)
from ...semantics.terms import Head, Term, choice, guard, substitute
from .unknowns import terms_in

MAX_SPLIT = 3  # terms taken off the end of one sum


def peeled(tests: Sequence[Term], further: int = 0) -> list[Term]:
    """Each is defined where it was, with the value that it had. `further` applies more rules."""
    free = frozenset().union(*(test.free for test in tests))
    tests = _with_ends_split(tests, free)
    places = [term.parts[1] for test in tests for term in terms_in(test)]

    def is_late(term: Term) -> bool:
        recurrence, place = recurrence_of(term), term.parts[1]
        if not place.free <= free or is_near_first(term):
            return is_near_first(term)
        gaps = [gap for other in places if (gap := recurrence.steps(place, other)) is not None]
        return (
            bool(gaps) and recurrence.reach(term.name) <= max(gaps) + further <= MAX_UNROLLED_STEPS
        )

    return [expanded(test, is_late) for test in tests]


def _with_ends_split(tests: Sequence[Term], free: frozenset[str]) -> list[Term]:
    """A sum of terms up to `t + 1`, beside one up to `t`, gives up its last term to the rule."""
    runs = [run for test in tests for run in _runs(test) if run.free <= free]

    def split(part: Term) -> Term | None:
        if part.head == Head.RECURRENCE:
            return part
        if not _is_run(part) or not part.free <= free:
            return None
        body, index, first, last = part.parts
        join, empty = (terms.add, terms.ZERO) if part.head == Head.SUM else (terms.mul, terms.ONE)
        if (gap := distance(last, first)) is not None and gap < MAX_UNROLLED_STEPS:
            each = (substitute(body, {index.name: shifted(first, n)}) for n in range(gap + 1))
            return guard(rewritten(join(*each), split), Term(Head.WITHIN, (first,) * 3))
        if any(0 < (distance(last, run.parts[3]) or 0) <= MAX_SPLIT for run in runs if last.free):
            end, rest = last, (first, shifted(last, -1))
        elif any(
            0 < (distance(run.parts[2], first) or 0) <= MAX_SPLIT for run in runs if first.free
        ):
            end, rest = first, (shifted(first, 1), last)
        else:
            return None
        others = rewritten(part.over((body, index, *rest)), split)
        value = join(others, substitute(body, {index.name: end}))
        return choice(terms.compared(first, "<=", last), value, empty)

    return [rewritten(test, split) for test in tests]


def _is_run(term: Term) -> bool:
    """A product, or a sum over terms. The normal form splits other sums for itself."""
    if term.head not in (Head.SUM, Head.PRODUCT) or any(map(terms.infinite_sign, term.parts[2:])):
        return False
    if term.head == Head.PRODUCT:
        return True
    return any(term.parts[1].name in each.parts[1].free for each in terms_in(term.parts[0]))


def _runs(test: Term) -> Iterator[Term]:
    return filter(_is_run, test.walk())
