"""All the real zeros of a function of one variable, and perhaps other places, or else `Unsure`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import sympy
from sympy import Expr

from .algebra import MAX_DEGREE, reduced, signs, variables_of
from .evaluation import Point
from .expressions import put, symbols_in
from .numbers import Unsure


def every_zero(point: Point, formula: Expr, x: Expr) -> Iterator[Expr]:
    """Of a formula with no kinks. One that is 0 throughout has none."""
    for factor in _factors(formula):
        if x in symbols_in(factor):
            yield from _zeros(point, point.exact(factor), x)


@lru_cache(maxsize=1024)
def _factors(formula: Expr) -> list[Expr]:
    """They are found first, since `x^a` is a common factor only while `a` is a name."""
    powers = {each: sympy.Dummy() for each in formula.atoms(sympy.Pow) if not each.exp.is_Number}
    top, _ = sympy.together(put(formula, powers)).as_numer_denom()
    back = {dummy: each for each, dummy in powers.items()}
    factors = (put(each, back) for each in sympy.Mul.make_args(sympy.factor_terms(top)))
    return [each.as_base_exp()[0] for each in factors]


def _zeros(point: Point, expression: Expr, x: Expr) -> Iterator[Expr]:
    top = sympy.factor(reduced(expression)[0])
    for factor in sympy.Mul.make_args(top):
        base, _ = factor.as_base_exp()
        inner = sorted((v for v in variables_of(base) if v.has(x)), key=sympy.default_sort_key)
        if not inner or 0 not in signs(base):
            continue
        u = sympy.Dummy(real=True)
        if root := next((v for v in inner if v.is_Pow and v.exp.is_Rational), None):
            relation = (u**root.exp.q - root.base).as_numer_denom()[0]
            if (rootless := sympy.resultant(base.subs(root, u), relation, u)) == 0:
                raise Unsure
            yield from _zeros(point, rootless, x)
        elif len(inner) == 1:
            for level in _roots(point, sympy.Poly(base.subs(inner[0], u), u)):
                yield from _reaching(point, inner[0], level, x)
        else:
            raise Unsure


def _roots(point: Point, polynomial: sympy.Poly) -> list[Expr]:
    if polynomial.degree() == 1:
        return [-polynomial.TC() / polynomial.LC()] if point.sign(polynomial.LC()) else []
    if polynomial.degree() > MAX_DEGREE or not all(c.is_Rational for c in polynomial.coeffs()):
        raise Unsure
    return list(polynomial.real_roots())


def _reaching(point: Point, function: Expr, level: Expr, x: Expr) -> Iterator[Expr]:
    base, exponent = function.as_base_exp()
    if function == x:
        yield level
    elif isinstance(function, sympy.log):
        yield from _zeros(point, function.args[0] - sympy.exp(level), x)
    elif base.has(x) or not base.is_positive:
        raise Unsure
    elif point.sign(level) > 0:
        yield from _zeros(point, exponent * sympy.log(base) - sympy.log(level), x)
