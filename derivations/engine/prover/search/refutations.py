"""A failed trial, told to the reader. No number is passed off as more exact than it is."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, Decimal
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from typing import Any

import sympy

from ...semantics import terms
from ...semantics.symbolic import term_to_sympy
from ...semantics.terms import Head, Rational, Term, infinite_sign
from ...syntax.decimals import context, rounded_units
from ..algebra.factors import factored
from ..budget import allowance, bits
from ..claims import Claim
from ..evaluator import ROOT, Array, Assigned, Evaluator, Point, Root, Scalar
from ..intervals import Arithmetic, Interval, Real, signs_of
from ..obstacles import Obstacle, Stuck, Undefined, inconclusive
from ..verdict import Verdict
from .comparisons import at_each
from .counterexamples import Refuter
from .distributions import DistributionRefuter
from .enclosures import Encloser
from .outcomes import told
from .trials import ENCLOSING, Trial, exactly
from .unspecified import is_function

DIGITS, POINT_DIGITS, ROOT_DIGITS, MAX_DIGITS = 6, 8, 18, 600
WORK_PER_VALUE = 120_000
MAX_SHOWN_ENTRIES, MAX_MATRIX_ENTRIES, MAX_SIDE_ENTRIES = 12, 36, 12
MAX_FRACTION_BITS = 64
MAX_ROOT_DEGREE = 20
MAX_ROUNDED_EXPONENT = 30

SIDES = "the left side is {} and the right side is {}"
TOO_HARD = "too hard to evaluate"
_NO_PREMISE = terms.delta(terms.ZERO, terms.ZERO)


def refutation(search: Refuter | DistributionRefuter) -> Verdict:
    setup, refuter = (None, search) if isinstance(search, Refuter) else search.found
    claim, failure = refuter.claim, refuter.failure
    assert failure
    point = failure.point
    names = refuter.shown - {subscript.name for subscript in claim.subscripts}
    if setup:
        names = (names | (setup.ordinary - setup.domain.whole)).difference(setup.unknowns)
    in_order = sorted(names, key=lambda name: (name.lower(), name))
    root = {sympy.Symbol(ROOT.name): _root(point)} if ROOT.name in point else {}
    values = {name: _as_sympy(point[name], root) for name in in_order}
    settings = [_setting(name, point, claim) for name in in_order]
    if setup:
        tables, columns = told(setup, {x: _as_sympy(point[x], root) for x in refuter.names})
        settings += ["; independently, ".join(tables) or "independent draws"]
        values |= columns
    where = ", ".join(settings)
    tell = _of_statement if claim.connective else _of_arrays if claim.wholes else _of_numbers
    story = tell(claim, failure)
    if euler := next((name for name in ("e", "E") if name in names), None):
        story += f" (`{euler}` is a name like any other; Euler's number is `exp(1)`)"
    return Verdict("refuted", f"refuted{' at ' if where else ''}{where}: {story}", values)


def _of_numbers(claim: Claim, failure: Trial) -> str:
    left, right = (_value(side, failure) for side in (claim.left, claim.right))
    if claim.rounded is not None and not isinstance(left, str):
        return _rounding(left, claim.rounded)
    return _comparison(claim, failure, left, right)


def _of_statement(claim: Claim, failure: Trial) -> str:
    left, right = (_value(side, failure) for side in (claim.left, claim.right))
    words: dict[Real | str, str] = {0: "false", 1: "true"}
    if claim.left == _NO_PREMISE:
        return f"the statement is {words.get(right, right)}"
    return SIDES.format(words.get(left, left), words.get(right, right))


def _of_arrays(claim: Claim, failure: Trial) -> str:
    """Both in full, if that shows how they differ, and otherwise an entry in which they do."""
    with suppress(Stuck), allowance(WORK_PER_VALUE):
        left, right = _in_full(claim.wholes, failure)
        if (left != right or failure.undefined) and claim.rounded is None:
            return SIDES.format(left, right)
    subscripts = ", ".join(str(Evaluator(failure.point)(each)) for each in claim.subscripts)
    return f"in entry [{subscripts}], {_of_numbers(claim, failure)}"


def _in_full(arrays: Sequence[Term], failure: Trial) -> Iterator[str]:
    """Of each array its entries, or why one of them has no value."""
    shapes, values = zip(*(_entries(array, failure) for array in arrays), strict=True)
    texts = iter(_told(*chain(*values), digits=DIGITS))
    for shape, entries in zip(shapes, values, strict=True):
        text = _rows(shape, lambda _: next(texts), as_matrix=True)
        yield next((entry for entry in entries if isinstance(entry, str)), text)


def _entries(array: Term, failure: Trial) -> tuple[tuple[int, ...], list[Real | str]]:
    ranges, entry = [], array
    while entry.head == Head.ARRAY:
        ranges.append(entry.parts[1:])
        entry = entry.parts[0]
    with inconclusive(Undefined):
        places = list(islice(at_each(tuple(ranges), failure.point), MAX_SIDE_ENTRIES + 1))
    if not 0 < len(places) <= MAX_SIDE_ENTRIES or not entry.free <= places[0].keys():
        raise Stuck
    values = [_value(entry, replace(failure, point=place)) for place in places]
    if TOO_HARD in values:
        raise Stuck
    return tuple(len({place[bound.name] for place in places}) for bound, *_ in ranges), values


def _comparison(claim: Claim, failure: Trial, left: Real | str, right: Real | str) -> str:
    """With as many digits as it takes to tell the sides apart."""
    brief, *finer = (_told(left, right, digits=n * DIGITS) for n in (1, 2, 4))
    if failure.undefined or brief[0] != brief[1]:
        return SIDES.format(*brief)
    gap = _value(terms.subtract(claim.left, claim.right), failure)
    if "0" not in claim.tests[0].name and (isinstance(gap, str) or 0 in signs_of(gap)):
        return f"both sides are {brief[0]}"
    if telling := [texts for texts in finer if texts[0] != texts[1]]:
        return SIDES.format(*telling[0])
    return f"{SIDES.format(*brief)}, but their difference is {_told(gap, digits=DIGITS)[0]}"


def _rounding(value: Real, claimed: Decimal) -> str:
    decimals = -int(claimed.as_tuple().exponent)
    ends = _ends_of(value)
    if all(abs(end.adjusted()) < MAX_ROUNDED_EXPONENT + abs(decimals) for end in ends):
        exact = ends if isinstance(value, Interval) else [value]
        units = {rounded_units(Fraction(end), decimals) for end in exact}
        if len(units) == 1:
            digits = max(ends[0].adjusted() + decimals + 4, DIGITS)
            shown, rounded = _cut_short(value, digits), Decimal(f"{units.pop()}e{-decimals}")
            return f"the left side is {shown}, which rounds to {rounded:g}, not {claimed:g}"
    return f"the left side is {_in_decimals(value, DIGITS)}, which does not round to {claimed:g}"


def _value(side: Term, failure: Trial) -> Real | str:
    """The first value whose leading digits are clear, or else the last one."""
    if infinite_sign(side):
        return "oo" if infinite_sign(side) > 0 else "-oo"
    point = failure.point
    methods = (
        lambda: (Encloser if failure.effort in ENCLOSING else Evaluator)(point)(side),
        lambda: Evaluator({}, digits=500)(exactly(side, point)[1].term),
        lambda: Encloser(point)(side),
    )
    value: Real | str = TOO_HARD
    try:
        for method in methods:
            with suppress(Stuck), allowance(WORK_PER_VALUE):
                if _is_sharp(value := method(), DIGITS):
                    break
    except Undefined as undefined:
        return f"undefined ({undefined.reason})"
    return value


def _root(point: Point) -> Any:
    """Exact if it is a polynomial's, and otherwise a float whose digits are all sure."""
    root = point[ROOT.name]
    assert isinstance(root, Root)
    low, high = (sympy.Rational(*end.as_integer_ratio()) for end in (root.low, root.high))
    line = {name: value for name, value in point.items() if name != ROOT.name}
    with suppress(Obstacle, sympy.PolynomialError, sympy.CoercionFailed), allowance(WORK_PER_VALUE):
        for factor in factored(exactly(root.subject, line, checks=False)[1]).factors:
            written = term_to_sympy(factor.term).subs(sympy.Symbol(ROOT.name), "x")
            poly = sympy.Poly(written, sympy.Symbol("x"), domain="QQ")
            if poly.degree() <= MAX_ROOT_DEGREE and poly.count_roots(low, high) == 1:
                return sympy.rootof(poly, poly.count_roots(None, low))
    return sympy.Float(low, ROOT_DIGITS)


def _as_sympy(value: Assigned, root: dict[Any, Any]) -> Any:
    assert not isinstance(value, Interval)
    if isinstance(value, Array):
        return value.nested(lambda entry: _as_sympy(entry, root), tuple)
    if isinstance(value, Term) and is_function(value):
        return sympy.Lambda(sympy.Symbol("x"), _in_x(value))
    return term_to_sympy(value if isinstance(value, Term) else terms.number(value)).xreplace(root)


def _in_x(function: Term) -> Any:
    return term_to_sympy(terms.substitute(function, {terms.ARGUMENT.name: terms.variable("x")}))


def _told(*values: Real | str, digits: int) -> list[str]:
    """As fractions if all are short ones, and otherwise in decimals, so that they compare."""
    if all(isinstance(n, str) or (isinstance(n, Rational) and bits(n) < 24) for n in values):
        return list(map(str, values))
    return [value if isinstance(value, str) else _in_decimals(value, digits) for value in values]


def _in_decimals(value: Real, digits: int) -> str:
    """The value rounded, or its bounds if they are too far apart for that."""
    low, high = _ends_of(value)
    if _is_sharp(value, digits):
        return _text(context(digits).plus(low), digits)
    low, high = context(digits, ROUND_FLOOR).plus(low), context(digits, ROUND_CEILING).plus(high)
    return f"between {_text(low, digits)} and {_text(high, digits)}"


def _is_sharp(value: Real, digits: int) -> bool:
    return len(set(map(context(digits).plus, _ends_of(value)))) == 1


def _cut_short(value: Real, digits: int) -> str:
    """The first digits, with dots if more follow."""
    ends = _ends_of(value)
    low, high = map(context(digits, ROUND_DOWN).plus, ends)
    if low != high:
        return _in_decimals(value, digits)
    if ends[0] == ends[1] == low:
        return _text(low, digits)
    mantissa, e, exponent = f"{low:g}".partition("e")
    return f"{mantissa}...{e}{exponent}"


def _ends_of(value: Real) -> tuple[Decimal, Decimal]:
    bounds = Arithmetic(MAX_DIGITS).enclosed(value)
    return bounds.low, bounds.high


def _text(number: Decimal, digits: int) -> str:
    mantissa, e, exponent = f"{number:.{digits}g}".partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def _setting(name: str, point: Point, claim: Claim) -> str:
    value = point[name]
    if isinstance(value, Array):
        entry = partial(_entry, value, point)
        return f"{name} = {_rows(value.shape, entry, as_matrix=claim.in_matrix_notation)}"
    if isinstance(value, Term) and is_function(value):
        return f"{name}(x) = {str(_in_x(value)).replace('**', '^')}"
    return f"{name} = {_shown(value, point)}"


def _entry(array: Array, point: Point, subscripts: list[int]) -> str:
    return _shown(array.at(subscripts), point)


def _shown(value: Scalar | Interval, point: Point) -> str:
    if isinstance(value, Term) and ROOT.name not in value.free:
        return str(term_to_sympy(value))
    value = Evaluator(point)(value) if isinstance(value, Term) else value
    return _cut_short(value, POINT_DIGITS) if isinstance(value, Interval) else _rational(value)


def _rational(value: Rational) -> str:
    if bits(value) <= MAX_FRACTION_BITS:
        return str(value)
    plain = Fraction(value).limit_denominator(1000)
    if plain and plain != value and abs(value - plain) < Fraction(1, 10**POINT_DIGITS):
        return f"{plain} {'+' if value > plain else '-'} {_rational(abs(value - plain))}"
    return _cut_short(value, POINT_DIGITS)


def _rows(shape: tuple[int, ...], entry: Callable[[list[int]], str], *, as_matrix: bool) -> str:
    """Of a long array, the first entries and the last. `entry` takes subscripts, in order."""
    is_matrix = as_matrix and len(shape) > 1
    is_short = math.prod(shape) <= (MAX_MATRIX_ENTRIES if is_matrix else MAX_SHOWN_ENTRIES)
    brackets = "[{}]" if is_matrix else "({})"

    def part(subscripts: list[int]) -> str:
        if len(subscripts) == len(shape):
            return entry(subscripts)
        size = shape[len(subscripts)]
        count = size if is_short else min(size, 3)
        items = [part([*subscripts, n + 1]) for n in range(count)]
        if count < size:
            items += ["..."] * (count < size - 1) + [part([*subscripts, size])]
        return brackets.format(", ".join(items))

    return part([])
