"""The value of an expression at one point, or the reason why it has none."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any, Self

import sympy
from mpmath import libmp
from sympy import Expr

from . import numbers
from .algebra import vanishes
from .effort import attempt
from .expressions import (
    CALCULUS,
    LOG_OF_ZERO,
    UNDEFINED,
    BySign,
    Comparison,
    Provided,
    Unspecified,
    ordinary,
    put,
    subtract,
    symbols_in,
)
from .numbers import Infinite, Number, Undefined, Unsure

DIGITS, MAX_DIGITS = 40, 4000
TIE_CALLS = 200_000
AGREEING_DIGITS = 7


class LogOfZero(Undefined):
    """A factor of 0 beside it gives the product a value."""


def _sum(point: Point, expression: Expr) -> Number:
    terms = [_strictly(point, term) for term in expression.args]
    return reduce(partial(numbers.add, bits=point.bits), terms)


def _product(point: Point, expression: Expr) -> Number:
    log_of_zero, others, values = None, [], []
    for factor in expression.args:
        try:
            values.append(point.value(factor))
            others.append(factor)
        except LogOfZero as error:
            log_of_zero = error
    if not log_of_zero:
        return reduce(partial(numbers.multiply, bits=point.bits), values)
    if all(map(point.sign, others)):
        raise log_of_zero
    return Fraction(0)


def _strictly(point: Point, expression: Expr) -> Number:
    """Inside anything but a product, the log of 0 is past saving."""
    try:
        return point.value(expression)
    except LogOfZero as error:
        raise Undefined(*error.args) from None


def _power(point: Point, expression: Expr) -> Number:
    base, exponent = (_strictly(point, part) for part in expression.args)
    if expression.exp.is_Integer and expression.exp.p >= 0:
        return numbers.whole_power(base, expression.exp.p, point.bits)
    sign = point.sign(expression.base)
    if sign <= 0:
        point.kinks.add(expression if sign == 0 else expression.exp)
    if sign == 0:
        if point.sign(expression.exp) < 0:
            raise Undefined("division by 0")
        return Fraction(point.sign(expression.exp) == 0)
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        return numbers.whole_power(base, int(exponent), point.bits)
    if sign < 0:
        if isinstance(exponent, Fraction):
            raise Undefined("a fractional power of a negative number")
        raise Unsure
    if numbers.sign(base) is None:
        raise Unsure
    logarithm = numbers.multiply(exponent, numbers.log(base, point.bits), point.bits)
    return numbers.exp(logarithm, point.bits)


def _log(point: Point, expression: Expr) -> Number:
    [argument] = expression.args
    value, sign = _strictly(point, argument), point.sign(argument)
    if sign < 0:
        raise Undefined("the log of a negative number")
    if sign == 0:
        point.kinks.add(UNDEFINED)
        raise LogOfZero("the log of 0")
    return numbers.log(value, point.bits)


def _piece(point: Point, expression: Expr) -> Number:
    subject, *pieces = expression.args
    _strictly(point, subject)
    if (sign := point.sign(subject)) == 0:
        point.kinks.add(subject)
    else:
        point.turns.add((subject, sign))
    return point.value(pieces[sign + 1])


def _floor(point: Point, expression: Expr) -> Number:
    [argument] = expression.args
    value = _strictly(point, argument)
    if not numbers.is_below(value, Fraction(2) ** numbers.MAX_EXACT_BITS, Fraction(1)):
        raise Unsure
    nearest = round(value if isinstance(value, Fraction) else numbers.middle(value, point.bits))
    if (sign := point.sign(gap := subtract(argument, sympy.Integer(nearest)))) == 0:
        point.kinks.add(gap)
    elif not numbers.is_below(point.value(gap), Fraction(9, 10), Fraction(1)):
        raise Unsure
    else:
        point.turns.add((gap, sign))
    return Fraction(nearest - (sign < 0))


def _unspecified(point: Point, expression: Expr) -> Number:
    order, x, *weights = expression.args
    _strictly(point, x)
    return point.where(Unspecified.X, x).value(_formula(order, Unspecified.X, *weights))


_formula = lru_cache(maxsize=256)(Unspecified.formula)


def _provided(point: Point, expression: Expr) -> Number:
    _strictly(point, expression.args[1])
    return point.value(expression.args[0])


def _other(point: Point, expression: Expr) -> Number:
    """SymPy's own evaluation, for constants and for the functions that are known by its names."""
    if expression.is_infinite and expression.is_extended_real:
        raise Infinite(expression, float(expression))
    exact = point.exact(expression) if symbols_in(expression) else expression
    if exact.is_Rational:
        return point.value(exact)
    if exact.has(*CALCULUS):
        raise Unsure
    tries = point.digits + 10, point.digits + 30  # Of most functions, SymPy tracks no error.
    try:
        value, finer = (exact.evalf(n, maxn=2 * n, strict=True) for n in tries)
    except (ArithmeticError, ValueError, TypeError):
        raise Unsure from None
    if not value.is_Float or not abs(finer - value) * 10**point.digits < abs(value):
        raise Unsure
    centre = numbers.Interval(value._mpf_, value._mpf_)
    error = numbers.multiply(centre, Fraction(1, 10**point.digits), point.bits)
    return numbers.widened(centre, error, point.bits)


_RULES: dict[type, Callable[[Point, Any], Number]] = {
    sympy.Add: _sum,
    sympy.Mul: _product,
    sympy.Pow: _power,
    sympy.exp: lambda point, x: numbers.exp(_strictly(point, x.args[0]), point.bits),
    sympy.log: _log,
    type(sympy.pi): lambda point, _: numbers.through(libmp.libmpi.mpi_pi, point.bits),
    BySign: _piece,
    Provided: _provided,
    Unspecified: _unspecified,
    sympy.floor: _floor,
}


class Point:
    """The `values` are expressions, read at the `outer` point if there is one."""

    rules = _RULES

    def __init__(
        self, values: Mapping[Expr, Expr], outer: Point | None = None, digits: int = DIGITS
    ) -> None:
        if digits > MAX_DIGITS:
            raise Unsure
        self.values, self.outer, self.digits = values, outer, digits
        self.bits: int = digits * 10 // 3
        self.kinks: set[Expr] = set()  # what was found to be at a kink here, or may be
        self.turns: set[tuple[Expr, int]] = set()  # the signs that chose a piece
        self._known: dict[Expr, Number] = {}

    @property
    def is_careful(self) -> bool:
        """At more than the usual digits, an estimate alone is not good enough."""
        return self.digits > DIGITS

    def where(self, symbol: Expr, value: Expr) -> Point:
        return type(self)({symbol: value}, self, self.digits)

    def finer(self) -> Self:
        return type(self)(self.values, self.outer and self.outer.finer(), 4 * self.digits)

    def exact(self, expression: Expr) -> Expr:
        """As SymPy has it, with this point put in."""
        inner = put(ordinary(expression), {x: ordinary(v) for x, v in self.values.items()})
        return self.outer.exact(inner) if self.outer else inner

    def value(self, expression: Expr) -> Number:
        if (known := self._known.get(expression)) is None:
            if expression.is_Rational:
                known = Fraction(expression.p, expression.q)
            elif expression.is_Symbol:
                known = self._named(expression)
            else:
                known = self.rules.get(type(expression), _other)(self, expression)
            self._known[expression] = known
        return known

    def _named(self, symbol: Expr) -> Number:
        if symbol == UNDEFINED:
            raise Undefined("no case holds, or a subscript or a probability is out of range")
        if symbol == LOG_OF_ZERO:
            raise LogOfZero("the log of 0")
        if self.outer:
            return self.outer.value(self.values.get(symbol, symbol))
        if symbol not in self.values:
            raise Unsure
        return self.value(self.values[symbol])

    def sign(self, expression: Expr) -> int:
        """No number of digits shows that something is 0, so algebra must."""
        if (sign := numbers.sign(self.value(expression))) is not None:
            return sign
        if attempt(TIE_CALLS, lambda: vanishes(self.exact(expression))):
            return 0
        raise Unsure

    def meets(self, condition: Comparison) -> bool:
        try:
            return self.sign(condition.gap) in condition.signs
        except (Undefined, Unsure, Infinite):
            return False

    def passes(self, test: Comparison) -> bool:
        """Unlike `meets`, this takes sides that agree to many digits for equal."""
        left, right = self.extended(test.left), self.extended(test.right)
        if isinstance(left, float) or isinstance(right, float):
            return left == right and test.operator == "="
        gap = numbers.subtract(left, right, self.bits)
        if numbers.sign(gap) is None and 0 in test.signs:
            if numbers.is_negligible(gap, left, AGREEING_DIGITS):
                return True
            raise Unsure
        return self.sign(test.gap) in test.signs

    def extended(self, side: Expr) -> Number | float:
        """A whole side may be infinite."""
        try:
            return self.value(side)
        except Infinite as infinite:
            if side == infinite.source:
                return infinite.value
            if side.is_Mul and side.args == (-1, infinite.source):
                return -infinite.value
            raise Unsure from None
