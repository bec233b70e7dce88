"""Sequences whose rule is `a*w[t] + b`: their closed forms and their limits."""

from __future__ import annotations

from dataclasses import dataclass

from .places import distance, rewritten, shifted, tidied
from .recurrences import NO_TERM, recurrence_of
from .terms import (
    GAP,
    INFINITY,
    ONE,
    UNKNOWN,
    ZERO,
    Head,
    Term,
    absolute,
    add,
    choice,
    compared,
    delta,
    divide,
    entry,
    fresh,
    guard,
    mul,
    number,
    power,
    substitute,
    subtract,
)

Line = tuple[Term, Term]  # the a and b of a*x + b


@dataclass(frozen=True)
class _LinearRule:
    """Each term is the ratio times the one before, plus an offset that may depend on the place."""

    ratio: Term
    offset: Term
    start: Term

    @property
    def fixed_point(self) -> Term:
        return divide(self.offset, subtract(ONE, self.ratio))


def _linear_rule(term: Term) -> _LinearRule | None:
    """That of a TERM, if each of its entries follows from the same entry of the term before."""
    recurrence, subscripts = recurrence_of(term), term.parts[2:]
    member, (starts, rule) = recurrence.members[term.name], recurrence.lines(term.name)
    if len(recurrence.members) > 1 or len(starts) != 1:
        return None
    x, before = fresh("x"), shifted(recurrence.place, -recurrence.direction)
    previous = entry(term.name, before, *member.indices)
    rule = rewritten(rule, {previous: x}.get)
    if term.name in rule.free or not (line := _line(rule, x)):
        return None
    if recurrence.place.name in line[0].free:
        return None
    values = {index.name: each for index, each in zip(member.indices, subscripts, strict=True)}
    return _LinearRule(*(guard(substitute(t, values), *subscripts) for t in (*line, *starts)))


def closed_form(term: Term) -> Term | None:
    """Wherever it is defined, so is the TERM, and the two are equal."""
    if not (rule := _linear_rule(term)):
        return None
    recurrence, place = recurrence_of(term), term.parts[1]
    first, direction = recurrence.members[term.name].first, recurrence.direction

    def decay(since: Term) -> Term:
        return power(rule.ratio, tidied(mul(number(direction), subtract(place, since))))

    if recurrence.place.name in rule.offset.free:
        index = fresh("k")
        ends = (shifted(first, direction), place)[::direction]
        offset = substitute(rule.offset, {recurrence.place.name: index})
        gained = Term(Head.SUM, (mul(decay(index), offset), index, *ends))
    else:
        steadily = mul(number(direction), subtract(place, first), rule.offset)
        geometric = mul(rule.fixed_point, subtract(ONE, decay(first)))
        gained = choice(delta(rule.ratio, ONE), steadily, geometric)
    value = guard(add(mul(decay(first), rule.start), gained), Term(Head.WITHIN, (place,) * 3))
    return choice(recurrence.not_before(place, first), value, NO_TERM)


def runs_along_terms(limit: Term) -> bool:
    """Whether the variable of a LIMIT is in the place of a term."""
    body, bound, _ = limit.parts
    places = (part.parts[1] for part in body.walk() if part.head == Head.TERM)
    return Head.TERM in body.heads and any(bound.name in place.free for place in places)


def limit_of(limit: Term) -> Term:
    """A limit of terms, which runs along whole numbers. It is UNKNOWN where it cannot be told."""
    body, bound, point = limit.parts
    if point != INFINITY:
        return UNKNOWN
    if body.head == Head.TERM and (rule := _steady_rule(body, bound)):
        stays = delta(add(mul(rule.ratio, rule.start), rule.offset), rule.start)
        return _if_it_contracts(rule, rule.fixed_point, choice(stays, rule.start, GAP))
    return _settled(body, bound)


def _settled(term: Term, bound: Term) -> Term:
    """The limit of a term that is continuous in some terms of sequences that converge."""
    if bound.name not in term.free:
        return term
    if term.head == Head.TERM:
        return _limit_of_term(term, bound)
    is_power = term.head == Head.POWER and _is_count(term.parts[1])
    if is_power or term.head in (Head.ADD, Head.MUL, Head.ABS, Head.EXP, Head.MAX, Head.MIN):
        return term.over(tuple(_settled(part, bound) for part in term.parts))
    return UNKNOWN


def _limit_of_term(term: Term, bound: Term) -> Term:
    """If the offsets converge, so do the terms, as if the offsets had their limit throughout."""
    if not _follows(term, bound) or not (rule := _linear_rule(term)):
        return UNKNOWN
    place, member = recurrence_of(term).place, recurrence_of(term).members[term.name]
    settled = _LinearRule(rule.ratio, _settled(rule.offset, place), rule.start)
    # The offsets are defined from some place on, which must not be after the first step.
    first_offset = substitute(rule.offset, {place.name: shifted(member.first, 1)})
    return _if_it_contracts(settled, guard(settled.fixed_point, first_offset), UNKNOWN)


def _steady_rule(term: Term, bound: Term) -> _LinearRule | None:
    rule = _linear_rule(term) if _follows(term, bound) else None
    return rule if rule and recurrence_of(term).place.name not in rule.offset.free else None


def _follows(term: Term, bound: Term) -> bool:
    """Whether the variable only says how far on the term is."""
    system, place, *subscripts = term.parts
    is_elsewhere = any(bound.name in part.free for part in (system, *subscripts))
    is_forward = recurrence_of(term).direction > 0
    return is_forward and not is_elsewhere and distance(place, bound) is not None


def _if_it_contracts(rule: _LinearRule, value: Term, otherwise: Term) -> Term:
    return guard(choice(compared(absolute(rule.ratio), "<", ONE), value, otherwise), rule.start)


def _line(term: Term, x: Term) -> Line | None:
    """The term as `a*x + b`. It is defined for every x where those two are."""
    if x.name not in term.free:
        return ZERO, term
    if term == x:
        return ONE, ZERO
    match term.head, term.parts:
        case Head.ADD, parts:
            lines = [line for part in parts if (line := _line(part, x))]
            if len(lines) == len(parts):
                return add(*(a for a, _ in lines)), add(*(b for _, b in lines))
        case Head.MUL, parts:
            moving, *others = sorted(parts, key=lambda part: x.name not in part.free)
            if x.name not in mul(*others).free and (line := _line(moving, x)):
                a, b = (part if part == ZERO else mul(*others, part) for part in line)
                return a, guard(b, *others) if a == ZERO else b
        case Head.SLOPE, (function, _, smooth):
            return _line(Term(Head.GUARD, (smooth, function)), x)
        case Head.GUARD, (value, *needed):
            if all(_is_polynomial(each, x) for each in needed) and (line := _line(value, x)):
                return line[0], guard(line[1], *(substitute(n, {x.name: ONE}) for n in needed))
    return None


def _is_polynomial(term: Term, x: Term) -> bool:
    if x.name not in term.free or term == x:
        return True
    if term.head == Head.POWER:
        return _is_count(term.parts[1]) and _is_polynomial(term.parts[0], x)
    is_plain = term.head in (Head.ADD, Head.MUL, Head.GUARD)
    return is_plain and all(_is_polynomial(part, x) for part in term.parts)


def _is_count(term: Term) -> bool:
    return term.head == Head.NUMBER and term.value >= 0 and term.value.denominator == 1
