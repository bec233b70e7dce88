"""What `w[t]` means: a term of the Recurrence that the sequence's lines describe.

To differentiate by one term, a variable is added to it, which the later terms feel.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise

from ..syntax.errors import FormulaError
from ..syntax.source import to_text
from ..syntax.tree import Definition, Index, Name, Node
from .places import distance, linear, rewritten, shifted, tidied, without_ranges
from .recurrences import (
    MAX_UNROLLED_STEPS,
    NO_TERM,
    NUDGE,
    Member,
    Recurrence,
    body_of,
    bound_name,
    expanded,
    nudged_place,
    recurrence_of,
    unrolled,
)
from .scope import Scope, pointing_at
from .sequence_lines import entry_indices, lines_of, position_of
from .sequence_order import Line, circular, direction_of, used_in_same_step
from .terms import (
    ZERO,
    Head,
    Term,
    TooLarge,
    add,
    delta,
    entry,
    fresh,
    guard,
    substitute,
    variable,
)
from .vectors import Span, Value, Vector, collapsed, described, entrywise, shaped_like, stand_in_for

MAX_NUDGED_SIZE = 5000


def term_of(scope: Scope, name: str, place: Term) -> Value:
    """That of a sequence, or of a definition such as `g[t] := 2*w[t]` that uses one."""
    bare, ranges = without_ranges(place)
    term = _term_at(replace(scope, is_averaged=False), name, bare)
    return entrywise(lambda each: guard(each, *ranges), term) if ranges else term


def _term_at(scope: Scope, name: str, place: Term) -> Value:
    nudges = _nudges(scope)
    if name not in scope.given.sequences:
        others = tuple(m for m in scope.marks if not (m in nudges and m.is_at(name, place)))
        value = replace(scope, marks=others).defined_at(name, place)
        return _nudged(value, nudges, name, place)
    for reader in scope.marks:
        if isinstance(reader, _Reader) and name in reader.names:
            return reader.earlier_term(scope, name, place)
    key = name, scope.marks, *scope.held.items()
    if key not in scope.reading.sequences:
        scope.reading.sequences[key] = _Reader(scope, name)
    return scope.reading.sequences[key].term(place)


def nudging(scope: Scope, by: Node) -> tuple[Scope, Value, Value, Value] | None:
    """If `by` is `h[t]` or `h[t][i]`: a scope that adds to that term; the amount; the amount's
    value, 0; and the part of the amount that `by` picks.
    """
    if not isinstance(by, Index):
        return None
    base, subscripts = by.base, by.indices
    if isinstance(base, Index):
        subscripts = (*base.indices, *subscripts)
        base = base.base
    if not isinstance(base, Name) or not scope.has_terms(base.name):
        return None
    place, _ = without_ranges(scope.number(subscripts[0]))
    term = scope.value(Index(base, subscripts[:1]))
    amount = share = stand_in_for(base.name, term)
    if len(subscripts) > 1:
        scope.value(by)  # refuses too many subscripts
        share = scope.binding(amount.name, amount).value(Index(Name(amount.name), subscripts[1:]))
    inside = replace(scope, marks=(*scope.marks, _Nudge(base.name, place, amount)))
    return inside, amount, entrywise(lambda _: ZERO, term), share


@dataclass(frozen=True)
class _Nudge:
    """Marks a scope in which something is added to one term."""

    sequence: str
    place: Term
    amount: Value

    def is_at(self, name: str, place: Term) -> bool:
        return name == self.sequence and distance(place, self.place) == 0

    def added(self, place: Term, term: Term, amount: Term) -> Term:
        if (gap := distance(place, self.place)) is not None:
            return term if gap else add(term, amount)
        return add(term, Term(Head.CHOICE, (delta(place, self.place), amount, ZERO), NUDGE))

    def passed(self, term: Term) -> Term:
        """A term that is a few steps after this one, written in the plain terms before it."""

        def steps(part: Term) -> int | None:
            recurrence = recurrence_of(part)
            place = nudged_place(recurrence, self.amount.name)
            return recurrence.steps(part.parts[1], place) if place else None

        def plain(part: Term) -> Term | None:
            if part.head == Head.TERM and (steps(part) or 0) < 0:
                return substitute(part, {self.amount.name: ZERO})
            return part if part.head == Head.RECURRENCE else None

        with suppress(TooLarge):
            is_near = range(MAX_UNROLLED_STEPS).__contains__
            term = expanded(term, lambda part: is_near(steps(part)), MAX_NUDGED_SIZE)
        return rewritten(term, plain)


def _nudges(scope: Scope) -> list[_Nudge]:
    return [mark for mark in scope.marks if isinstance(mark, _Nudge)]


def _nudged(value: Value, nudges: list[_Nudge], name: str, place: Term) -> Value:
    for nudge in nudges:
        if nudge.sequence == name:
            value = entrywise(partial(nudge.added, place), value, nudge.amount)
    return value


@dataclass
class _Start:
    line: Definition
    place: Term
    value: Value | None = None


@dataclass(eq=False)
class _Reader:
    """Reads a sequence together with those that it uses and that use it. It marks their scope."""

    outer: Scope
    asked: str
    likes: dict[str, Value] = field(default_factory=dict)  # something of a term's shape
    opening: list[Definition] = field(default_factory=list)  # the starts that are being read
    # What varies where a rule reads a term: the variables of binders, and nudged terms.
    varied: set[str] = field(default_factory=set)
    nudged: list[tuple[str, Term, _Nudge]] = field(default_factory=list)

    def __post_init__(self) -> None:
        given, asked = self.outer.given, self.asked
        reached = {name: given.reached_from(*lines) for name, lines in given.sequences.items()}
        self.names = sorted({asked, *(n for n in reached[asked] if asked in reached.get(n, ()))})
        self.lines = {name: lines_of(name, given) for name in self.names}
        self.place = variable(f"{self.names[0]}'place")
        # A definition may come round again without a cycle, as `g[t]` does inside its `w[t]`.
        unfolding = tuple(name for name in self.outer.unfolding if name in given.sequences)
        held = {name: value for name, value in self.outer.held.items() if name not in self.names}
        outside = replace(self.outer, local={}, held=held, unfolding=unfolding).entering(asked)
        self.scope = replace(outside, marks=(*outside.marks, self))
        self.starts = {
            name: [_Start(line, tidied(outside.number(position_of(line)))) for line in own.starts]
            for name, own in self.lines.items()
        }

    def term(self, place: Term) -> Value:
        recurrence = self.recurrence

        def entry_at(*subscripts: Term) -> Term:
            term = recurrence.at(bound_name(self.asked), place, *subscripts)
            for nudge in _nudges(self.outer):
                term = nudge.passed(term)
            return rewritten(term, lambda part: unrolled(part) if part.head == Head.TERM else None)

        return _with_entries(self.like(self.asked), entry_at)

    def earlier_term(self, scope: Scope, name: str, place: Term) -> Value:
        """A term inside the lines that are being read."""
        self.varied |= {key for key, v in scope.held.items() if self.scope.held.get(key) is not v}
        nudges = [each for each in _nudges(scope) if each not in self.scope.marks]
        self.nudged += [(name, place, nudge) for nudge in nudges]
        for start in self.starts[name]:
            if distance(place, start.place) == 0:
                return _nudged(self.start(start), _nudges(scope), name, place)
        term = _with_entries(self.like(name), partial(entry, bound_name(name), place))
        return _nudged(term, nudges, name, place)

    def like(self, name: str) -> Value:
        if name not in self.likes:
            self.likes[name] = self.start(self.starts[name][0])
        return self.likes[name]

    def start(self, start: _Start) -> Value:
        if start.value is None:
            if start.line in self.opening:
                raise circular([*self.opening[self.opening.index(start.line) :], start.line])
            self.opening.append(start.line)
            try:
                start.value = _read(self.scope, start.line)
            finally:
                self.opening.pop()
        return start.value

    def rules(self) -> dict[str, Value]:
        """A start of 0 stands for zeros, if the rule then makes a vector of it."""
        rules: dict[str, Value] = {}
        failures: list[FormulaError] = []
        shapes = [_spans(self.like(name)) for name in self.names]
        for name, lines in self.lines.items():
            inside = self.scope.binding(lines.variable, shifted(self.place, -lines.shift))
            try:
                rules[name] = rule = _read(inside, lines.rule) if lines.rule else NO_TERM
            except FormulaError as failure:
                failures.append(failure)
                continue
            if self.like(name) == ZERO and isinstance(rule, Vector):
                self.likes[name] = rule
                for start in self.starts[name]:
                    start.value = self.fitted(name, start.line, self.start(start))
        if shapes != [_spans(self.like(name)) for name in self.names]:
            return self.rules()
        if failures:
            raise failures[0]
        return rules

    def fitted(self, name: str, line: Definition, value: Value) -> Value:
        like = self.like(name)
        if None in _spans(like):
            message = f"The terms of `{name}` have no length. Declare their index: `i in 1..K`."
            raise FormulaError(message, line.place)
        if isinstance(like, Vector) and isinstance(value, Vector):
            return pointing_at(line.body, shaped_like, like, value)
        if isinstance(value, Term) and (isinstance(like, Term) or value in (ZERO, NO_TERM)):
            return _with_entries(like, lambda *_: value)
        raise FormulaError(
            f"The terms of `{name}` must have one shape, but `{to_text(line.target)}` is "
            f"{described(value)} and another is {described(like)}.",
            line.place,
        )

    @cached_property
    def recurrence(self) -> Recurrence:
        rules = self.rules()
        indices = {name: tuple(fresh("i") for _ in _spans(self.like(name))) for name in rules}

        def line_of(name: str, line: Definition, place: Term, value: Value) -> Line:
            value = _nudged(self.fitted(name, line, value), _nudges(self.outer), name, self.place)
            return Line(line, place, _entry_of(value, *indices[name]))

        ruled = {
            name: line_of(name, lines.rule or lines.starts[0], self.place, rules[name])
            for name, lines in self.lines.items()
        }
        nudged_at = add(*(nudge.place for nudge in _nudges(self.outer))).free
        for name, rule in ruled.items():
            if (letter := self.lines[name].variable) in rule.body.free - nudged_at:
                raise FormulaError(
                    f"This rule uses a definition with a `{letter}` of its own, which does not "
                    f"follow the rule's. Give the definition a subscript: `a[{letter}] := ...`.",
                    rule.typed.place,
                )
        direction = direction_of(ruled) or self.likely_direction()
        starts = {
            name: [
                line_of(name, s.line, s.place, self.start(s))
                for s in self.in_order(name, direction)
            ]
            for name in self.names
        }
        members = {}
        for name, own in starts.items():
            body = body_of(self.place, [(s.place, s.body) for s in own], ruled[name].body)
            spans = tuple(span for span in _spans(self.like(name)) if span)
            members[bound_name(name)] = Member(own[0].place, body, indices[name], spans)
        recurrence = Recurrence(direction, self.place, members)
        self.require_steady(recurrence, used_in_same_step(direction, starts, ruled))
        return recurrence

    def likely_direction(self) -> int:
        """Of a sequence that does not use its own terms: back from `G[T]`, or to `G[t-1]`."""
        shift, start = self.lines[self.asked].shift, self.starts[self.asked][0]
        return -1 if shift < 0 or (shift == 0 and start.place.free) else 1

    def in_order(self, name: str, direction: int) -> list[_Start]:
        """Its starts, which must be at whole places, one after another."""
        first = self.starts[name][0]
        if (form := linear(first.place)) is None or any(n % 1 for n in form.values()):
            message = f"A sequence starts at a whole place, as in `{name}[0]` or `{name}[T]`."
            raise FormulaError(message, first.line.target.place)
        starts = sorted(
            self.starts[name], key=lambda s: direction * (distance(s.place, first.place) or 0)
        )
        for before, start in pairwise(starts):
            if (gap := distance(start.place, before.place)) != direction:
                problem = "is already defined" if gap == 0 else "is not next to the other starts"
                raise FormulaError(f"`{to_text(start.line.target)}` {problem}.", start.line.place)
        return starts

    def require_steady(self, recurrence: Recurrence, same_step: Mapping[str, set[str]]) -> None:
        """To a rule an earlier term is a plain number, so it must not depend on what varies."""
        given = self.outer.given
        moves = not self.varied.isdisjoint({*recurrence.term.free, *given.definitions})
        for name, place, nudge in self.nudged:
            steps = recurrence.steps(place, nudge.place)
            follows = (
                steps is None or steps > 0 or (not steps and nudge.sequence in same_step[name])
            )
            moves |= follows or nudge.sequence not in self.names
        if moves:
            raise FormulaError(
                f"A rule of `{self.asked}` varies something that its own terms depend on. Name "
                "the variable apart, as in `Subs(Derivative(f(x), x), x, w[t])`.",
                given.sequences[self.asked][-1].place,
            )


def _read(scope: Scope, line: Definition) -> Value:
    """The term that a line defines, whole or, as `V[t+1, s]` does, entry by entry."""
    names = entry_indices(line)
    spans, indices = tuple(map(scope.declared_span, names)), list(map(fresh, names))
    for name, index, span in zip(names, indices, spans, strict=True):
        scope = scope.binding(name, index)
        scope.reading.bound_spans |= {index: span} if span else {}
    if not names:
        return collapsed(scope.value(line.body))
    body = scope.number(line.body)

    def entry_at(*subscripts: Term) -> Term:
        values = {index.name: each for index, each in zip(indices, subscripts, strict=True)}
        return guard(substitute(body, values), *subscripts)

    return Vector(spans, entry_at)


def _entry_of(value: Value, *subscripts: Term) -> Term:
    return value.entry(*subscripts) if isinstance(value, Vector) else value


def _with_entries(like: Value, entry_at: Callable[..., Term]) -> Value:
    return replace(like, entry=entry_at, name="") if isinstance(like, Vector) else entry_at()


def _spans(value: Value) -> tuple[Span | None, ...]:
    return value.spans if isinstance(value, Vector) else ()
