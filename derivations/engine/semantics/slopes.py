"""Partial derivatives of terms.

Just beside a point, every case is settled and a term is smooth. The rules give the value that it
tends to from there, and its slope. A derivative exists if the term tends to its own value from
both sides, with one slope. So a jump in one part may be closed by another, as in `x^2*[x > 0]`.

Where a rule does not apply, what it gives is undefined or unknown, and never a wrong number.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cache

from ..functions.rounding import FLOOR
from .builtins import at, is_whole
from .recurrences import recurrence_of, slope_names, slope_of
from .terms import (
    ARGUMENT,
    BINDERS,
    KINK,
    NAMED,
    ONE,
    OPTIMA,
    PATCH,
    UNKNOWN,
    ZERO,
    Head,
    Term,
    absolute,
    add,
    choice,
    delta,
    divide,
    entry,
    fresh,
    guard,
    infinite_sign,
    log,
    mul,
    negative,
    number,
    patched,
    power,
    substitute,
    subtract,
    test,
)
from .vectors import Vector, entry_of

MAX_NUDGED_SIZE = 300  # each order of a derivative holds the last one twice


def derivative(function: Term, by: Term) -> Term:
    """The derivative by a variable or an entry; defined only where the function is."""
    smooth = _Beside(by, side=0)
    slopes = [smooth.slope(function)]
    if smooth.met_kink:
        slopes += [_Beside(by, side).unless_it_jumps(function) for side in (1, -1)]
    return Term(Head.SLOPE, (function, _nudged(function, by), *slopes))


def specified(function: Term) -> Callable[[Term, Term], Term]:
    """What `substitute` takes to put a term in ARGUMENT for an unspecified function."""

    def at_order(argument: Term, order: Term) -> Term:
        result = function
        for _ in range(int(order.value)):
            result = _Beside(ARGUMENT, side=0).slope(result)
        return guard(substitute(result, {ARGUMENT.name: argument}), argument)

    return at_order


def _nudged(function: Term, by: Term) -> Term:
    if function.size > MAX_NUDGED_SIZE or is_entire(function):
        return ZERO
    step = fresh("h")

    def moved(*subscripts: Term) -> Term:
        return add(entry(by.name, *subscripts), mul(step, *map(delta, subscripts, by.parts)))

    value = moved if by.head == Head.ENTRY else add(by, step)
    return Term(Head.NUDGED, (substitute(function, {by.name: value}), step))


def _times(*factors: Term) -> Term:
    return ZERO if ZERO in factors else mul(*factors)


class _Beside:
    """Terms just right of the point (side 1), just left of it (-1), or away from kinks (0)."""

    def __init__(self, by: Term, side: int, carried: Mapping[str, str] | None = None) -> None:
        self.by = by
        self.carried = carried or {}  # in a rule: the name of each sequence's derivative
        self.side = side
        self.met_kink = self.met_case = False
        self.value: Callable[[Term], Term] = cache(self._value)
        self.slope: Callable[[Term], Term] = cache(self._slope)

    def unless_it_jumps(self, function: Term) -> Term:
        """The slope comes first: where it cannot be told, nor can the value."""
        slope, value = self.slope(function), self.value(function)
        return add(slope, choice(delta(value, function), ZERO, KINK)) if self.met_case else slope

    def is_constant(self, *terms: Term) -> bool:
        """What is unknown may depend on anything, but a whole derivative shows its function."""
        return all(
            self.by.name not in term.free
            and term.free.isdisjoint(self.carried)
            and (term.head == Head.SLOPE or Head.UNKNOWN not in term.heads)
            for term in terms
        )

    def _value(self, term: Term) -> Term:
        if self.is_constant(term):
            return term
        match term:
            case Term(Head.GUARD, (value, *_)) | Term(Head.SLOPE, (_, _, value, *_)):
                return self.value(value)
            case Term(Head.ENTRY, subscripts) if not self.is_constant(*subscripts):
                return UNKNOWN  # as an unknown P(X > a) may jump
            case Term(Head.TEST):
                return self.by_case(choice(term, ONE, ZERO), self.value)
            case Term(Head.CHOICE):
                return self.by_case(term, self.value)
            case Term(Head.CALL, (inner,)) if term.function is FLOOR:
                below = term.over((self.value(inner),))
                return self.at_step(inner, below, subtract(below, ONE))
            case Term(Head.POWER, (base, exponent)) if not self.is_constant(exponent):
                u, v = self.value(base), self.value(exponent)
                # 0^v jumps where v is 0.
                return guard(power(u, v), choice(delta(u, ZERO), _unless_zero(v), ONE))
            case Term(Head.TERM):
                slope, is_smooth = self.of_sequence(term)
                return term if is_smooth else guard(term, slope)
            case Term(head) if head in BINDERS and not self.is_tame(term):
                return UNKNOWN
        parts = tuple(map(self.value, term.parts))
        if parts[:1] == (UNKNOWN,) and term.parts[0].head == Head.ARRAY:
            return UNKNOWN
        return term if parts == term.parts else term.over(parts)

    def _slope(self, term: Term) -> Term:
        if self.is_constant(term):
            return ZERO
        value, slope = self.value, self.slope
        match term:
            case Term(Head.VARIABLE):
                return ONE
            case Term(Head.TERM):
                return self.of_sequence(term)[0]
            case Term(Head.ENTRY, subscripts) if self.is_constant(*subscripts):
                if term.name in self.carried:
                    return entry(self.carried[term.name], *subscripts)
                return mul(*map(delta, subscripts, self.by.parts))
            case Term(Head.ADD, parts):
                return add(*map(slope, parts))
            case Term(Head.MUL, parts):
                values = [value(part) for part in parts]
                return add(
                    *(_times(*values[:n], slope(f), *values[n + 1 :]) for n, f in enumerate(parts))
                )
            case Term(Head.POWER, (base, exponent)):
                by_exponent = _times(value(term), log(value(base)), slope(exponent))
                return add(self.by_base(base, exponent), by_exponent)
            case Term(Head.CALL, (inner,)) if term.function is FLOOR:
                return self.at_step(inner, ZERO, ZERO)
            case Term(_, (inner,)) if (function := term.function) and function.derivative:
                return _times(at(function, function.derivative, value(inner)), slope(inner))
            case Term(Head.ABS, (inner,)):
                at_zero = _times(number(self.side), absolute(slope(inner)))
                return self.at_kink(inner, slope(inner), at_zero, negative(slope(inner)))
            case Term(Head.MAX | Head.MIN, (a, b)):
                lead = subtract(a, b) if term.head == Head.MAX else subtract(b, a)
                steeper = Head.MAX if (term.head == Head.MAX) == (self.side > 0) else Head.MIN
                return self.at_kink(lead, slope(a), Term(steeper, (slope(a), slope(b))), slope(b))
            case Term(Head.TEST):
                return self.by_case(choice(term, ONE, ZERO), slope)
            case Term(Head.CHOICE):
                return self.by_case(term, slope)
            case Term(Head.GUARD, (inner, *_)) | Term(Head.SLOPE, (_, _, inner, *_)):
                return slope(inner)
            case Term(Head.SUM, (body, *span)) if self.is_tame(term):
                return term.over((slope(body), *span))
            case Term(Head.PRODUCT) if self.is_tame(term):
                return self.of_product(term)
            case Term(Head.INTEGRAL) if self.is_tame(term):
                return self.of_integral(term)
            case Term(Head.UNSPECIFIED, (inner, order)):
                return _times(term.over((value(inner), number(order.value + 1))), slope(inner))
            case Term(Head.DET | Head.INVERSE, (array, *place)) if self.is_steady(array, *place):
                return self.of_matrix(array, *place)
            case Term(Head.GREATEST, (array,)) if self.is_steady(array):
                return self.of_greatest(array)
            case Term(Head.PLACE, (array,)) if self.is_steady(array):
                return guard(ZERO, value(term))
        return UNKNOWN

    def is_steady(self, array: Term, *subscripts: Term) -> bool:
        return self.is_constant(*array.parts[2:], *subscripts)

    def of_matrix(self, array: Term, *place: Term) -> Term:
        """An entry of -A⁻¹ dA A⁻¹, or with no place, det(A) trace(A⁻¹ dA)."""
        matrix = self.value(array)
        if matrix.head != Head.ARRAY:
            return UNKNOWN

        def inverse(row: Term, column: Term) -> Term:
            return Term(Head.INVERSE, (matrix, row, column))

        def change(k: Term, m: Term) -> Term:
            sides = (inverse(place[0], k), inverse(m, place[1])) if place else (inverse(m, k),)
            return _times(*sides, self.slope(entry_of(array, k, m)))

        span = array.parts[2], array.parts[3]
        total = Vector((span, span), change).total(change, index="k")
        return negative(total) if place else mul(Term(Head.DET, (matrix,)), total)

    def of_greatest(self, array: Term) -> Term:
        """Of the entries that tie for the lead, the one that gains most beside the point."""
        self.met_kink = True
        body, *span = array.parts
        values, slope, side = self.value(array), self.slope(body), number(self.side)
        if not self.side:
            return entry_of(array.over((slope, *span)), Term(Head.PLACE, (values,)))
        least = negative(Term(Head.GREATEST, (array.over((absolute(slope), *span)),)))
        leads = delta(self.value(body), Term(Head.GREATEST, (values,)))
        gains = array.over((choice(leads, mul(side, slope), least), *span))
        return mul(side, Term(Head.GREATEST, (gains,)))

    def of_sequence(self, term: Term) -> tuple[Term, bool]:
        """A term's slope where no step to it meets a kink, and whether none ever does."""
        firsts = (member.first for member in recurrence_of(term).members.values())
        if not self.is_constant(*term.parts[1:], *firsts):
            return UNKNOWN, False
        inner = _Beside(self.by, 0, {**self.carried, **slope_names(term)})
        slope = slope_of(term, self.by, inner.slope)
        self.met_kink |= inner.met_kink
        return slope, not inner.met_kink

    def is_tame(self, binder: Term) -> bool:
        """Whether it is as smooth as its parts, which a series or a limit need not be."""
        body, _, *ends = binder.parts
        if binder.head == Head.INTEGRAL:
            return self.is_constant(body) or is_entire(body, *ends)
        is_finite = not any(map(infinite_sign, ends))
        return binder.head not in (Head.LIMIT, *OPTIMA) and is_finite and self.is_constant(*ends)

    def by_base(self, base: Term, exponent: Term) -> Term:
        u, n = self.value(base), self.value(exponent)
        if n.head == Head.NUMBER:
            return _times(n, power(u, number(n.value - 1)), self.slope(base))
        usual = _times(n, power(u, subtract(n, ONE)), self.slope(base))
        # u^0 is 1 even where u is 0.
        may_be_flat = usual != ZERO and self.is_constant(exponent)
        return patched(usual, delta(n, ZERO), ZERO) if may_be_flat else usual

    def at_kink(self, subject: Term, above: Term, at_zero: Term, below: Term) -> Term:
        self.met_kink = True
        return _by_sign(self.value(subject), above, at_zero if self.side else UNKNOWN, below)

    def by_case(self, term: Term, of: Callable[[Term], Term]) -> Term:
        """The value or the slope of the case that holds beside the point."""
        condition, *branches = term.parts
        [subject] = condition.parts
        if self.is_constant(subject):
            return term.over((condition, *map(of, branches)))
        if term.name == PATCH:
            return of(branches[1])
        self.met_kink = self.met_case = True
        chosen, otherwise = map(of, branches)
        if not self.side:
            return self.by_sign_beside(condition, chosen, otherwise)
        if chosen == otherwise:
            return chosen
        return choice(test(self.by_sign_beside(condition, ONE, ZERO), "+"), chosen, otherwise)

    def by_sign_beside(self, condition: Term, chosen: Term, otherwise: Term) -> Term:
        [subject] = condition.parts
        above, on, below = (chosen if sign in condition.name else otherwise for sign in "+0-")
        boundary = self.at_boundary(subject, above, on, below)
        return _by_sign(self.value(subject), above, boundary, below)

    def at_step(self, subject: Term, staying: Term, dropping: Term) -> Term:
        """The floor of a whole subject drops on a side where the subject falls."""
        self.met_kink = self.met_case = True
        at_whole = self.at_boundary(subject, staying, staying, dropping)
        return choice(is_whole(self.value(subject)), at_whole, staying)

    def at_boundary(self, subject: Term, above: Term, on: Term, below: Term) -> Term:
        """What holds beside a point where the subject is on a boundary between cases."""
        rate = self.slope(subject)
        # A subject that is flat at the boundary stays on it if it is linear; else none can tell.
        flat = on if self.is_constant(rate) else UNKNOWN
        if self.side:
            return _by_sign(_times(number(self.side), rate), above, flat, below)
        if flat == UNKNOWN or not (rate.free or rate == ZERO):
            return UNKNOWN
        return choice(delta(rate, ZERO), flat, UNKNOWN)

    def of_product(self, term: Term) -> Term:
        body, index, first, last = term.parts
        factor, slope = self.value(body), self.slope(body)

        def over_range(head: Head, part: Term) -> Term:
            other = fresh(index.name)
            return Term(head, (substitute(part, {index.name: other}), other, first, last))

        # If one factor is 0, only its slope counts. If more are, the product is flat.
        is_zero = delta(factor, ZERO)
        zeros = over_range(Head.SUM, is_zero)
        others = over_range(Head.PRODUCT, add(factor, is_zero))
        at_zero = mul(delta(zeros, ONE), others, over_range(Head.SUM, mul(is_zero, slope)))
        usual = mul(self.value(term), over_range(Head.SUM, divide(slope, factor)))
        return patched(usual, test(zeros, "+"), at_zero)

    def of_integral(self, term: Term) -> Term:
        """Leibniz's rule. The body counts as it is just beside each end."""
        body, bound, start, end = term.parts
        _, _, *ends = self.value(term).parts

        def gain_at(place: Term) -> Term:
            if self.is_constant(place):
                return ZERO
            return _times(self.value(substitute(body, {bound.name: place})), self.slope(place))

        inside = ZERO if self.is_constant(body) else term.over((self.slope(body), bound, *ends))
        return add(inside, gain_at(end), negative(gain_at(start)))


def _by_sign(subject: Term, above: Term, at_zero: Term, below: Term) -> Term:
    return choice(test(subject, "+"), above, choice(test(subject, "-"), below, at_zero))


def _unless_zero(subject: Term) -> Term:
    return choice(delta(subject, ZERO), UNKNOWN, ONE)


def is_entire(*terms: Term) -> bool:
    """Built from sums, products, whole powers and functions that are smooth everywhere."""
    return all(
        part.head in (Head.NUMBER, *NAMED, Head.PI, Head.ADD, Head.MUL)
        or ((function := part.function) and function.is_entire)
        or (part.head == Head.POWER and _is_count(part.parts[1]))
        for term in terms
        for part in term.walk()
    )


def _is_count(term: Term) -> bool:
    return term.head == Head.NUMBER and term.value >= 0 and term.value.denominator == 1
