"""What follows from derivatives: identities between primitive functions, and inequalities.

The calls of primitives are atoms that may depend on each other, as a sine and a cosine do. So
a normal form that is not 0 may have the value 0 throughout.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from ...semantics import terms
from ...semantics.slopes import derivative
from ...semantics.terms import INFINITY, Head, Term, infinite_sign, substitute, subtract
from ..algebra.case import Case
from ..algebra.equations import likely_roots
from ..algebra.factors import is_zero
from ..algebra.poly import ONE, ZERO, Monomial, Poly, constant, inside_of, power_of
from ..algebra.sums import at
from ..budget import allowance
from ..obstacles import Impossible, Obstacle
from ..signs import ANY, NIL, NONPOSITIVE, NONZERO, POSITIVE, Signs, scaled
from .bisection import has_signs_between
from .limits import one_sided_limit

MAX_EQUATIONS = 12
MAX_ORDER = 3
FAR = 16
WORK_PER_VARIABLE, WORK_PER_END = 60_000, 12_000


def steady(case: Case, poly: Poly) -> Signs:
    """What does not change with a part of its arguments has the signs it has when that is 0."""
    for part in _parts_of_arguments(poly):
        if (value := _steady_value(case, poly, part)) is not None:
            return case.signs(value)
    return ANY


def _vanishes(case: Case, poly: Poly) -> bool:
    for part in _parts_of_arguments(poly)[:1]:
        value = _steady_value(case, poly, part)
        return value is not None and _vanishes(case, value)
    return is_zero(poly)


def _parts_of_arguments(poly: Poly) -> list[Monomial]:
    """Constants come last, since the record may have values for them."""
    arguments = (inside_of(base) for base in poly.atoms if base.head == Head.CALL)
    parts = {part for argument in arguments for part in argument.coefficients}
    return sorted(parts, key=lambda part: (not any(base.free for base, _ in part), part))


def _steady_value(case: Case, poly: Poly, part: Monomial) -> Poly | None:
    """The value with 0 for this part of the arguments, if any real u there gives the same.

    The change and its derivatives by u must be defined for every u and be 0 at u = 0, until one is
    a linear combination of those before it. They then solve y' = Ay with y(0) = 0, so they are 0.
    """
    u = terms.fresh("u")

    def moved(term: Term) -> Term:
        if term not in poly.atoms:
            return term.over(tuple(map(moved, term.parts)))
        if term.head != Head.CALL:
            return term
        argument = inside_of(term)
        shift = (power_of(u) - Poly({part: 1})) * argument.coefficients.get(part, 0)
        return term.over(((argument + shift).term,))

    with suppress(Obstacle):
        function = case.normal(moved(poly.term))
        start = at(case, function, u, terms.ZERO)
        change, earlier = function - start, dict[Monomial, Poly]()
        while change and len(earlier) < MAX_EQUATIONS:
            if not _vanishes(case, at(case, change, u, terms.ZERO)):
                return None
            lead, size = max(change.coefficients.items())
            earlier[lead] = change * (1 / Fraction(size))
            change = case.normal(derivative(change.term, u))
            for lead, other in earlier.items():
                change -= other * change.coefficients.get(lead, 0)
        return None if change else start
    return None


def has_signs_by_calculus(
    case: Case, poly: Poly, wanted: Signs, written: Term | None = None
) -> bool:
    """`written` is the term that has this normal form. Intervals bound it more closely."""
    if wanted >= NONZERO or not poly.term.heads.isdisjoint((Head.TEST, Head.PRODUCT)):
        return False
    variables = _real_variables(case, poly, only_newest=False)
    if wanted == NIL or len(variables) != 1 or len(poly.free) != 1:
        return _from_an_anchor(case, poly, wanted)
    [x] = variables
    term = written if written and written.free == poly.free else poly.term
    for way in (partial(_by_bisection, term), _from_one_anchor, _between_turns):
        with suppress(Obstacle), allowance(WORK_PER_VARIABLE):
            if way(case, poly, x, wanted):
                return True
    return False


def _between_turns(case: Case, poly: Poly, x: Term, wanted: Signs) -> bool:
    """What rises and then falls is least at an end, so each side of the turn has its own anchor."""
    for turn in likely_roots(case, case.normal(derivative(poly.term, x)), x):
        gap = power_of(x) - turn
        if case.signs(gap) >= NONZERO and all(
            _from_an_end(case.assuming(gap.term, side), poly, x, wanted)
            for side in (NONPOSITIVE, POSITIVE)
        ):
            return True
    return False


def _by_bisection(term: Term, case: Case, poly: Poly, x: Term, wanted: Signs) -> bool:
    """Intervals settle the middle of the range, and calculus any part that is far out."""
    low, high = case.range_of(x)
    ends = -FAR if low is None else low, FAR if high is None else high
    if ends[0] >= ends[1] or not has_signs_between(term, x, *ends, wanted):
        return False
    for side in (side for side, end in ((-1, low), (1, high)) if end is None):
        with suppress(Impossible):
            tail = case.assuming((power_of(x) * side - FAR).term, POSITIVE)
            _note_saturation(tail, poly)
            if not (tail.has(poly, wanted) or _from_an_end(tail, poly, x, wanted)):
                return False
    return True


def _note_saturation(case: Case, poly: Poly) -> None:
    """An increasing function of what is far out lies beyond its value at a nearer place."""
    for base in poly.term.walk():
        if base.function and base.function.is_increasing and not base.function.domain:
            argument = case.known(base.parts[0])
            for side in (1, -1):
                if case.has(argument * side - FAR // 2, POSITIVE):
                    value = case.known(base.over((terms.number(side * FAR // 2),)))
                    case.note((case.known(base) - value) * side, POSITIVE)


def _from_an_anchor(case: Case, poly: Poly, wanted: Signs, order: int = 1) -> bool:
    for x in _real_variables(case, poly, only_newest=order > 1):
        with suppress(Obstacle), allowance(WORK_PER_VARIABLE):
            if _from_one_anchor(case, poly, x, wanted, order):
                return True
    return False


def _from_one_anchor(case: Case, poly: Poly, x: Term, wanted: Signs, order: int = 1) -> bool:
    """f(x) - f(a) has the sign of (x - a) f'(t), for some t between a and x."""
    for anchor in dict.fromkeys(_anchors(case, poly, x)):
        with suppress(Obstacle):
            if _holds_around(case, poly, x, anchor, wanted, order):
                return True
    return False


def _from_an_end(case: Case, poly: Poly, x: Term, wanted: Signs) -> bool:
    bounds = case.bounds_on(x, poly)
    ends = [
        INFINITY if side < 0 else terms.negative(INFINITY)
        for side in (1, -1)
        if all(b.side != side for b in bounds)
    ]
    for end in (*(bound.value.term for bound in bounds[:2]), *ends):
        with suppress(Obstacle), allowance(WORK_PER_END):
            if _holds_around(case, poly, x, end, wanted, order=1):
                return True
    return False


def _real_variables(case: Case, poly: Poly, only_newest: bool) -> list[Term]:
    names = sorted(poly.free & {x.name for x in poly.term.walk() if x.head == Head.VARIABLE})
    names.sort(key=lambda name: name.partition("'")[2])
    variables = [x for x in map(terms.variable, names) if not case.is_whole(power_of(x))]
    return variables[-1:] if only_newest else variables


def _anchors(case: Case, poly: Poly, x: Term) -> Iterator[Term]:
    """Where the extreme value is likely to be."""
    slope = case.normal(derivative(poly.term, x))
    points = [*likely_roots(case, slope, x), ZERO, ONE, constant(Fraction(1, 2))]
    points += [bound.value for bound in case.bounds_on(x, poly)]
    yield from (point.term for point in points if x.name not in point.free)
    yield from (other for other in _real_variables(case, poly, False) if other != x)
    yield from (INFINITY, terms.negative(INFINITY))


def _holds_around(case: Case, poly: Poly, x: Term, anchor: Term, wanted: Signs, order: int) -> bool:
    if not infinite_sign(anchor):
        case.normal(anchor)
    for sign in [-infinite_sign(anchor)] if infinite_sign(anchor) else (0, 1, -1):
        with suppress(Impossible):
            part = case
            if not infinite_sign(anchor):
                part = case.assuming(subtract(x, anchor), Signs({sign}))
            if sign == 0 and not part.has(part.known(poly.term), wanted):
                return False
            if sign and not _holds_beside(part, poly, x, anchor, sign, wanted, order):
                return False
    return True


def _holds_beside(
    case: Case, poly: Poly, x: Term, anchor: Term, side: int, wanted: Signs, order: int
) -> bool:
    t = terms.fresh("t")
    function = substitute(poly.term, {x.name: t})
    start = case.signs(one_sided_limit(case, function, t, anchor, side))
    if not start <= wanted | NIL:
        return False
    needed = scaled(wanted | NIL if start <= wanted else wanted, side)
    setting = case.setting.assuming(subtract(x, t), Signs({side}))
    if not infinite_sign(anchor):
        setting = setting.assuming(subtract(t, anchor), Signs({side}))
    between = case.within(setting)
    slope = between.normal(derivative(function, t))
    return between.has(slope, needed) or (
        order < MAX_ORDER
        and Head.TEST not in slope.term.heads
        and _from_an_anchor(between, slope, needed, order + 1)
    )
