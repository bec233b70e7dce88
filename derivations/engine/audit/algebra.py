"""SymPy's algebra on an ordinary expression: its lowest terms, its signs and its zeros."""

from __future__ import annotations

from functools import lru_cache, reduce
from operator import mul
from typing import Any

import sympy
from sympy import Expr, S

from .effort import attempt
from .expressions import CALCULUS, BySign, Slope, ordinary, parts, put

ANY_SIGN = frozenset({-1, 0, 1})
NO_NUMBER = (S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity, sympy.AccumBounds)
SOLVING_CALLS = 60_000
MAX_DEGREE = 12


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
        return [r for level in levels for each in _undone(inner, level, x) for r in roots(each, x)]
    polynomial = sympy.Poly(top, x)
    if polynomial.degree() == 1:
        return [-polynomial.TC() / polynomial.LC()]
    if polynomial.degree() > MAX_DEGREE:
        return []
    return list(
        polynomial.real_roots() if polynomial.domain.is_Numerical else sympy.roots(polynomial)
    )


def _undone(function: Expr, level: Expr, x: Expr) -> list[Expr]:
    """Each is 0 at some of the places where this function or power reaches the level."""
    if isinstance(function, sympy.log):
        return [function.args[0] - sympy.exp(level)]
    base, exponent = function.as_base_exp()
    if exponent.has(x):
        return [exponent * sympy.log(base) - sympy.log(level)]
    if exponent != 1:
        return [base - level ** (1 / exponent)]
    [argument], u = function.args, sympy.Dummy(real=True)
    places = sympy.solve(function.func(u) - level, u, check=False, simplify=False)
    return [argument - place for place in places]
