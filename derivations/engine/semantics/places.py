"""Arithmetic on subscripts, such as that `t + 1 - 1` is `t` and lies one before `t + 1`."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import prod

from .terms import ONE, ZERO, Head, Rational, Term, add, guard, mul, number, subtract

MAX_FOLDED_BITS = 2000


@lru_cache(maxsize=4096)
def linear(term: Term) -> dict[Term, Rational] | None:
    """The coefficient of each variable, and of ONE, if the term is made of nothing else."""
    found: dict[Term, Rational]
    if term.head in (Head.NUMBER, Head.VARIABLE):
        found = {ONE: term.value} if term.head == Head.NUMBER else {term: 1}
    elif term.head == Head.ADD:
        found = {}
        for addend in map(linear, term.parts):
            if addend is None:
                return None
            found |= {key: found.get(key, 0) + value for key, value in addend.items()}
    elif term.head == Head.MUL:
        *scales, last = sorted(term.parts, key=lambda part: part.head != Head.NUMBER)
        if any(each.head != Head.NUMBER for each in scales) or (rest := linear(last)) is None:
            return None
        found = {key: value * prod(each.value for each in scales) for key, value in rest.items()}
    else:
        return None
    return {key: value for key, value in found.items() if value}


def constant(term: Term) -> Rational | None:
    form = linear(term)
    return form.get(ONE, 0) if form is not None and form.keys() <= {ONE} else None


def distance(later: Term, earlier: Term) -> int | None:
    """Their difference, if it is plainly a whole number."""
    gap = constant(subtract(later, earlier))
    return int(gap) if gap is not None and gap.denominator == 1 else None


def tidied(place: Term) -> Term:
    """One spelling for equal places."""
    if (form := linear(place)) is None:
        return place
    return add(*(mul(number(value), key) for key, value in sorted(form.items(), reverse=True)))


def shifted(place: Term, by: int) -> Term:
    return tidied(add(place, number(by)))


def without_ranges(place: Term) -> tuple[Term, list[Term]]:
    """A place as plain arithmetic, and the parts of it that must lie in a range."""
    if place.head == Head.WITHIN:
        return without_ranges(place.parts[0])[0], [place]
    if place.head not in (Head.ADD, Head.MUL):
        return place, []
    parts, ranges = zip(*map(without_ranges, place.parts), strict=True)
    return tidied(place.over(parts)), [each for some in ranges for each in some]


def rewritten(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """The term with the outermost parts replaced that `change` has an answer for."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = change(part) or rebuilt(part, visit)
        return done[part]

    return visit(term)


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    parts = tuple(map(change, term.parts))
    return term if parts == term.parts else term.over(parts)


def folded(term: Term, visit: Callable[[Term], Term]) -> Term:
    """The term over its visited parts, with arithmetic on numbers done and plain cases chosen."""
    if term.head == Head.CHOICE:
        condition, chosen, otherwise = term.parts
        subject = visit(condition.parts[0])
        if (value := constant(subject)) is not None:
            sign = "+" if value > 0 else "-" if value < 0 else "0"
            return visit(chosen if sign in condition.name else otherwise)
        if chosen == otherwise == ZERO and linear(subject) is not None:
            return ZERO
    term = rebuilt(term, visit)
    if term.head == Head.GUARD:
        return guard(*term.parts)
    if not term.parts or any(part.head != Head.NUMBER for part in term.parts):
        return term
    value = _value(term.head, [Fraction(part.value) for part in term.parts])
    return term if value is None or _bits(value) > MAX_FOLDED_BITS else number(value)


def _value(head: Head, values: list[Fraction]) -> Rational | None:
    match head, values:
        case Head.ADD, _:
            return sum(values)
        case Head.MUL, _:
            return prod(values)
        case Head.POWER, [base, exponent] if exponent.denominator == 1 and (base or exponent >= 0):
            is_short = _bits(base) * abs(exponent) <= MAX_FOLDED_BITS
            return base ** int(exponent) if is_short else None
        case Head.WITHIN, [subscript, first, last] if all(n.denominator == 1 for n in values):
            return subscript if first <= subscript <= last else None
    return None


def _bits(value: Rational) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())
