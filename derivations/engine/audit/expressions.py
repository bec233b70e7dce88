"""SymPy expressions of two kinds.

In a literal one nothing cancels, so that `x/x` still divides by `x`. It is made into an ordinary
one for SymPy to cancel, differentiate and integrate.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import sympy
from sympy import Expr, S

from .effort import MAX_BITS, attempt

UNDEFINED = sympy.Symbol("(undefined)")
# Standing as a number, it gives 0*log(0) = 0.
LOG_OF_ZERO = sympy.Symbol("(log 0)", real=True)

CALCULUS = (sympy.Integral, sympy.Limit, sympy.Sum)
CALCULUS_CALLS = 600_000

# The signs of `left - right` for which a relation holds.
_SIGNS = {"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
SIGNS = {operator: frozenset(signs) for operator, signs in _SIGNS.items()}


class BySign(sympy.Function):
    """`BySign(d, a, b, c)` is a, b or c as d is below, at or above 0. It is the only kink."""

    is_real = True

    @classmethod
    def eval(cls, subject: Expr, below: Expr, at: Expr, above: Expr) -> Expr | None:
        if subject is S.NaN:
            return subject
        possible = [
            (below, subject.is_extended_negative),
            (at, subject.is_zero),
            (above, subject.is_extended_positive),
        ]
        values = {value for value, may_be in possible if may_be is not False}
        return values.pop() if len(values) == 1 else None

    def _eval_derivative(self, x: Expr) -> Expr:
        subject, *values = self.args
        below, at, above = (value.diff(x) for value in values)
        # Where the pieces meet, no piece alone tells the slope.
        return BySign(subject, below, S.NaN if subject.has(x) else at, above)

    def _eval_evalf(self, _precision: int) -> None:
        return None


class Slope(Expr):
    """`Slope(f, t, a)` is the derivative of f by t, at t = a."""

    is_commutative = True


class Provided(Expr):
    """`Provided(f, a)` is f, wherever a is defined too."""

    is_commutative = True


class Optimum(Expr):
    """`Optimum(f, tests, variables, k)` is the least value of f where each test is 1, if k is 0.
    Otherwise it is the k-th coordinate of the one place where f has that value."""

    is_commutative = is_real = True

    def _eval_derivative(self, _x: Expr) -> Expr:
        return S.NaN


class Unspecified(sympy.Function):
    """`Unspecified(n, x, *weights)` is the n-th derivative of any smooth function, at x.

    The algebra knows nothing of it. At a point, it is the sum of `BASIS` with these weights.
    """

    is_real = True
    X = sympy.Dummy("x", real=True)
    BASIS = (S.One, X, X**2, X**3, 1 / (1 + X**2))

    @classmethod
    def general(cls, weight: Callable[[int], Expr]) -> Unspecified:
        return cls(S.Zero, cls.X, *map(weight, range(len(cls.BASIS))))

    @classmethod
    def eval(cls, *arguments: Expr) -> Expr | None:
        return cls.formula(*arguments) if all(x.is_number for x in arguments[2:]) else None

    @classmethod
    def formula(cls, order: Expr, x: Expr, *weights: Expr) -> Expr:
        slopes = (put(each.diff(cls.X, order), {cls.X: x}) for each in cls.BASIS)
        return sympy.Add(*map(sympy.Mul, weights, slopes))

    def at(self, order: int, x: Expr) -> Expr:
        return Unspecified(order, x, *self.args[2:])

    def fdiff(self, argindex: int = 1) -> Expr:
        return self.at(self.args[0] + 1, self.args[1]) if argindex == 2 else S.NaN


@dataclass(frozen=True)
class Comparison:
    left: Expr
    operator: str
    right: Expr

    @cached_property
    def gap(self) -> Expr:
        return subtract(self.left, self.right)

    @property
    def signs(self) -> frozenset[int]:
        return SIGNS[self.operator]


@lru_cache(maxsize=16384)
def _joined(operation: Any, *operands: Expr) -> Expr:
    return _modest(operation(*operands, evaluate=all(operand.is_Number for operand in operands)))


def _modest(value: Expr) -> Expr:
    """The digits of a sequence's terms may double with each step, and one call then take hours."""
    if value.is_Rational and max(abs(value.p), value.q).bit_length() > MAX_BITS:
        raise OverflowError
    return value


add = partial(_joined, sympy.Add)
multiply = partial(_joined, sympy.Mul)
power = partial(sympy.Pow, evaluate=False)
exp = lru_cache(maxsize=4096)(partial(sympy.exp, evaluate=False))
log = lru_cache(maxsize=4096)(partial(sympy.log, evaluate=False))
floor = partial(sympy.floor, evaluate=False)


def raised(base: Expr, exponent: Expr) -> Expr:
    """The square of a norm is a sum of squares, which is plainly smooth at 0."""
    undoes_root = exponent.is_Integer and exponent.is_even and base.is_Pow and base.exp == S.Half
    if undoes_root and all(x.is_Pow and x.exp == 2 for x in sympy.Add.make_args(base.base)):
        base, exponent = base.base, exponent / 2
    return power(base, exponent)


def negate(x: Expr) -> Expr:
    return multiply(S.NegativeOne, x)


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, negate(right))


def divide(top: Expr, bottom: Expr) -> Expr:
    is_safe = bottom.is_Rational and bottom != 0
    return multiply(top, 1 / bottom if is_safe else power(bottom, S.NegativeOne))


def choose(condition: Comparison, value: Expr, otherwise: Expr) -> Expr:
    gap = condition.gap
    values = [value if sign in condition.signs else otherwise for sign in (-1, 0, 1)]
    return BySign(gap, *values, evaluate=bool(gap.is_Rational))


def provided(value: Expr, needed: Expr) -> Expr:
    is_implied = needed.is_Rational or (needed.is_Symbol and needed != UNDEFINED)
    return value if is_implied else Provided(value, needed)


def parts(expression: Expr) -> Iterator[Expr]:
    """The expression and all inside it. What is shared comes once."""
    waiting, seen = [expression], {expression}
    while waiting:
        yield (part := waiting.pop())
        waiting += (new := [each for each in dict.fromkeys(part.args) if each not in seen])
        seen.update(new)


@lru_cache(maxsize=16384)
def symbols_in(expression: Expr) -> frozenset[Expr]:
    """Bound ones too."""
    if expression.is_Symbol:
        return frozenset({expression})
    return frozenset().union(*map(symbols_in, expression.args))


@lru_cache(maxsize=8192)
def ordinary(literal: Expr) -> Expr:
    """It has the literal's value wherever that has one. It is `nan` where SymPy cannot tell."""
    return _rebuilt(literal, ordinary)


def may_oscillate(expression: Expr) -> bool:
    """Whether it holds a function that is known only by SymPy's name, and so may be periodic."""
    tame = (sympy.exp, sympy.log, sympy.Abs, BySign)
    return any(isinstance(x, sympy.Function) and not isinstance(x, tame) for x in parts(expression))


def put(expression: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Substitutes into an ordinary expression."""
    done = dict(values)

    def changed(part: Expr) -> Expr:
        if part not in done:
            is_same = all(changed(each) is each for each in part.args)
            done[part] = part if is_same else _rebuilt(part, changed)
        return done[part]

    return changed(expression)


def literally(literal: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Substitutes into a literal expression, and cancels nothing."""

    @cache
    def changed(part: Expr) -> Expr:
        if part in values or symbols_in(part).isdisjoint(values):
            return values.get(part, part)
        arguments = list(map(changed, part.args))
        if part.is_Add or part.is_Mul:
            return _joined(part.func, *arguments)
        if part.is_Pow or isinstance(part, sympy.Function):
            is_decided = isinstance(part, BySign) and bool(ordinary(arguments[0]).is_Rational)
            if is_decided and not arguments[0].has(sympy.Pow, sympy.log, UNDEFINED):
                return arguments[2 + int(sympy.sign(ordinary(arguments[0])))]
            return part.func(*arguments, evaluate=False)
        return part.func(*arguments)

    return changed(literal)


def _rebuilt(expression: Expr, change: Callable[[Expr], Expr]) -> Expr:
    if not expression.args or isinstance(expression, sympy.CRootOf):
        return expression
    return _modest(_BUILDERS.get(expression.func, expression.func)(*map(change, expression.args)))


def _power(base: Expr, exponent: Expr) -> Expr:
    return BySign(exponent, S.NaN, S.One, S.Zero) if base == 0 else base**exponent


def _slope(function: Expr, t: Expr, at: Expr) -> Expr:
    return put(slope_formula(function, t), {t: at})


@lru_cache(maxsize=1024)
def slope_formula(function: Expr, t: Expr) -> Expr:
    """The derivative of an ordinary expression, away from its kinks."""
    if function.has(*CALCULUS) and function.has(BySign, sympy.Limit, sympy.floor):
        function = worked_out(function)  # A derivative may not pass inside these.
        if function.has(*CALCULUS, sympy.Piecewise, sympy.Max, sympy.Min):
            return S.NaN
    kinks = {x: BySign(x.args[0], -x.args[0], S.Zero, x.args[0]) for x in function.atoms(sympy.Abs)}
    steps = {x: sympy.Dummy(real=True) for x in function.atoms(sympy.floor)}
    return put(put(put(function, steps), kinks).diff(t), {flat: x for x, flat in steps.items()})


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
