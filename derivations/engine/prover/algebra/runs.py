"""The moves on one sum or product that change its range. Each gives an equal form, or None."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from ...semantics import terms
from ...semantics.terms import Head, Term, fresh, substitute
from ..obstacles import Split
from ..signs import NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, sign_of
from .case import Case
from .factors import factored
from .indices import with_checked_subscripts
from .poly import ONE, ZERO, Poly, constant, inside_of, power_of, shape, total
from .sums import opened

MAX_WRITTEN_OUT = 4

# What stands in these is no subscript or argument to centre a sum on.
_TRANSPARENT = (Head.ADD, Head.MUL, Head.EXP, Head.TEST)


class Run:
    def __init__(self, case: Case, base: Term) -> None:
        self.case, self.is_sum = case, base.head == Head.SUM
        self.index, self.body = opened(case, base)
        self.first, self.last = case.span(self.index)

    def over(self, body: Term, first: Poly | Term, last: Poly | Term) -> Term:
        ends = (end.term if isinstance(end, Poly) else end for end in (first, last))
        return Term(Head.SUM if self.is_sum else Head.PRODUCT, (body, self.index, *ends))

    def at(self, place: Poly) -> Term:
        return substitute(self.body.term, {self.index.name: place.term})

    def checked(self, *parts: Term) -> Poly:
        """The normal form of the parts together. Their subscripts may have left their ranges."""
        join = terms.add if self.is_sum else terms.mul
        return self.case.normal(with_checked_subscripts(self.case, join(*parts)))

    def slope_of(self, form: Poly) -> Fraction | None:
        """The number a of `a*index + b`."""
        slope, rest = form.linear_in(self.index) or (ZERO, form)
        return (
            None if slope.number is None or self.index.name in rest.free else Fraction(slope.number)
        )

    def written_out(self) -> Poly | None:
        if (steps := (self.last - self.first).number) not in range(MAX_WRITTEN_OUT):
            return None
        return self.checked(*(self.at(self.first + n) for n in range(int(steps or 0) + 1)))

    def geometric(self) -> None:
        """Its closed form needs to know whether the ratio is 1."""
        if self.is_sum and len(self.body) == 1:
            _, _, exponent, others = shape(self.body, self.index)
            rate = exponent.rate_in(self.index)
            if rate and not others and not self.case.has(rate, NONZERO):
                raise Split(rate.term, (NIL, NONZERO))

    def factor_by_factor(self) -> Poly | None:
        parts = factored(self.body)
        if self.is_sum or (parts.scale == 1 and parts.is_trivial):
            return None
        if any(e.denominator > 1 for e in parts.factors.values()):
            return None
        return self.checked(
            *(
                terms.power(self.over(factor.term, self.first, self.last), terms.number(e))
                for factor, e in (*parts.factors.items(), (constant(parts.scale), 1))
            )
        )

    def in_partial_fractions(self) -> Poly | None:
        """Divisors a and b that rise alike differ by a constant, and 1 is (b - a)/(b - a)."""
        parts = factored(self.body)
        slopes = {f: self.slope_of(f) for f, e in parts.factors.items() if e <= -1}
        lines = [f * (1 / slope) for f, slope in slopes.items() if slope]
        for a, b in combinations(lines if self.is_sum else [], 2):
            if gap := (b - a).number:
                halves = (factored(self.body * line).raised(1).term for line in (b, -a))
                sums = (self.over(half, self.first, self.last) for half in halves)
                return self.checked(*sums) * (1 / Fraction(gap))
        return None

    def narrowed(self) -> Poly | None:
        """A test of the index against a whole number moves into the range."""
        for test in self.body.atoms if self.is_sum else ():
            if test.head != Head.TEST or not self.case.is_whole(subject := inside_of(test)):
                continue
            slope, line = self.slope_of(subject), self.body.linear_in(test)
            if slope in (1, -1) and line:
                edge = power_of(self.index) - (subject - (test.name == "+")) * slope
                first, last = self.first.term, self.last.term
                if test.name == "0" or slope == 1:
                    first = Term(Head.MAX, (first, edge.term))
                if test.name == "0" or slope == -1:
                    last = Term(Head.MIN, (last, edge.term))
                rest = self.over(line[1].term, self.first, self.last)
                return self.checked(self.over(line[0].term, first, last), rest)
        return None

    def recentred(self) -> Poly:
        """Shifted or reversed, so that its first subscript or argument is the index itself."""
        ranks = dict(sorted(self.centres(), key=lambda centre: centre[1], reverse=True))
        best = [centre for centre, rank in ranks.items() if rank == min(ranks.values())]
        side, shift = min(best, key=self.spelling) if len(best) > 1 else (*best, (1, ZERO))[0]
        body = self.at((power_of(self.index) - shift) * side)
        return self.checked(self.over(body, *self.ends(side, shift)))

    def centres(self) -> Iterator[tuple[tuple[int, Poly], tuple[int, str, int]]]:
        """Each new index `side*index + shift` worth having, and its rank."""
        for part in self.body.term.walk():
            if part.head in _TRANSPARENT or self.index.name not in part.free:
                continue
            for position, argument in enumerate(part.parts):
                if self.index.name not in argument.free or not argument.free <= self.body.free:
                    continue
                if part.head == Head.POWER and (position or _is_whole_power(part)):
                    continue
                if argument.head == Head.GUARD:
                    continue
                form = self.case.known(argument)
                if part.head in (Head.GUARD, Head.POWER) and self.case.has(form, NONPOSITIVE):
                    form = -form
                if slope := self.slope_of(form):
                    rank = 0 if part.head == Head.ENTRY else 1 if part.name else 2
                    rank += part.head in (Head.GUARD, Head.POWER, *terms.BINDERS)
                    yield (
                        (sign_of(slope), self.whole_part(form, slope)),
                        (rank, part.name, position),
                    )

    def whole_part(self, form: Poly, slope: Fraction) -> Poly:
        units = ((Poly({powers: 1}), c) for powers, c in form.coefficients.items())
        return total(
            unit * (c // abs(slope))
            for unit, c in units
            if self.index.name not in unit.free and self.case.is_whole(unit)
        )

    def ends(self, side: int, shift: Poly) -> list[Poly]:
        return [end * side + shift for end in (self.first, self.last)[::side]]

    def spelling(self, centre: tuple[int, Poly]) -> str:
        side, shift = centre
        index = self.case.index(fresh("i"), *(end.term for end in self.ends(side, shift)))
        return self.case.known(self.at((power_of(index) - shift) * side)).term.replace(index, "")

    def from_the_start(self, start: int) -> Poly | None:
        """The terms up to the last, less those before the first."""
        if self.first.number in range(-MAX_WRITTEN_OUT, MAX_WRITTEN_OUT + 1):
            return None
        if not self.is_sum or not self.case.has(self.first - start, NONNEGATIVE):
            return None
        whole, early = (
            self.over(self.body.term, ONE * start, end) for end in (self.last, self.first)
        )
        return self.checked(whole, terms.negative(early), self.at(self.first))

    def cut_before(self, place: Poly) -> Poly | None:
        margins = place - self.first, self.last + 1 - place
        if not all(margin and self.case.has(margin, NONNEGATIVE) for margin in margins):
            return None
        ranges = (self.first, place - 1), (place, self.last)
        return self.checked(*(self.over(self.body.term, *ends) for ends in ranges))

    def swapped(self) -> Poly | None:
        """A triangular sum, in the other order."""
        inner = next((b for b in self.body.atoms if limits_mention(b, self.index)), None)
        line = self.body.linear_in(inner) if self.is_sum and inner else None
        if not inner or not line or line[1]:
            return None
        other, summand = opened(self.case, inner)
        first, last, hull = self.first.term, self.last.term, []
        for limit, side in zip(self.case.span(other), (-1, 1), strict=True):
            if (slope := self.slope_of(limit)) not in (-1, 0, 1):
                return None
            edge = power_of(self.index) - (limit - power_of(other)) * slope
            if slope == side:
                first = Term(Head.MAX, (first, edge.term))
            elif slope:
                last = Term(Head.MIN, (last, edge.term))
            furthest = self.last if slope == side else self.first
            hull.append(substitute(limit.term, {self.index.name: furthest.term}))
        inside = self.over(terms.mul(line[0].term, summand.term), first, last)
        return self.checked(Term(Head.SUM, (inside, other, *hull)))


def limits_mention(term: Term, index: Term) -> bool:
    return term.head == Head.SUM and any(index.name in limit.free for limit in term.parts[2:])


def _is_whole_power(power: Term) -> bool:
    exponent = power.parts[1]
    return exponent.head == Head.NUMBER and exponent.value > 0 and exponent.value.denominator == 1
