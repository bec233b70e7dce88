"""Derivatives, limits, integrals and series at one point.

SymPy errs now and then, and so does a numerical estimate. So at a careful point, which is where
a dispute is confirmed, each is held against the other.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

import mpmath
import sympy
from sympy import Expr, S

from . import numbers
from .algebra import NO_NUMBER, landmarks, needs_of, roots
from .effort import attempt
from .evaluation import Point
from .expressions import (
    CALCULUS,
    UNDEFINED,
    BySign,
    Optimum,
    Slope,
    add,
    may_oscillate,
    ordinary,
    parts,
    slope_formula,
    symbols_in,
    with_piecewise,
    worked_out,
)
from .numbers import Infinite, Number, Undefined, Unsure
from .optima import optimum

TERMS = 32  # in each of the stretches of a series that are compared
QUADRATURE_CALLS = 500_000

_QUADRATURE = mpmath.MPContext()  # Its precision is not the global one, which is the user's.
_QUADRATURE.dps = 20
_FUNCTIONS = {name: getattr(_QUADRATURE, name) for name in dir(_QUADRATURE) if name[0] != "_"}


class _Absent(Undefined):
    """The function has no values on this side."""


def slope(point: Point, derivative: Expr) -> Number:
    function, t, at = derivative.args
    point.value(at)
    here = point.where(t, at)
    try:
        here.value(function)
    except Undefined as error:  # Not even a factor of 0 saves the derivative of the log of 0.
        raise Undefined(*error.args) from None
    if here.kinks:
        point.kinks.add(derivative)
    if not any(symbols_in(kink) & {t, UNDEFINED} for kink in here.kinks):
        with suppress(Undefined, Unsure):
            return here.value(slope_formula(ordinary(function), t))
    point.kinks.add(derivative)
    try:
        slopes = []
        for side in (1, -1):
            with suppress(_Absent):  # At the edge of the function's domain, one side is enough.
                slopes.append(_one_sided_slope(point, derivative, here, side))
        if not slopes:
            raise Undefined("a derivative at an isolated point")
        return _common(slopes, point.bits, "a derivative at a kink")
    except Undefined:
        if point.is_careful and _has_derivative(point, derivative):
            raise Unsure from None
        raise


def _has_derivative(point: Point, derivative: Expr) -> bool:
    """By SymPy's limit, to which a steep stretch does not look like a jump."""
    function, t, at = derivative.args
    h = sympy.Dummy(real=True)
    moved, still = (point.where(t, place).exact(function) for place in (add(at, h), at))
    answer = worked_out(sympy.Limit((moved - still) / h, h, 0, "+-"))
    return bool(answer.is_number and not answer.has(*CALCULUS, *NO_NUMBER, sympy.I))


def _one_sided_slope(point: Point, derivative: Expr, here: Point, side: int) -> Number:
    function, t, at = derivative.args
    fine = point.finer()
    steps = [side * step for step in _steps(point)]
    beside = fine.where(t, add(at, steps[1]))
    with suppress(Undefined):
        beside.value(function)
    turned = (subject for subject, sign in here.turns if (subject, -sign) in beside.turns)
    if any(here.kinks.isdisjoint(parts(subject)) for subject in turned):
        raise Unsure  # It did not jump, so another kink lies within a step.
    near, far = (_along(fine, function, t, [add(at, k * h) for h in steps]) for k in (1, 2))
    reached = _settled(near, fine.bits)
    if isinstance(reached, float):
        raise Undefined("a derivative at a jump")
    _common([reached, here.value(function)], fine.bits, "a derivative at a jump")
    secants = [
        numbers.multiply(numbers.subtract(b, a, fine.bits), Fraction(h.q, h.p), fine.bits)
        for a, b, h in zip(near, far, steps, strict=True)
    ]
    if isinstance(result := _settled(secants, fine.bits), float):
        raise Undefined("an infinite derivative")
    return result


def _steps(point: Point) -> list[Expr]:
    return [S(10) ** -(point.digits * k // 4) for k in (1, 2, 3)]


def _along(point: Point, function: Expr, x: Expr, places: Sequence[Expr]) -> list[Number]:
    values, reason = [], None
    for place in places:
        try:
            values.append(point.where(x, place).value(function))
        except Undefined as error:
            reason = error.args
    if reason:
        raise Unsure if values else _Absent(*reason)
    return values


def _settled(values: Sequence[Number], bits: int) -> Number | float:
    """Where three values lead, each taken far closer to the goal than the last."""
    a, b, c = values
    early, late = numbers.subtract(a, b, bits), numbers.subtract(b, c, bits)
    is_slowing = numbers.sign(late) is None or numbers.is_below(late, Fraction(1, 100), early)
    if is_slowing and numbers.is_negligible(late, c):
        return numbers.widened(c, numbers.multiply(late, Fraction(2), bits), bits)
    grows = all(numbers.is_below(x, Fraction(1, 1000), y) for x, y in ((a, b), (b, c)))
    if grows and (sign := numbers.sign(c)) and sign == numbers.sign(b):
        return sign * float("inf")
    raise Unsure


def _common(values: Sequence[Any], bits: int, reason: str) -> Any:
    if not all(_agree(values[0], other, bits) for other in values[1:]):
        raise Undefined(reason)
    return values[0]


def _agree(a: Number | float, b: Number | float, bits: int) -> bool:
    if isinstance(a, float) or isinstance(b, float):
        return a == b
    return not numbers.sign(numbers.subtract(a, b, bits))


def limit(point: Point, problem: Expr) -> Number:
    function, x, to, sides = problem.args
    steps = _steps(point)
    if to.is_infinite and to.is_Number:  # through even numbers, and through odd ones
        paths = [[sympy.sign(to) * (1 / h + odd) for h in steps] for odd in (0, 1)]
    else:
        point.value(to)
        paths = [[add(to, h if side == "+" else -h) for h in steps] for side in str(sides)]
        # At the edge of the function's domain, one side is enough.
        for side, other in ("+-", "-+") if len(paths) == 2 else ():
            if _is_absent(point, sympy.Limit(function, x, to, side), paths[side == "-"]):
                return limit(point, sympy.Limit(function, x, to, other))

    def estimate() -> Number | float:
        fine = point.finer()
        try:
            ends = [_settled(_along(fine, function, x, path), fine.bits) for path in paths]
        except _Absent:
            if _has_values_in_the_end(point, problem):
                raise Unsure from None
            raise
        return _common(ends, fine.bits, "the limit does not exist")

    point.kinks.add(problem)
    value = _reconciled(point, problem, estimate, stands_alone=True)
    if isinstance(value, float):
        raise Infinite(problem, value)
    return value


def _is_absent(point: Point, problem: Expr, path: Sequence[Expr]) -> bool:
    function, x, *_ = problem.args
    try:
        _along(point.finer(), function, x, path)
    except _Absent:
        return not _has_values_in_the_end(point, problem)
    except Unsure:
        pass
    return False


def _has_values_in_the_end(point: Point, problem: Expr) -> bool:
    """They may begin beyond the places tried, as those of `sqrt(log(x) - 1000)` do."""
    function, *approach = problem.args
    needs = [need for need in needs_of(function) if not need.facts]
    met = [BySign(need.subject, *(int(s in need.signs) for s in (-1, 0, 1))) for need in needs]
    return bool(worked_out(point.exact(sympy.Limit(sympy.Mul(*met), *approach))) == 1)


def integral(point: Point, problem: Expr) -> Number:
    integrand, x, *ends = _outermost(problem)
    start, end = (
        numbers.rough(v) if isinstance(v, Number) else v for v in map(point.extended, ends)
    )

    def estimate() -> Number:
        if not (found := attempt(QUADRATURE_CALLS, _area, point.exact(integrand), x, stops)):
            raise Unsure
        return numbers.widened(*found, point.bits)

    marks = (r for each in landmarks(integrand) for r in roots(point.exact(each), x))
    inside = {float(mark) for mark in marks if min(start, end) < mark < max(start, end)}
    inside |= {0.0} if abs(start) == abs(end) == float("inf") else set()  # Halves must not cancel.
    stops = sorted({start, end} | inside, reverse=end < start)
    for stretch in pairwise(stops):
        _require_values(point, integrand, x, *sorted(stretch))
    return _finite(point, problem, estimate, "the integral diverges")


def _area(integrand: Expr, x: Expr, stops: list[float]) -> tuple[Fraction, Fraction] | None:
    """And how far off it may be."""
    function = sympy.lambdify(x, with_piecewise(integrand), [_FUNCTIONS, "mpmath"])

    def height(place: Any) -> Any:
        with suppress(ZeroDivisionError):  # A place very near an end was rounded to it.
            return function(place)
        return 0

    area, error = map(float, _QUADRATURE.quad(height, stops, error=True, maxdegree=5))
    if not error < 1e-8 * (1 + min(abs(area), 1e4)):  # mpmath reports no error above 1.
        return None
    return Fraction(area), Fraction(10 * error + 1e-10 * (1 + abs(area)))


def _require_values(point: Point, integrand: Expr, x: Expr, low: float, high: float) -> None:
    """An integrand may lack a value at a point, but not on a stretch."""
    low = low if low > -1e300 else min(high, 0) - 20
    high = high if high < 1e300 else max(low, 0) + 20
    if high - low > 1e-9 * abs(high):
        for share in (0.013, 0.29, 0.61, 0.987):
            place = sympy.Rational(low + share * (high - low))
            with suppress(Unsure):
                _along(point, integrand, x, [place, place + sympy.Rational(high - low) / 999_983])


def series(point: Point, problem: Expr) -> Number:
    term, k, *ends = _outermost(problem)
    first, last = map(point.extended, ends)
    if not all(end == float("inf") or getattr(end, "denominator", 0) == 1 for end in (first, last)):
        raise Unsure
    assert isinstance(first, Fraction) and isinstance(last, Fraction | float)
    count = int(min(last - first + 1, 4 * TERMS))
    terms = [point.where(k, S(int(first) + i)).value(term) for i in range(count)]
    zero: Number = Fraction(0)
    sums = list(accumulate(terms, lambda a, b: numbers.add(a, b, point.bits), initial=zero))
    if last - first < 4 * TERMS:
        point.kinks.add(problem)
        return sums[-1]
    for mark in (r for each in landmarks(term) for r in roots(point.exact(each), k)):
        if mark.is_Integer and first <= int(mark) <= last:
            point.where(k, mark).value(term)
    is_fading = last != float("inf") or numbers.is_below(terms[-1], Fraction(9, 10), terms[TERMS])
    if not is_fading:
        square = worked_out(sympy.Limit(point.exact(term) ** 2, k, sympy.oo))
        if square.is_Number and square.is_extended_positive:  # The terms stay away from 0.
            raise Undefined("the series diverges")

    def estimate() -> Number:
        """Each stretch is twice the last in length, and must add markedly less."""
        early, late = (
            numbers.widened(numbers.subtract(sums[2 * n], sums[n], 200), terms[2 * n - 1], 200)
            for n in (TERMS, 2 * TERMS)
        )
        if last != float("inf") or not numbers.is_below(late, Fraction(3, 4), early):
            raise Unsure
        return numbers.widened(sums[-1], numbers.multiply(late, Fraction(4), 200), point.bits)

    return _finite(point, problem, estimate, "the series diverges")


def _outermost(problem: Expr) -> tuple[Expr, ...]:
    """The body, the variable and the ends. SymPy merges nested integrals, and nested sums."""
    *inner, outer = problem.limits
    return problem.func(problem.function, *inner) if inner else problem.function, *outer


def _finite(point: Point, problem: Expr, estimate: Callable[[], Number], reason: str) -> Number:
    if point.is_careful or any(isinstance(part, BySign) for part in parts(ordinary(problem))):
        point.kinks.add(problem)
    if isinstance(value := _reconciled(point, problem, estimate, stands_alone=False), float):
        raise Undefined(reason)
    return value


def _reconciled(
    point: Point, problem: Expr, estimate: Callable[[], Number | float], *, stands_alone: bool
) -> Number | float:
    """`stands_alone` if the estimate is to be trusted where SymPy has no answer."""
    guess: Number | float | Undefined | None = None
    try:
        guess = estimate()
    except Undefined as error:
        guess = error
    except Unsure:
        pass
    if may_oscillate(problem):
        # The places tried may fall in step with a period, and SymPy may see one period only.
        has_guess, stands_alone = isinstance(guess, Number | float), False
        if not has_guess or worked_out(point.exact(problem)).has(sympy.AccumBounds):
            raise Unsure
    if point.is_careful or not _is_sharp(guess) or not problem.free_symbols:
        answer = worked_out(point.exact(problem))
        if answer is S.NaN and guess is None and not stands_alone:
            return float("inf")
        if not answer.has(*CALCULUS, S.NaN, sympy.AccumBounds, sympy.I):
            exact = point.extended(answer)
            if isinstance(guess, Number | float) and _agree(exact, guess, point.bits):
                return exact
            if guess is None and (isinstance(exact, float) or not point.is_careful):
                return exact
            if not isinstance(guess, _Absent):
                raise Unsure
        elif point.is_careful and not stands_alone:
            raise Unsure
    if isinstance(guess, Undefined):
        raise Undefined(*guess.args)
    if guess is None:
        raise Unsure
    return guess


def _is_sharp(guess: Any) -> bool:
    if not isinstance(guess, Number):
        return guess is not None
    return numbers.is_negligible(numbers.subtract(guess, guess, 200), guess)  # its width


class CalculusPoint(Point):
    """A point at which every literal expression can be evaluated."""

    rules = Point.rules | {
        Slope: slope,
        Optimum: optimum,
        sympy.Limit: limit,
        sympy.Integral: integral,
        sympy.Sum: series,
    }
