"""Limits and series, by putting the variable a vanishing distance t from its target."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from ...functions import Function
from ...functions.rounding import FLOOR
from ...semantics import builtins, terms
from ...semantics.slopes import derivative
from ...semantics.terms import INFINITY, Head, Rational, Term, fresh, infinite_sign, substitute
from ..algebra.atoms import may_jump
from ..algebra.case import Case
from ..algebra.factors import is_zero
from ..algebra.poly import ONE, ZERO, Poly, atom, inside_of, monomial, parted, power_of, shape
from ..obstacles import Obstacle, Split, Stuck, Undefined, inconclusive
from ..signs import ANY, NIL, NONZERO, POSITIVE, Signs, is_strict, sign_of

MAX_DERIVATIVES = 6


class NotApproachable(Undefined):
    """The function has no values on this side of the point."""


def limit(case: Case, term: Term) -> Poly:
    body, bound, point = term.parts
    if infinite_sign(point) or term.name:
        side = -infinite_sign(point) or (1 if term.name == "+" else -1)
        return one_sided_limit(case, body, bound, point, side)
    values = []
    for side in (1, -1):
        with suppress(NotApproachable):
            values.append(one_sided_limit(case, body, bound, point, side))
    if not values:
        raise Undefined("the function has no values near the point")
    if is_zero(values[0] - values[-1]):
        return values[0]
    if case.has(values[0] - values[-1], NONZERO):
        raise Undefined("the limits from the two sides differ")
    raise Stuck


def one_sided_limit(case: Case, body: Term, bound: Term, point: Term, side: int) -> Poly:
    """As the bound variable comes to the point from above (side 1) or from below (-1)."""
    if case.setting.vanishing:
        raise Stuck
    t, toward = fresh("t"), terms.number(side)

    def along(near: Term) -> Poly:
        return case.known(_as_it_vanishes(case, substitute(body, {bound.name: near}), t).term)

    if not infinite_sign(point):
        return along(terms.add(case.normal(point).term, terms.mul(toward, t)))
    with suppress(Stuck):
        return along(terms.divide(terms.negative(toward), t))
    return along(terms.mul(toward, terms.log(t)))  # exponentials become powers of t


def _as_it_vanishes(case: Case, body: Term, t: Term) -> Poly:
    positive = case.setting.assuming(t, POSITIVE)
    if not body.heads.isdisjoint((Head.INTEGRAL, Head.LIMIT)):
        # These must be found for each t, and not only for those that are small enough.
        with inconclusive(Obstacle):
            body = case.within(positive).normal(body).term
    close = case.within(replace(positive, vanishing=t))
    try:
        try:
            function = close.normal(body)
        except Undefined as undefined:
            raise NotApproachable(undefined.reason) from None
        return Growth(close).limit(function)
    except Split as split:
        if t.name in split.subject.free:
            raise Stuck from None
        raise


def series(case: Case, term: Term) -> Poly:
    """If the partial sums have a closed form with a limit along the reals, that is the sum."""
    body, bound, first, last = term.parts
    if infinite_sign(first) > 0 or infinite_sign(last) < 0:
        raise Stuck
    if infinite_sign(first):
        # Each half of a sum over all the integers must converge by itself.
        turn = terms.ZERO if infinite_sign(last) else last
        mirrored = terms.substitute(body, {bound.name: terms.negative(bound)})
        below = series(case, term.over((mirrored, bound, terms.negative(turn), INFINITY)))
        if not infinite_sign(last):
            return below
        return below + series(case, term.over((body, bound, terms.ONE, last)))
    count = terms.fresh("n")
    domain = replace(case.domain, whole=case.domain.whole | {count.name})
    counting = case.within(replace(case.setting.assuming(count, POSITIVE), domain=domain))
    try:
        partial = counting.normal(term.over((body, bound, first, terms.add(first, count)))).term
    except (Split, Undefined) as obstacle:
        if isinstance(obstacle, Split) and obstacle.subject.free <= term.free:
            raise
        raise Stuck from None
    if any(
        p.head in (Head.SUM, Head.PRODUCT, Head.TEST) and count.name in p.free
        for p in partial.walk()
    ):
        raise Stuck
    with inconclusive(NotApproachable):
        return one_sided_limit(case, partial, count, INFINITY, -1)


@dataclass(frozen=True)
class Scale:
    """exp(rate) * t^power * (-log t)^logs, where the rate is a polynomial in 1/t."""

    rate: Poly = ZERO
    power: Poly = ZERO
    logs: Rational = 0

    def __mul__(self, other: Scale) -> Scale:
        return Scale(self.rate + other.rate, self.power + other.power, self.logs + other.logs)

    def __pow__(self, exponent: Rational) -> Scale:
        return Scale(self.rate * exponent, self.power * exponent, self.logs * exponent)


Lead = tuple[Poly, Scale]  # (c + o(1)) * scale; for some parameters c may be 0


def eventual_signs(case: Case, poly: Poly) -> Signs:
    if is_zero(poly):
        return NIL
    with suppress(Obstacle):
        signs = case.signs(Growth(case).lead(poly)[0])
        return signs if is_strict(signs) else ANY
    return ANY


class Growth:
    """How a normal form behaves as the case's vanishing variable t falls to 0."""

    def __init__(self, case: Case) -> None:
        assert case.setting.vanishing
        self.case = case
        self.t = case.setting.vanishing
        self.derivatives = 0
        self.may_oscillate = False  # then a derivative tells no more than the function

    def limit(self, poly: Poly) -> Poly:
        if (value := self.at_zero(poly)) is not None:
            return value
        coefficient, scale = self.lead(poly)
        trend = self.trend(scale)
        if trend > 0:
            raise Undefined("the limit is infinite") if self.sign(coefficient) else Stuck
        return coefficient if trend == 0 else ZERO

    def at_zero(self, poly: Poly) -> Poly | None:
        """Every atom but a test, a floor or an entry is continuous wherever it is defined."""
        moving = (part for part in poly.term.walk() if self.t.name in part.free)
        jumps = [part for part in moving if may_jump(part) or part.head == Head.ENTRY]
        if any(part.function is not FLOOR for part in jumps):
            raise Stuck
        if jumps:
            return None
        with suppress(Obstacle):
            return self.case.normal(substitute(poly.term, {self.t.name: terms.ZERO}))
        return None

    def sign(self, poly: Poly) -> int:
        signs = self.case.signs(poly)
        if len(signs) != 1:
            raise Split(poly.term)
        return min(signs)

    def trend(self, scale: Scale) -> int:
        """1 if the scale grows without bound, -1 if it falls to 0, 0 if it is 1."""
        for _, coefficient in sorted(scale.rate.by_powers_of(self.t).items()):
            if sign := self.sign(coefficient):
                return sign
        return -self.sign(scale.power) or sign_of(scale.logs)

    def lead(self, poly: Poly) -> Lead:
        if is_zero(poly):
            return ZERO, Scale()
        if (value := self.at_zero(poly)) is not None and not is_zero(value):
            return value, Scale()
        (coefficient, scale), *others = map(self.lead_of_monomial, poly.monomials())
        for other, other_scale in others:
            trend = self.trend(other_scale * scale**-1)
            if trend >= 0:
                coefficient, scale = other if trend else coefficient + other, other_scale
        if not is_zero(coefficient) or self.may_oscillate:
            return coefficient, scale
        if (tamed := self.with_tame_logs(poly)) != poly:
            return self.lead(tamed)
        return self.after_cancelling(poly, scale)

    def with_tame_logs(self, poly: Poly) -> Poly:
        """log(1 + exp(1/t)) is 1/t + log(1 + exp(-1/t)), whose first part may cancel."""
        for base in poly.atoms:
            if base.head == Head.LOG and (line := poly.linear_in(base)):
                rate = self.lead(inside_of(base))[1].rate
                if rate:
                    tame = inside_of(base) * self.checked(terms.exp((-rate).term))
                    poly = line[0] * (rate + power_of(atom(Head.LOG, tame))) + line[1]
        return poly

    def after_cancelling(self, poly: Poly, scale: Scale) -> Lead:
        """L'Hôpital: poly/scale falls to 0, so it is the integral of its derivative from 0."""
        self.derivatives += 1
        if self.derivatives > MAX_DERIVATIVES:
            raise Stuck
        ratio = self.checked(terms.mul(poly.term, self.term_of(scale**-1)))
        if is_zero(change := self.checked(derivative(ratio.term, self.t))):
            return ZERO, Scale()
        coefficient, small = self.lead(change)
        if small.rate and self.trend(Scale(small.rate)) < 0:
            slope, steepness = self.lead(self.checked(derivative(small.rate.term, self.t)))
        elif not small.rate and self.sign(small.power + 1) > 0:
            slope, steepness = small.power + 1, Scale(power=-ONE)
        else:
            raise Stuck
        quotient = self.checked(terms.divide(coefficient.term, slope.term))
        return quotient, scale * small * steepness**-1

    def checked(self, term: Term) -> Poly:
        with inconclusive(Undefined):
            return self.case.normal(term)

    def term_of(self, scale: Scale) -> Term:
        return terms.mul(
            terms.exp(scale.rate.term),
            terms.power(self.t, scale.power.term),
            terms.power(terms.negative(terms.log(self.t)), terms.number(scale.logs)),
        )

    def lead_of_monomial(self, term: Poly) -> Lead:
        outside, degree, exponent, others = shape(term, self.t)
        factor, scale = self.lead_of_exp(exponent)
        coefficient, scale = outside * factor, scale * Scale(power=ONE * degree)
        divides_by_call = any(base.head == Head.CALL and e < 0 for base, e in others.items())
        for base, e in others.items():
            factor, own = self.lead_of_atom(base)
            if not factor and base.head == Head.CALL and divides_by_call:
                factor, own = self.lead(power_of(base))  # how fast it falls to 0
            coefficient *= self.checked(terms.power(factor.term, terms.number(e)))
            scale *= own**e
        return coefficient, scale

    def lead_of_exp(self, exponent: Poly) -> Lead:
        with suppress(Undefined, Stuck):
            return self.checked(terms.exp(self.limit(exponent).term)), Scale()
        log_t = self.case.known(terms.log(self.t))
        rate, power, rest = ZERO, ZERO, ZERO
        for term in exponent.monomials():
            outside, powers = parted(term, self.t.name)
            if powers.keys() == {self.t} and powers[self.t] < 0:
                rate += term
            elif monomial(powers) == log_t:
                power += outside
            else:
                rest += term
        with inconclusive(Undefined):
            return self.checked(terms.exp(self.limit(rest).term)), Scale(rate, power)

    def lead_of_atom(self, base: Term) -> Lead:
        if base.head == Head.GUARD:
            return self.lead(inside_of(base))
        if base.head == Head.LOG:
            return self.lead_of_log(inside_of(base))
        if base.function is FLOOR:
            return self.lead_of_floor(inside_of(base))
        if base.function:
            return self.lead_of_call(base.function, inside_of(base))
        value = self.at_zero(power_of(base))
        if not value:
            raise Stuck
        return value, Scale()

    def lead_of_call(self, function: Function, argument: Poly) -> Lead:
        """By continuity, if the argument tends to a point of the domain; else by the bounds."""
        try:
            return self.checked(terms.call(function.name, self.limit(argument).term)), Scale()
        except (Undefined, Stuck):
            if function.limits and (side := self.escape(argument)):
                return self.checked(
                    builtins.at(function, function.limits[side > 0], self.t)
                ), Scale()
            if None in function.bounds:
                raise Stuck from None
            self.may_oscillate = True
            return ZERO, Scale(logs=1)  # what is bounded is o(log t)

    def escape(self, poly: Poly) -> int:
        """1 if it tends to oo, -1 if to -oo, and 0 if that cannot be told."""
        with suppress(Undefined, Stuck):
            coefficient, scale = self.lead(poly)
            return self.sign(coefficient) if self.trend(scale) > 0 else 0
        return 0

    def lead_of_floor(self, argument: Poly) -> Lead:
        """What grows without bound loses nothing by being rounded."""
        if not self.escape(argument):
            raise Stuck
        self.may_oscillate = True
        return self.lead(argument)

    def lead_of_log(self, argument: Poly) -> Lead:
        coefficient, scale = self.lead(argument)
        if not self.case.has(coefficient, POSITIVE):
            raise Stuck
        if scale.rate:
            return self.lead(scale.rate)
        if scale.power:
            return -scale.power, Scale(logs=1)
        if scale.logs:
            raise Stuck
        if is_zero(coefficient - 1):
            return self.lead(argument - 1)
        return self.checked(terms.log(coefficient.term)), Scale()
