"""The global minimum of a function at one point of its parameters, where that is certain.

On a line, all the places where the function may turn are found. In more dimensions it must be a
sum of functions of one variable, or quadratic, or strictly convex.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr, Rational, S

from . import numbers
from .algebra import NO_NUMBER, landmarks, signs
from .evaluation import Point
from .expressions import (
    CALCULUS,
    UNDEFINED,
    BySign,
    Optimum,
    add,
    may_oscillate,
    ordinary,
    parts,
    put,
    slope_formula,
    subtract,
    symbols_in,
    worked_out,
)
from .numbers import Number, Undefined, Unsure
from .zeros import every_zero

NEWTON_STEPS, HALVINGS, NEWTON_DIGITS = 40, 30, 30


@dataclass(frozen=True)
class Problem:
    function: Expr
    tests: tuple[Expr, ...]  # each is 1 in the range, and 0 outside it
    variables: tuple[Expr, ...]


class Minimum(NamedTuple):
    value: Expr
    place: dict[Expr, Expr]
    is_unique: bool = True
    error: Fraction = Fraction(0)


def optimum(point: Point, expression: Expr) -> Number:
    function, tests, variables, part = expression.args
    point.kinks.add(expression)
    found = _minimum(point, Problem(function, tuple(tests), tuple(variables)))
    if part and not found.is_unique:
        raise Undefined("several places are best")
    value = point.value(found.place[variables[part - 1]] if part else found.value)
    return numbers.widened(value, found.error, point.bits)


@lru_cache(maxsize=16)
def _minimum(point: Point, problem: Problem) -> Minimum:
    if any(isinstance(part, (*CALCULUS, Optimum)) for part in parts(problem.function)):
        raise Unsure
    if len(problem.variables) == 1:
        try:
            return _on_a_line(point, problem)
        except Unsure:
            return _of_convex(point, problem)
    if pieces := _separated(problem):
        each = [_minimum(point, piece) for piece in pieces]
        place = {x: value for found in each for x, value in found.place.items()}
        error = sum((found.error for found in each), Fraction(0))
        value = add(*(found.value for found in each))
        return Minimum(value, place, all(found.is_unique for found in each), error)
    return _of_convex(point, problem)


def _at(point: Point, place: dict[Expr, Expr]) -> Point:
    return type(point)(place, point, point.digits)


def _is_in_range(here: Point, problem: Problem) -> bool:
    try:
        return all(map(here.sign, problem.tests))
    except Undefined:
        raise Unsure from None


def _height(here: Point, function: Expr) -> Expr:
    try:
        here.value(function)
    except Undefined:
        raise Unsure from None
    return here.exact(_piece(here, function))


def _piece(here: Point, expression: Expr) -> Expr:
    """The formula that holds around this place, with no kinks."""
    formula = ordinary(expression)
    while kinks := [part for part in parts(formula) if isinstance(part, BySign)]:
        formula = put(formula, {kinks[0]: kinks[0].args[2 + here.sign(kinks[0].args[0])]})
    return formula


def _on_a_line(point: Point, problem: Problem) -> Minimum:
    """Between two stops the function is smooth and runs one way, or is flat."""
    f, [x] = problem.function, problem.variables
    if may_oscillate(f) or any(map(may_oscillate, problem.tests)):
        raise Unsure
    stops = _stops(point, problem)
    places, bounds = [stop for stop in stops if _is_in_range(point.where(x, stop), problem)], []
    for low, inner, high in _stretches(point, problem, stops):
        formula = _piece(here := point.where(x, inner), f)
        if slope := here.sign(slope_formula(formula, x)):
            end = low if slope > 0 else high
            if end.is_infinite or not x.is_integer:
                bounds.append(_limit(point, formula, x, end, "+" if slope > 0 else "-"))
        else:
            places += [inner, inner]
    if -sympy.oo in bounds or not places:
        raise Undefined("no place is best")
    heights = [_height(point.where(x, place), f) for place in places]
    best = min(heights, key=cmp_to_key(lambda a, b: point.sign(subtract(a, b))))
    if any(point.sign(subtract(bound, best)) < 0 for bound in bounds):
        raise Undefined("no place is best")
    found = [p for p, h in zip(places, heights, strict=True) if not point.sign(subtract(h, best))]
    return Minimum(best, {x: found[0]}, len(found) == 1)


def _stops(point: Point, problem: Problem) -> list[Expr]:
    """The ends of the range, and the kinks, poles and level places in it, in order."""
    [x], stops = problem.variables, [S.Zero]

    def cut(curve: Expr, within: Problem, *, by_slope: bool = False) -> None:
        found = set(stops)
        for _, inner, _ in _stretches(point, within, stops):
            formula = _piece(point.where(x, inner), curve)
            found.update(every_zero(point, slope_formula(formula, x) if by_slope else formula, x))
        if x.is_integer:
            near = (round(numbers.rough(point.value(each))) for each in found - set(stops))
            found = {*stops, *(S(n + k) for n in near for k in (-1, 0, 1))}
        ordered = sorted(found, key=cmp_to_key(lambda a, b: point.sign(subtract(a, b))))
        stops[:] = [b for a, b in pairwise([None, *ordered]) if a is None or point.sign(b - a)]

    try:
        for mark in _innermost_first(problem.tests, x):
            cut(mark, replace(problem, tests=()))
        for mark in _innermost_first([problem.function], x):
            cut(mark, problem)
        for _, inner, _ in _stretches(point, problem, stops):
            point.where(x, inner).value(problem.function)
        cut(problem.function, problem, by_slope=True)
    except Undefined:
        raise Unsure from None
    return stops


def _innermost_first(literals: Iterable[Expr], x: Expr) -> list[Expr]:
    marks = dict.fromkeys(mark for literal in literals for mark in landmarks(literal))
    return sorted((m for m in marks if x in symbols_in(m)), key=lambda m: len(list(parts(m))))


def _stretches(point: Point, problem: Problem, stops: Sequence[Expr]) -> Iterator[tuple[Expr, ...]]:
    """Those in the range: each as its ends, with a place between them."""
    [x] = problem.variables
    for low, high in pairwise([-sympy.oo, *stops, sympy.oo]):
        inner = high - 1 if low.is_infinite else low + 1
        if not (x.is_integer or low.is_infinite or high.is_infinite):
            inner = (low + high) / 2
        if inner != high and _is_in_range(point.where(x, inner), problem):
            yield low, inner, high


def _limit(point: Point, formula: Expr, x: Expr, end: Expr, side: str) -> Expr:
    if end.is_finite:
        try:
            return _height(point.where(x, end), formula)
        except Unsure:
            pass
    limit = worked_out(sympy.Limit(point.exact(formula), x, end, side))
    if limit != -sympy.oo and limit.has(*CALCULUS, *NO_NUMBER, sympy.I):
        raise Unsure
    return limit


def _separated(problem: Problem) -> list[Problem]:
    """One problem for each variable, if no term and no test holds two."""
    own = frozenset(problem.variables)
    terms = sympy.Add.make_args(sympy.expand_mul(ordinary(problem.function)))
    if any(len(own & symbols_in(each)) > 1 for each in (*terms, *problem.tests)):
        return []

    def about(x: Expr, expressions: Iterable[Expr]) -> tuple[Expr, ...]:
        return tuple(e for e in expressions if x in (own & symbols_in(e) or problem.variables[:1]))

    return [
        Problem(add(*about(x, terms)), about(x, problem.tests), (x,)) for x in problem.variables
    ]


def _of_convex(point: Point, problem: Problem) -> Minimum:
    """A level place of a convex function, along the equations of its range."""
    f, variables = point.exact(problem.function), problem.variables
    if any(x.is_integer for x in variables) or f.has(BySign, UNDEFINED, *NO_NUMBER):
        raise Unsure
    equations = [point.exact(test.args[0]) for test in problem.tests if test.args[1:] == (0, 1, 0)]
    formulas = dict(zip(variables, _solution(equations, variables) or variables, strict=True))
    free = [x for x in variables if formulas[x] == x]
    reduced = put(f, formulas)
    slopes = sympy.Matrix([slope_formula(reduced, x) for x in free])
    bends = sympy.Matrix([[slope_formula(slope, x) for x in free] for slope in slopes])
    if any(map(symbols_in, bends)):
        _require_convex(point, problem, f)
        found = _by_newton(point, problem, formulas, slopes, bends)
    elif bends.is_positive_semidefinite and (level := _solution(list(slopes), free)):
        place = put(sympy.Tuple(*level), dict.fromkeys(free, S.Zero))
        found = Minimum(S.NaN, dict(zip(free, place, strict=True)), not symbols_in(level))
    elif len(equations) == len(problem.tests) and bends.is_positive_semidefinite is not None:
        raise Undefined("no place is best")
    else:
        raise Unsure
    here = _at(point, place := {x: put(formula, found.place) for x, formula in formulas.items()})
    is_plain = found.is_unique or len(equations) == len(problem.tests)
    if not (is_plain and _is_in_range(here, problem)):
        raise Unsure
    return found._replace(value=_height(here, problem.function), place=place)


def _solution(equations: Sequence[Expr], variables: Sequence[Expr]) -> sympy.Tuple | None:
    """Of linear equations with rational numbers, in terms of the variables that they leave free."""
    rows = [[slope_formula(each, x) for x in variables] for each in equations]
    origin = dict.fromkeys(variables, S.Zero)
    rows = [[*row, -put(each, origin)] for row, each in zip(rows, equations, strict=True)]
    if not all(entry.is_Rational for row in rows for entry in row):
        raise Unsure
    return next(iter(sympy.linsolve(sympy.Matrix(rows), *variables)), None) if rows else None


def _require_convex(point: Point, problem: Problem, f: Expr) -> None:
    """Strictly, and smooth, for all values of the variables, or all positive ones if they are."""
    bounded = {ordinary(test.args[0]) for test in problem.tests if test.args[1:] == (0, 0, 1)}
    bounded |= {-ordinary(test.args[0]) for test in problem.tests if test.args[1:] == (1, 0, 0)}
    region = {x: sympy.Dummy(positive=True) for x in problem.variables if x in bounded}
    slopes = [slope_formula(f, x) for x in problem.variables]
    bends = sympy.Matrix(
        [[put(slope_formula(s, x), region) for x in problem.variables] for s in slopes]
    )
    minors = (bends[:k, :k].det(method="laplace") for k in range(1, bends.rows + 1))
    marks = (put(point.exact(mark), region) for mark in landmarks(problem.function))
    if any(len(signs(mark)) > 1 for mark in marks) or any(signs(each) != {1} for each in minors):
        raise Unsure
    if f.has(sympy.floor, sympy.tan, sympy.gamma):
        raise Unsure


def _by_newton(
    point: Point,
    problem: Problem,
    formulas: dict[Expr, Expr],
    slopes: sympy.Matrix,
    bends: sympy.Matrix,
) -> Minimum:
    free = [x for x in problem.variables if formulas[x] == x]

    def near(values: sympy.Matrix, place: sympy.Matrix) -> sympy.Matrix:
        here = _at(point, dict(zip(free, place, strict=True)))
        return values.applyfunc(lambda each: Rational(numbers.middle(here.value(each))))

    def is_allowed(place: sympy.Matrix) -> bool:
        inner = _at(point, dict(zip(free, place, strict=True)))
        return _is_in_range(_at(inner, formulas), problem)

    place = sympy.ones(len(free), 1) / len(problem.variables)
    for _ in range(NEWTON_STEPS if is_allowed(place) else 0):
        slope = near(slopes, place)
        step = near(near(bends, place).solve(slope), place)
        if max(map(abs, step)) * 10**NEWTON_DIGITS < 1:
            error = Fraction(1, 10 ** (NEWTON_DIGITS // 2))
            return Minimum(S.NaN, dict(zip(free, place, strict=True)), error=error)
        nexts = (place - step / 2**k for k in range(HALVINGS))
        better = (p for p in nexts if is_allowed(p) and _length(near(slopes, p)) < _length(slope))
        if (place := next(better, None)) is None:
            break
    raise Unsure


def _length(vector: sympy.Matrix) -> Expr:
    return vector.dot(vector)
