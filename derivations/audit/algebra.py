"""SymPy's reduction of an ordinary expression to one fraction, and what that says of its sign."""

from __future__ import annotations

from functools import lru_cache, reduce
from operator import mul
from typing import Any

import sympy
from sympy import Expr, S

from .ordinary import put

ANY_SIGN = frozenset({-1, 0, 1})
NO_NUMBER = (S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity, sympy.AccumBounds)


def vanishes(expression: Expr) -> bool:
    if expression == 0:
        return True
    if expression.has(*NO_NUMBER):
        return False
    return _fraction(expression)[0] == 0 or _reduced(expression)[0] == 0


@lru_cache(maxsize=4096)
def signs(expression: Expr) -> frozenset[int]:
    """Those that it may have, given what its symbols assume."""
    if len(known := _assumed_signs(expression)) == 1 or expression.has(*NO_NUMBER):
        return known
    top, bottom = _reduced(expression)
    return known & _assumed_signs(top / bottom) & _assumed_signs(sympy.factor(top) / bottom)


def _assumed_signs(x: Expr) -> frozenset[int]:
    if x.is_extended_real is False:
        return ANY_SIGN
    answers = {-1: x.is_extended_negative, 0: x.is_zero, 1: x.is_extended_positive}
    return frozenset(sign for sign, answer in answers.items() if answer is not False)


def _reduced(expression: Expr) -> tuple[Expr, Expr]:
    top, bottom = _fraction(_split(expression))
    # Roots that were multiplied together in the first pass have left new terms to collect.
    top, more = _fraction(top)
    for root in top.atoms(sympy.CRootOf):
        x = sympy.Dummy()
        top = put(sympy.rem(put(top, {root: x}), root.poly.as_expr(x), x), {x: root})
    return top, bottom * more


@lru_cache(maxsize=4096)
def _split(expression: Expr) -> Expr:
    """With each log, exponential and root taken apart as far as signs allow."""
    if not expression.args or isinstance(expression, sympy.CRootOf | sympy.Limit):
        return expression
    if not isinstance(expression, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function):
        return expression
    parts = [_split(part) for part in expression.args]
    if isinstance(expression, sympy.log):
        return _log(parts[0])
    if isinstance(expression, sympy.exp):
        return _exp(parts[0])
    if expression.is_Pow and not parts[1].is_Integer and _factored(parts[0]).is_positive:
        return _exp(parts[1] * _log(parts[0]))
    return expression.func(*parts)


@lru_cache(maxsize=4096)
def _factored(expression: Expr) -> Expr:
    top, bottom = _fraction(expression)
    return sympy.factor(top) / sympy.factor(bottom)


def _log(argument: Expr) -> Expr:
    terms, rest = [], S.One
    for factor in sympy.Mul.make_args(_factored(argument)):
        base, exponent = factor.as_base_exp()
        if factor.is_Rational and factor != 0:
            primes = sympy.factorrat(abs(factor), limit=10_000)
            terms += [times * sympy.log(prime) for prime, times in primes.items()]
            rest *= sympy.sign(factor)
        elif base.is_positive and exponent.is_real:
            terms.append(exponent * (_log(base) if base.is_Rational else sympy.log(base)))
        else:
            rest *= factor
    return sympy.Add(*terms, sympy.log(rest))


def _exp(argument: Expr) -> Expr:
    top, bottom = _fraction(argument)
    return sympy.Mul(*(sympy.exp(term / bottom) for term in sympy.Add.make_args(top)))


@lru_cache(maxsize=4096)
def _fraction(expression: Expr) -> tuple[Expr, Expr]:
    """In lowest terms, with whatever is not a sum, a product or a whole power as a variable."""
    variables = list(sympy.ordered(variables_of(expression)))
    if not variables:
        return expression.as_numer_denom()
    field, *generators = sympy.field(sympy.symbols(f"x:{len(variables)}"), sympy.ZZ)
    done = dict(zip(variables, generators, strict=True))

    def converted(part: Expr) -> Any:
        if part not in done:
            base, times = _as_power(part)
            if part.is_Rational:
                done[part] = field(part.p) / part.q
            elif part.is_Add:
                done[part] = sum(map(converted, part.args), field.zero)
            elif part.is_Mul:
                done[part] = reduce(mul, map(converted, part.args))
            else:
                done[part] = converted(base) ** times
        return done[part]

    result = converted(expression)
    return result.numer.as_expr(*variables), result.denom.as_expr(*variables)


def variables_of(expression: Expr) -> set[Expr]:
    if expression.is_Rational:
        return set()
    if expression.is_Add or expression.is_Mul:
        return set().union(*map(variables_of, expression.args))
    base, times = _as_power(expression)
    return {expression} if times == 1 else variables_of(base)


def _as_power(expression: Expr) -> tuple[Expr, int]:
    """`exp(-3*x/2)` is `exp(x/2)` to the power -3."""
    if not isinstance(expression, sympy.Pow | sympy.exp):
        return expression, 1
    base, exponent = expression.as_base_exp()
    times = exponent.as_coeff_Mul(rational=True)[0].p
    return (
        (base ** (exponent / times), times) if times != 1 and abs(times) <= 64 else (expression, 1)
    )
