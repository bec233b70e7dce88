"""From a literal expression to an ordinary one, in which SymPy cancels and differentiates."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache

import sympy
from sympy import Expr, S

from .effort import attempt
from .literal import BySign, Provided, Slope

CALCULUS = (sympy.Integral, sympy.Limit, sympy.Sum)
CALCULUS_CALLS = 600_000

# Standing as a number, it gives 0*log(0) = 0.
LOG_OF_ZERO = sympy.Symbol("(log 0)", real=True)


@lru_cache(maxsize=8192)
def ordinary(literal: Expr) -> Expr:
    """It has the literal's value wherever that has one. It is `nan` where SymPy cannot tell."""
    return _rebuilt(literal, ordinary)


def put(expression: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Substitutes into an ordinary expression."""
    done = dict(values)

    def changed(part: Expr) -> Expr:
        if part not in done:
            is_same = all(changed(each) is each for each in part.args)
            done[part] = part if is_same else _rebuilt(part, changed)
        return done[part]

    return changed(expression)


def _rebuilt(expression: Expr, change: Callable[[Expr], Expr]) -> Expr:
    if not expression.args or isinstance(expression, sympy.CRootOf):
        return expression
    return _BUILDERS.get(expression.func, expression.func)(*map(change, expression.args))


def _power(base: Expr, exponent: Expr) -> Expr:
    return BySign(exponent, S.NaN, S.One, S.Zero) if base == 0 else base**exponent


def _slope(function: Expr, t: Expr, at: Expr) -> Expr:
    return put(slope_formula(function, t), {t: at})


@lru_cache(maxsize=1024)
def slope_formula(function: Expr, t: Expr) -> Expr:
    """The derivative of an ordinary expression, away from its kinks."""
    if function.has(*CALCULUS) and function.has(BySign, sympy.Limit):
        function = worked_out(function)  # A derivative may not pass inside these.
        if function.has(*CALCULUS, sympy.Piecewise, sympy.Max, sympy.Min):
            return S.NaN
    kinks = {x: BySign(x.args[0], -x.args[0], S.Zero, x.args[0]) for x in function.atoms(sympy.Abs)}
    return put(function, kinks).diff(t)


_BUILDERS: dict[type, Callable[..., Expr]] = {
    sympy.Pow: _power,
    sympy.log: lambda x: LOG_OF_ZERO if x == 0 else sympy.log(x),
    Slope: _slope,
    Provided: lambda value, _needed: value,
}


def worked_out(expression: Expr) -> Expr:
    """With those of its integrals, limits and series done that SymPy can do."""
    return expression.replace(lambda part: isinstance(part, CALCULUS), _closed_form)


@lru_cache(maxsize=1024)
def _closed_form(problem: Expr) -> Expr:
    answer = attempt(CALCULUS_CALLS, _solved, problem)
    return problem if answer is None or answer.has(*CALCULUS) else answer


def _solved(problem: Expr) -> Expr:
    if isinstance(problem, sympy.Limit):
        return _limit(*problem.args)
    if isinstance(problem, sympy.Sum) and not all(end.is_infinite for *_, end in problem.limits):
        [(_, first, last)] = problem.limits  # SymPy gives a backward sum a value; here it is 0.
        if not (last - first + 1).is_nonnegative:
            return problem
    return with_piecewise(problem).doit()


def _limit(function: Expr, x: Expr, to: Expr, sides: Expr) -> Expr:
    """Each side is made a limit at `oo`, where the signs that choose a piece have settled."""
    far = sympy.Dummy(positive=True)
    paths = [far * sympy.sign(to)] if to.is_infinite else []
    paths = paths or [to + (1 if side == "+" else -1) / far for side in str(sides)]

    def piece(subject: Expr, *values: Expr) -> Expr:
        sign = sympy.limit(sympy.sign(subject), far, sympy.oo)
        return values[int(sign) + 1]

    pieces = (put(function, {x: path}).replace(BySign, piece) for path in paths)
    first, *others = (sympy.limit(each, far, sympy.oo) for each in pieces)
    if any(sympy.expand(first - other) != 0 and first != other for other in others):
        raise ValueError("The sides differ.")
    return first


def with_piecewise(expression: Expr) -> Expr:
    return expression.replace(BySign, _piecewise)


def _piecewise(subject: Expr, below: Expr, at: Expr, above: Expr) -> Expr:
    middle = [] if at == above else [(at, sympy.Eq(subject, 0))]
    return sympy.Piecewise((below, subject < 0), *middle, (above, True))
