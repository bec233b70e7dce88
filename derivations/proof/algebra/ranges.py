"""Sums and products over a range: empty, written out, trimmed to 1..K, or kept whole."""

from __future__ import annotations

from contextlib import suppress

from ...formula import terms
from ...formula.terms import Head, Term, fresh, substitute, subtract
from ..obstacles import BAD_LIMITS, Impossible, Obstacle, Split, Stuck, Undefined
from ..signs import NEGATIVE, NIL, NONPOSITIVE, NONZERO, POSITIVE, Signs, is_one_sided
from .atoms import MAX_UNROLLED, deciding_part, indicator, inverse, open_choice
from .case import Case
from .poly import ONE, ZERO, Poly, power_of, product, total
from .sums import closed, summed

MAX_TRIMMED = 3
MAX_NESTED_SPLITS = 6


def repeated(case: Case, term: Term, checks: bool) -> Poly:
    """The normal form of a sum or a product."""
    normal = case.normal if checks else case.known
    body, bound, *limits = term.parts
    if any(map(terms.infinite_sign, limits)):
        raise Stuck
    first, last = map(normal, limits)
    count = last - first + 1
    if checks:
        for limit in (first, last):
            if not case.is_whole(limit):
                raise Stuck if limit.number is None else Undefined(BAD_LIMITS)
        if not case.has(count, POSITIVE):
            if case.has(count, NONPOSITIVE):
                return ZERO if term.head == Head.SUM else ONE
            raise Split(count.term, (POSITIVE, NONPOSITIVE))
    size = count.number
    if (
        size is not None
        and size <= MAX_UNROLLED
        and (case.setting.unrolls or Head.ENTRY not in body.heads)
    ):
        values = [normal(_at(term, first + step)) for step in range(int(size))]
        return total(values) if term.head == Head.SUM else product(values)
    if (
        checks
        and term.head == Head.SUM
        and (trimmed := _trimmed(case, term, first, last)) is not None
    ):
        return trimmed
    index = case.index(fresh(bound.name), first.term, last.term)
    body = substitute(body, {bound.name: index})
    if term.head == Head.PRODUCT:
        return _product(case, body, index, checks)
    if not checks:
        return summed(case, normal(body), index)
    value, signs = _summand(case, body, index)
    result = summed(case, value, index)
    return case.learn(result, signs) if is_one_sided(signs) else result


def _at(term: Term, place: Poly) -> Term:
    return substitute(term.parts[0], {term.parts[1].name: place.term})


def _trimmed(case: Case, term: Term, first: Poly, last: Poly) -> Poly | None:
    """Move an end by one towards 1..K, so that sums over nearly the same range compare."""
    sizes = [size for vector in case.domain.vectors.values() for size in vector.sizes]
    if last.number is not None or (first == ONE and last in map(case.known, sizes)):
        return None

    def over(low: Poly, high: Poly) -> Poly:
        return case.normal(term.over((*term.parts[:2], low.term, high.term)))

    early = 0 if first.number is None else 1 - first.number
    late = last.coefficients.get((), 0)
    if max(early, -early, late, -late) > MAX_TRIMMED:
        return None
    if early > 0:
        return case.normal(_at(term, first)) + over(first + 1, last)
    if late > 0:
        return over(first, last - 1) + case.normal(_at(term, last))
    with suppress(Obstacle):  # the summand need not be defined on the wider range
        if early < 0:
            return over(first - 1, last) - case.normal(_at(term, first - 1))
        if late < 0:
            return over(first, last + 1) - case.normal(_at(term, last + 1))
    return None


def _product(case: Case, body: Term, index: Term, checks: bool) -> Poly:
    first, last = case.span(index)
    if not checks:
        return power_of(closed(case, Head.PRODUCT, case.known(body), index))
    with suppress(Stuck, Undefined):
        return case.normal(
            terms.exp(Term(Head.SUM, (terms.log(body), index, first.term, last.term)))
        )
    factor, _ = _summand(case, body, index)
    if index.name not in factor.free:
        return case.normal(terms.power(factor.term, (last - first + 1).term))
    return power_of(closed(case, Head.PRODUCT, factor, index))


def _summand(case: Case, body: Term, index: Term, depth: int = 0) -> tuple[Poly, Signs]:
    """One normal form for every index, even of `Abs(z[i])`, whose form varies; and its signs."""
    if depth > MAX_NESTED_SPLITS:
        raise Stuck
    if choice := open_choice(case, body, index.name):
        return _Branches(case, body, index, depth).by_value(*choice)
    try:
        value = case.normal(body)
    except Split as split:
        if index.name not in split.subject.free:
            raise
        return _Branches(case, body, index, depth).by_sign(split)
    return value, case.plain_signs(value)


class _Branches:
    def __init__(self, case: Case, body: Term, index: Term, depth: int) -> None:
        self.case, self.body, self.index, self.depth = case, body, index, depth
        self.signs = Signs()

    def branch(self, subject: Term, signs: Signs) -> Case:
        try:
            return self.case.assuming(subject, signs)
        except Split as split:
            if self.index.name in split.subject.free:
                raise Stuck from None  # outside the sum there is no index to assume things of
            raise

    def value_in(self, branch: Case) -> Poly:
        try:
            value, signs = _summand(branch, self.body, self.index, self.depth + 1)
        except Undefined:
            raise Stuck from None  # the branch may hold no index at all
        self.signs |= signs
        return self.everywhere(value.term)

    def everywhere(self, value: Term) -> Poly:
        """What was found in a branch must be defined outside it too."""
        try:
            return self.case.normal(value)
        except (Split, Undefined):
            raise Stuck from None

    def by_sign(self, split: Split) -> tuple[Poly, Signs]:
        case = self.case
        _, subject = deciding_part(case, self.everywhere(split.subject))
        branches, values = {}, {}
        for part in (NONZERO, NIL) if NONZERO in split.parts else (NEGATIVE, POSITIVE, NIL):
            with suppress(Impossible):
                branches[part] = self.branch(subject.term, part)
                values[part] = self.value_in(branches[part])
        if not values:
            raise Stuck
        (_, usual), *others = values.items()
        result = usual
        for part, value in others:
            change = value - self.everywhere(branches[part].known(usual.term).term)
            result += indicator(case, subject, part) * change
        return result, self.signs

    def by_value(self, subject: Term, *choices: Term) -> tuple[Poly, Signs]:
        """Interpolate between the few values that an entry can take."""
        case = self.case
        points = list(dict.fromkeys(map(case.normal, choices)))
        if any(point.number is None for point in points):
            raise Stuck
        result = ZERO
        for point in points:
            others = (other for other in points if other != point)
            weight = product((case.normal(subject) - o) * inverse(point - o) for o in others)
            with suppress(Impossible):
                result += weight * self.value_in(self.branch(subtract(subject, point.term), NIL))
        return result, self.signs
