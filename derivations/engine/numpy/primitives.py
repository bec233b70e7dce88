"""The operations of a compiled formula besides SymPy's sum, product and whole power.

Each has a head, such as `Expit`, that stands for it in an expression. SymPy knows no rule about
those. The function of the same name takes arrays of floats, or object arrays of many-digit numbers.

The batch runs along the last axis and slot n along the axis -(n + 2). An index is the array of
its values, with no axes above its own.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial, reduce
from typing import Any

import mpmath
import numpy as np
import sympy
from sympy.utilities.lambdify import MPMATH_TRANSLATIONS

from ..functions import Function

Array = Any
Expr = Any

MAX_TERMS = 10**7

# Enough to hold 1 + exp(-1600), which two logits of ±800 make.
mp = mpmath.MPContext()
mp.prec = 2400
# What cancels to less than 2^-SURE_BITS of its size is rounding error. It counts as 0, so that
# `x/10 + y/10 = 3/10` and `sin(pi*x) = 0` can hold.
SURE_BITS = mp.prec - 32

_heads = partial(sympy.symbols, cls=sympy.Function)
Index, At, Stack, Total, Product, Largest = _heads("index at stack total product largest")
# Of a matrix, its index of rows and its index of columns. See linear.py.
Inverse, MatrixPower, LogDet, DetSign = _heads("inverse matrix_power log_det det_sign")
Sign, Delta, Choice, Either = _heads("has_sign delta choice either")
Exp, Log, Power, Abs, Max, Min = _heads("exp log power absolute maximum minimum")
Expm1, Log1p, Tanh, Expit, Relu, Softplus = _heads("expm1 log1p tanh expit relu softplus")
LogSumExp, Softmax, LogSoftmax = _heads("logsumexp softmax log_softmax")
Complement, LogComplement = _heads("complement log_complement")
Residual, Weighted = _heads("residual weighted")
UNDEFINED, PI = (constant() for constant in _heads("undefined pi"))


@lru_cache(maxsize=4096)
def axes_of(expression: Expr) -> frozenset[Expr]:
    """The indices along which its values vary."""
    if isinstance(expression, Index):
        return frozenset([expression])
    if isinstance(expression, At | Total | Product | Largest | LogSumExp):
        values, index, *subscript = expression.args
        return (axes_of(values) - {index}).union(*map(axes_of, subscript))
    if isinstance(expression, LogDet | DetSign):
        return axes_of(expression.args[0]).difference(expression.args[1:])
    return frozenset().union(*map(axes_of, expression.args))


def _elementary(of_floats: Any, of_many_digits: Callable[..., Any]) -> Callable[..., Array]:
    @lru_cache(maxsize=1024)
    def real(*numbers: Any) -> Any:
        try:
            value = of_many_digits(*map(mp.convert, numbers))
        except (ValueError, ZeroDivisionError):  # a pole
            return mp.nan
        return mp.nan if isinstance(value, mp.mpc) else value

    precisely = np.frompyfunc(real, getattr(of_floats, "nin", 1), 1)
    return lambda *arrays: (precisely if arrays[0].dtype == object else of_floats)(*arrays)


def _precise_exp(x: Any) -> Any:
    return mp.exp(mp.inf * x if abs(x) > 2**64 else x)  # a tower of exponentials never ends


def _precise_power(base: Any, exponent: Any) -> Any:
    if abs(exponent) > 2**64:
        return _precise_exp(exponent * mp.log(base)) if base >= 0 else mp.nan
    return mp.inf if base == 0 and exponent < 0 else base**exponent


@cache
def of_record(record: Function) -> Callable[..., Array]:
    function = getattr(mp, MPMATH_TRANSLATIONS.get(record.sympy, record.sympy))

    def precisely(x: Any) -> Any:
        if abs(x) >= mp.ldexp(1, mp.prec - 64):
            # Even this many digits may not place x within a period, so only a limit will do.
            return limit if mp.isfinite(limit := function(mp.inf * x)) else mp.nan
        value, error = function(x), mp.ldexp(abs(x), -SURE_BITS)
        is_zero = abs(value) < error < 1e-300 and function(x - error) * function(x + error) < 0
        return mp.zero if is_zero else value

    if record.numpy:
        return _elementary(getattr(np, record.numpy), precisely)

    of_a_float = getattr(math, record.sympy, None) or getattr(mpmath.fp, record.sympy)

    def roughly(x: float) -> Any:
        try:
            return of_a_float(x)
        except OverflowError:
            return np.exp(np.finfo(float).max)  # so that NumPy reports it
        except (ValueError, ZeroDivisionError):  # a pole
            return np.nan

    return _elementary(np.vectorize(roughly, otypes=[float]), precisely)


divide = _elementary(np.divide, lambda a, b: a / b if b else a * mp.inf)
power = _elementary(np.power, _precise_power)
exp = _elementary(np.exp, _precise_exp)
expm1 = _elementary(np.expm1, lambda x: mp.expm1(x) if abs(x) < 1 else _precise_exp(x) - 1)
log = _elementary(np.log, mp.log)
log1p = _elementary(np.log1p, mp.log1p)
tanh = _elementary(np.tanh, mp.tanh)
maximum = _elementary(np.maximum, lambda a, b: a if a > b or mp.isnan(a) else b)
minimum = _elementary(np.minimum, lambda a, b: a if a < b or mp.isnan(a) else b)


def expit(z: Array) -> Array:
    total = exp(-z)
    total += 1
    return 1 / total


def relu(z: Array) -> Array:
    return maximum(z, np.zeros(1))


def softplus(z: Array) -> Array:
    return log1p(exp(-abs(z))) + relu(z)


def weighted(weight: Array, logarithm: Array) -> Array:
    """Their product, with 0 log 0 = 0."""
    values = weight * logarithm
    return np.where(weight == 0, 0, values) if (values != values).any() else values


def has_sign(subject: Array, below: int, zero: int, above: int) -> Array:
    cases = zip((np.less, np.equal, np.greater), (below, zero, above), strict=True)
    tests = [compared(subject, 0) for compared, counts in cases if counts]
    return _unless_nan(reduce(np.logical_or, tests or [subject != subject]), subject)


def _unless_nan(truth: Array, *operands: Array) -> Array:
    values = truth.astype(int if operands[0].dtype == object else float)
    for operand in operands:
        if (undefined := operand != operand).any():
            values = np.where(undefined, np.nan, values)
    return values.astype(operands[0].dtype, copy=False)


def choice(test: Array, value: Array, otherwise: Array) -> Array:
    return np.where(test == 1, value, np.where(test == 0, otherwise, np.nan))


def either(value: Array, stand_in: Array) -> Array:
    return np.where(value == value, value, stand_in)


def index(slot: int, first: Array, last: Array) -> Array:
    firsts, lasts = set(first.ravel().tolist()), set(last.ravel().tolist())
    if any(limit % 1 != 0 for limit in firsts | lasts):
        raise ValueError("The limits of a sum or a product must be whole numbers.")
    low, high = float(min(firsts)), float(max(lasts))
    if high - low >= MAX_TERMS:
        raise ValueError(f"An index may run over at most {MAX_TERMS:,} values.")
    values = np.arange(low, high + 1, dtype=float).astype(first.dtype, copy=False)
    return values.reshape(-1, *[1] * (slot + 1))


def along(values: Array, index: Array) -> Array:
    if values.ndim >= index.ndim and values.shape[-index.ndim] == index.size:
        return values
    return np.broadcast_to(values, np.broadcast_shapes(values.shape, index.shape))


def at(values: Array, index: Array, subscript: Array, outside: float = np.nan) -> Array:
    """The values where the index equals the subscript, if it does anywhere."""
    values, axis = along(values, index), -index.ndim
    values = values[(np.newaxis,) * (subscript.ndim - values.ndim)]
    is_whole_axis = len(subscript) == subscript.size == index.size and subscript.ndim > 1
    is_free_axis = is_whole_axis and values.shape[-subscript.ndim] == 1
    if is_free_axis and (subscript.flat == index.flat).all():
        return values.swapaxes(axis, -subscript.ndim)
    subscript = subscript[(np.newaxis,) * (values.ndim - subscript.ndim)]
    offsets = (subscript - index.flat[0]).astype(float)
    inside = (offsets >= 0) & (offsets < index.size) & (offsets % 1 == 0)
    picked = np.take_along_axis(values, np.where(inside, offsets, 0).astype(int), axis)
    return np.where(inside, picked, outside)


def stack(index: Array, *values: Array) -> Array:
    return np.concatenate(np.broadcast_arrays(index[:1], *values)[1:], axis=-index.ndim)


def total(body: Array, index: Array) -> Array:
    return along(body, index).sum(-index.ndim, keepdims=True)


def product(body: Array, index: Array) -> Array:
    return along(body, index).prod(-index.ndim, keepdims=True)


def largest(values: Array, index: Array) -> Array:
    return along(values, index).max(-index.ndim, keepdims=True, initial=-np.inf)


def _log_total(shifted: Array, index: Array) -> Array:
    """The logsumexp of logits whose largest is 0, whose 1 must not swamp the others."""
    below = shifted < 0
    return log1p(total(exp(shifted) * below, index) + (index.size - 1 - total(below, index)))


def logsumexp(logits: Array, index: Array) -> Array:
    top = largest(logits, index)
    return top + _log_total(logits - top, index)


def log_softmax(logits: Array, index: Array) -> Array:
    shifted = logits - largest(logits, index)
    return shifted - _log_total(shifted, index)


def softmax(logits: Array, index: Array) -> Array:
    shares = exp(logits - largest(logits, index))
    shares *= 1 / total(shares, index)
    return shares


def complement(shares: Array, index: Array) -> Array:
    """1 - shares. For the one share above a half, that is the sum of the others."""
    small = shares < 0.6
    return maximum((1 - shares) * small, total(shares * small, index) * ~small)


def residual(shares: Array, targets: Array, index: Array) -> Array:
    """shares - targets. A share near 1 counts as 1 less the others."""
    differences, large = shares - targets, shares > 0.99
    if large.any():
        others = total(shares * ~large, index)
        np.subtract(1 - targets, others, out=differences, where=large)
    return differences


def log_complement(logits: Array, index: Array) -> Array:
    log_shares = log_softmax(logits, index)
    small = log_shares < -0.5
    others = logsumexp(np.where(small, log_shares, -np.inf), index) if index.size > 1 else -np.inf
    return np.where(small, log1p(-exp(log_shares)), others)


@partial(np.frompyfunc, nin=2, nout=1)
def _unless_cancelled(value: Any, operand: Any) -> Any:
    return mp.zero if mp.mag(value) < mp.mag(operand) - SURE_BITS else value


# What a program may call: all of the above, and what only it needs.
OVER_FLOATS: dict[str, Any] = globals() | {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "negative": np.negative,
    "absolute": np.abs,
    "delta": lambda a, b: _unless_nan(a == b, a, b),
    "number": cache(lambda top, bottom=1: np.full(1, float(mp.mpf(top) / bottom))),
    "pi": lambda: np.full(1, np.pi),
    "undefined": lambda: np.full(1, np.nan),
}

OVER_MANY_DIGITS: dict[str, Any] = OVER_FLOATS | {
    "add": lambda a, b: _unless_cancelled(a + b, a),
    "subtract": lambda a, b: _unless_cancelled(a - b, a),
    "total": lambda body, index: _unless_cancelled(total(body, index), total(abs(body), index)),
    "delta": lambda a, b: has_sign(_unless_cancelled(a - b, a), 0, 1, 0),
    "number": lambda numerator, denominator=1: np.array([mp.mpf(numerator) / denominator]),
    "pi": lambda: np.array([+mp.pi]),
    "undefined": lambda: np.array([mp.nan]),
}
