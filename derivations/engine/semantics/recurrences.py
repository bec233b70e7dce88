"""The terms of sequences, as Terms.

A RECURRENCE holds the sequences that use each other. Each has a first place, and a body that gives
its term at any place from there on: a start, or the rule. In a body, a term of one of these
sequences is an ENTRY of a bound name, and it comes before the term that is being defined.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial, reduce

from .places import distance, folded, rewritten, shifted, tidied
from .terms import (
    ONE,
    ZERO,
    Head,
    Term,
    TooLarge,
    choice,
    delta,
    entry,
    guard,
    mul,
    number,
    substitute,
    subtract,
    test,
    variable,
)
from .vectors import Span

# Past either, a term is left for whoever reads it to work out a step at a time.
MAX_UNROLLED_STEPS, MAX_UNROLLED_SIZE = 24, 1500
MAX_STEPS = 1000

NO_TERM = Term(Head.WITHIN, (ZERO, ONE, ZERO))  # undefined, as a subscript out of range is
# The names of the CHOICE that gives a start, and of one that adds to a term to differentiate by it.
START, NUDGE = "start", "nudge"


@dataclass(frozen=True)
class Member:
    """One sequence. Its body is about the entry at `indices`, which run over `spans`."""

    first: Term
    body: Term
    indices: tuple[Term, ...] = ()
    spans: tuple[Span, ...] = ()

    @classmethod
    def of(cls, first: Term, body: Term) -> Member:
        indices, spans = [], []
        while body.head == Head.ARRAY:
            body, index, low, high = body.parts
            indices.append(index)
            spans.append((low, high))
        return cls(first, body, tuple(indices), tuple(spans))

    @property
    def array(self) -> Term:
        body = self.body
        for index, span in reversed(list(zip(self.indices, self.spans, strict=True))):
            body = Term(Head.ARRAY, (body, index, *span))
        return body


@dataclass(frozen=True)
class Recurrence:
    direction: int  # 1 if later terms follow from earlier ones, -1 if it runs backwards
    place: Term  # the variable that the bodies are written in
    members: Mapping[str, Member]

    @cached_property
    def term(self) -> Term:
        parts = (part for each in self.members.values() for part in (each.first, each.array))
        names = " ".join([self.place.name, *self.members])
        return Term(Head.RECURRENCE, (number(self.direction), *parts), names)

    def at(self, name: str, place: Term, *subscripts: Term) -> Term:
        return Term(Head.TERM, (self.term, tidied(place), *subscripts), name)

    def not_before(self, place: Term, other: Term) -> Term:
        return test(tidied(mul(number(self.direction), subtract(place, other))), "+0")

    def steps(self, place: Term, other: Term) -> int | None:
        """How many steps lead from the other place to this one, if that is plain."""
        gap = distance(place, other)
        return None if gap is None else gap * self.direction

    def reach(self, name: str) -> int:
        """How many places back a member's rule looks, and at least one."""
        _, rule = self.lines(name)
        used = (p.parts[0] for p in rule.walk() if p.head == Head.ENTRY and p.name in self.members)
        return max([1, *(self.steps(self.place, place) or 0 for place in used)])

    def lines(self, name: str) -> tuple[list[Term], Term]:
        """A member's starts, in order, and its rule."""
        member = self.members[name]
        starts: list[Term] = []
        rule = member.body
        while rule.head == Head.CHOICE and rule.name == START:
            _, start, rule = rule.parts
            starts.append(start)
        return starts, rule


@lru_cache(maxsize=256)
def recurrence_of(term: Term) -> Recurrence:
    """That of a TERM."""
    if term.head == Head.TERM:
        return recurrence_of(term.parts[0])
    place, *names = term.name.split()
    direction, *parts = term.parts
    members = map(Member.of, parts[::2], parts[1::2])
    return Recurrence(int(direction.value), variable(place), dict(zip(names, members, strict=True)))


def bound_name(sequence: str) -> str:
    return f"{sequence}'terms"


def body_of(place: Term, starts: list[tuple[Term, Term]], rule: Term) -> Term:
    """From the place and the value of each start."""

    def before(rest: Term, start: tuple[Term, Term]) -> Term:
        return Term(Head.CHOICE, (delta(place, start[0]), start[1], rest), START)

    return reduce(before, reversed(starts), rule)


def steps_from_first(term: Term) -> int | None:
    recurrence = recurrence_of(term)
    return recurrence.steps(term.parts[1], recurrence.members[term.name].first)


def stepped(term: Term) -> Term:
    """A TERM by its start or its rule, in the terms before it. It is defined where that is."""
    recurrence, (_, place, *subscripts) = recurrence_of(term), term.parts
    member = recurrence.members[term.name]
    values: dict[str, Term | Callable[..., Term]] = {recurrence.place.name: place}
    values |= {index.name: each for index, each in zip(member.indices, subscripts, strict=True)}
    values |= {name: partial(recurrence.at, name) for name in recurrence.members}
    body = guard(substitute(member.body, values), *subscripts)
    body = choice(recurrence.not_before(place, member.first), body, NO_TERM)
    return guard(body, Term(Head.WITHIN, (place, place, place)))


def expanded(term: Term, wanted: Callable[[Term], bool], max_size: float = float("inf")) -> Term:
    """The wanted TERMs replaced by their rules, over and over, and the arithmetic done."""

    @cache
    def visit(part: Term) -> Term:
        if part.head == Head.RECURRENCE:
            return part
        if part.head != Head.TERM:
            return folded(part, visit)
        system, place, *subscripts = part.parts
        part = part.over((system, tidied(visit(place)), *map(visit, subscripts)))
        if not wanted(part):
            return part
        if (value := visit(stepped(part))).size > max_size:
            raise TooLarge("This term of a sequence is too large to write out.")
        return value

    return visit(term)


def is_near_first(term: Term) -> bool:
    steps = steps_from_first(term)
    return steps is not None and steps <= MAX_UNROLLED_STEPS


@lru_cache(maxsize=1024)
def unrolled(term: Term) -> Term:
    """A TERM as an ordinary formula, if it is a known number of steps from its start and short."""
    with suppress(TooLarge, RecursionError):
        return expanded(term, is_near_first, MAX_UNROLLED_SIZE)
    return term


def stepped_once(term: Term) -> Term:
    """A TERM by its rule, with the arithmetic done."""
    return expanded(stepped(term), lambda _: False)


def term_after(term: Term, steps: int) -> Term:
    """The same entry of the term that is so many steps from the first."""
    recurrence = recurrence_of(term)
    place = shifted(recurrence.members[term.name].first, steps * recurrence.direction)
    return term.over((term.parts[0], place, *term.parts[2:]))


def slope_names(term: Term) -> dict[str, str]:
    """What the derivative of each sequence in a TERM's recurrence is called."""
    return {name: f"∂{name}" for name in recurrence_of(term).members}


def slope_of(term: Term, by: Term, slope: Callable[[Term], Term]) -> Term:
    """The derivative of a TERM, which is a term of the sequence of derivatives.

    `slope` differentiates a body, and writes those of the earlier terms with `slope_names`.
    """
    recurrence, carried = recurrence_of(term), slope_names(term)
    values = {name: partial(recurrence.at, name) for name in recurrence.members}
    since = nudged_place(recurrence, by.name)

    def zero_before(name: str, place: Term, *subscripts: Term) -> Term:
        known = entry(name, place, *subscripts)
        return choice(recurrence.not_before(place, since), known, ZERO) if since else known

    values |= {name: partial(zero_before, name) for name in carried.values()}
    members = {
        carried[name]: Member(
            each.first, substitute(slope(each.body), values), each.indices, each.spans
        )
        for name, each in recurrence.members.items()
    }
    slopes = Recurrence(recurrence.direction, recurrence.place, members)
    return slopes.at(carried[term.name], *term.parts[1:])


def nudged_place(recurrence: Recurrence, name: str) -> Term | None:
    """The place of the one term that this name is added to, if it does nothing else."""
    places = set()

    def without_nudge(part: Term) -> Term | None:
        if part.head == Head.CHOICE and part.name == NUDGE and name in part.parts[1].free:
            places.add(tidied(subtract(recurrence.place, part.parts[0].parts[0])))
            return ZERO
        return part if part.head == Head.RECURRENCE else None

    bodies = [rewritten(each.body, without_nudge) for each in recurrence.members.values()]
    if len(places) != 1 or any(name in body.free for body in bodies):
        return None
    [place] = places
    return None if recurrence.place.name in place.free else place
