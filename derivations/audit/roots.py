"""Where something may happen: the zeros of denominators, of conditions and of the like."""

from __future__ import annotations

from functools import lru_cache

import sympy
from sympy import Expr

from .algebra import variables_of
from .effort import attempt
from .literal import BySign, Slope, parts
from .ordinary import CALCULUS, ordinary, put

SOLVING_CALLS = 60_000
MAX_DEGREE = 12


@lru_cache(maxsize=1024)
def landmarks(literal: Expr) -> tuple[Expr, ...]:
    """Ordinary expressions at whose zeros this one may have a kink, a jump or no value."""
    found = []
    for part in parts(literal):
        is_power = part.is_Pow and not (part.exp.is_Integer and part.exp.p >= 0)
        if is_power or isinstance(part, sympy.log | BySign):
            found.append(ordinary(part.args[0]))
        elif isinstance(part, Slope):
            function, t, at = part.args
            found += [put(each, {t: ordinary(at)}) for each in landmarks(function)]
    return tuple(x for x in dict.fromkeys(found) if not x.is_number and not x.is_positive)


@lru_cache(maxsize=8192)
def roots(expression: Expr, x: Expr) -> tuple[Expr, ...]:
    """Some real zeros of an expression in x alone. They are only suggestions."""
    if expression.free_symbols != {x} or expression.has(*CALCULUS):
        return ()
    found = attempt(SOLVING_CALLS, _roots, expression, x) or ()
    return tuple(dict.fromkeys(root for root in found if root.is_number and root.is_real))


def _roots(expression: Expr, x: Expr) -> list[Expr]:
    if kink := next((part for part in parts(expression) if isinstance(part, BySign)), None):
        pieces = [kink.args[0], *(put(expression, {kink: piece}) for piece in kink.args[1:])]
        return [root for piece in pieces for root in roots(piece, x)]
    top = expression.as_numer_denom()[0]
    if top.is_Mul or top.is_Pow:
        return [root for factor in top.args for root in roots(factor, x)]
    if not top.is_polynomial(x):
        [inner] = [each for each in variables_of(top) if each.has(x)]  # or else give up
        u = sympy.Dummy(real=True)
        levels = roots(top.subs(inner, u), u)
        return [root for level in levels for root in roots(_undone(inner, level, x), x)]
    polynomial = sympy.Poly(top, x)
    if polynomial.degree() == 1:
        return [-polynomial.TC() / polynomial.LC()]
    if polynomial.degree() > MAX_DEGREE:
        return []
    return list(
        polynomial.real_roots() if polynomial.domain.is_Numerical else sympy.roots(polynomial)
    )


def _undone(function: Expr, level: Expr, x: Expr) -> Expr:
    """It is 0 where this log, exponential or power reaches the level."""
    if isinstance(function, sympy.log):
        return function.args[0] - sympy.exp(level)
    base, exponent = function.as_base_exp()
    if exponent.has(x):
        return exponent * sympy.log(base) - sympy.log(level)
    return base - level ** (1 / exponent)
