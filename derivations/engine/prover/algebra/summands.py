"""One normal form for all the terms of a sum, though its sign or its case may vary among them."""

from contextlib import suppress

from ...semantics.terms import Term, subtract
from ..obstacles import Impossible, Split, Stuck, Undefined, inconclusive
from ..signs import NEGATIVE, NIL, NONZERO, POSITIVE, Signs
from .atoms import deciding_part, indicator, inverse, open_choice
from .case import Case
from .poly import ZERO, Poly, product

MAX_NESTED_SPLITS = 6


def summand(case: Case, body: Term, index: Term, depth: int = 0) -> tuple[Poly, Signs]:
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
        with inconclusive(Undefined):  # the branch may hold no index at all
            value, signs = summand(branch, self.body, self.index, self.depth + 1)
        self.signs |= signs
        return self.everywhere(value.term)

    def everywhere(self, value: Term) -> Poly:
        """What was found in a branch must be defined outside it too."""
        with inconclusive(Split, Undefined):
            return self.case.normal(value)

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
