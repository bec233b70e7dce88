"""The primitives over floats, each carrying an estimate from above of its rounding error."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np

from . import primitives
from .primitives import Array, mp

ROUNDING = 2.0**-53
TINY = float(np.finfo(float).tiny)


class Estimate(NamedTuple):
    """Values that are off by at most `relative*|value| + absolute`.

    Most steps only add to `relative`, which is one number and so costs nothing. `absolute` is
    nan where the value is not to be trusted at all, and infinite where it overflowed.
    """

    value: Array
    relative: float = 0.0
    absolute: Array | None = None
    is_whole: bool = False  # indices and sizes, whose sums are exact

    def error(self) -> Array | None:
        if not self.relative:
            return self.absolute
        error = self.relative * abs(self.value)
        if not np.isfinite(error.max(initial=0)):  # log(0) is exactly -inf
            error[~np.isfinite(error)] = 0
        return _sum(error, self.absolute)


def _sum(*errors: Array | None) -> Array | None:
    present = [error for error in errors if error is not None]
    return reduce(np.add, present) if present else None


def _watched(
    function: Callable[..., Array], *arguments: Estimate, invalid: Any = "call"
) -> tuple[Array, Array | None]:
    """The values, and what they lost to underflow, to overflow, or to 0/0 and its like."""
    events: set[str] = set()
    with np.errstate(over="call", under="call", invalid=invalid, call=lambda e, _: events.add(e)):
        value = function(*(argument.value for argument in arguments))
    losses = []
    if events - {"invalid value"}:
        losses.append(np.where(np.isinf(value), np.inf, TINY * (abs(value) < TINY)))
    if "invalid value" in events and (undefined := np.isnan(value)).any():
        losses.append(np.where(undefined, np.nan, 0))
    return value, _sum(*losses)


def _moved(function: Callable[..., Array], value: Array, *arguments: Estimate) -> Array | None:
    """How far the value moves when each argument in turn is off by its error."""
    moves = []
    for position, argument in enumerate(arguments):
        if (error := argument.error()) is not None:
            values = [each.value for each in arguments]
            values[position] = argument.value + np.copysign(2 * error, argument.value)
            moved = function(*values)
            move = np.where(moved == value, TINY * (value == 0), abs(moved - value) / 2)
            move = np.where(error == 0, 0, move)
            moves.append(move + 0 * (move + error))  # inf becomes nan
    return _sum(*moves)


def smooth(function: Callable[..., Array], *arguments: Estimate) -> Estimate:
    value, lost = _watched(function, *arguments, invalid="ignore")  # log(-1) is surely undefined
    return Estimate(value, 3 * ROUNDING, _sum(lost, _moved(function, value, *arguments)))


def sloped(function: Callable[..., Array], slope: Callable[..., Array], x: Estimate) -> Estimate:
    """A function of any shape, known by its slope. That tells nothing of a long way off."""
    value, lost = _watched(function, x, invalid="ignore")
    if (error := x.error()) is not None:
        steepest = np.maximum(abs(slope(x.value - error)), abs(slope(x.value + error)))
        moved = np.where(error == 0, 0, _scaled(error, np.multiply, steepest))
        lost = _sum(lost, np.where(error <= 1e-6 * np.fmax(1, abs(x.value)), moved, np.nan))
    return Estimate(value, 3 * ROUNDING, lost)


def stepwise(function: Callable[..., Array], x: Estimate) -> Estimate:
    """A function with jumps, or with no known slope: an error counts as far as it moves it."""
    value, lost = _watched(function, x, invalid="ignore")
    if (error := x.error()) is not None:
        for side in (2 * error, -2 * error):
            lost = _sum(lost, np.where(error == 0, 0, abs(function(x.value + side) - value)))
    return Estimate(value, 3 * ROUNDING, lost)


def _additive(function: Callable[..., Array], a: Estimate, b: Estimate) -> Estimate:
    value, lost = _watched(function, a, b)
    if a.is_whole and b.is_whole:
        return Estimate(value, is_whole=True)
    return Estimate(value, ROUNDING, _sum(lost, a.error(), b.error()))


def _scaling(function: Callable[..., Array], a: Estimate, b: Estimate) -> Estimate:
    value, lost = _watched(function, a, b)
    absolute: Array = None
    if a.absolute is not None or b.absolute is not None:
        size = abs(b.value)
        if function is primitives.divide:
            absolute = _sum(a.absolute, _scaled(b.absolute, np.multiply, abs(value)))
            absolute = np.where(absolute == 0, 0, _scaled(absolute, np.divide, size))
        else:
            from_a = _scaled(a.absolute, np.multiply, _sum(size, b.absolute))
            absolute = _sum(from_a, _scaled(b.absolute, np.multiply, abs(a.value)))
        if not np.isfinite(np.max(absolute, initial=0)):
            absolute = _settled(absolute, value, a, b)
    return Estimate(value, a.relative + b.relative + ROUNDING, _sum(lost, absolute))


def _scaled(error: Array | None, function: Callable[..., Array], size: Array) -> Array:
    """An error must not underflow to 0, or a value that underflowed would pass for an exact 0."""
    if error is None:
        return None
    return _sum(*_watched(function, Estimate(error), Estimate(size), invalid="ignore"))


def _settled(absolute: Array, value: Array, a: Estimate, b: Estimate) -> Array:
    """A product is sure if it is 0 by an exact weight, or infinite by factors of sure sign."""
    error_a, error_b = _or_zero(a.absolute), _or_zero(b.absolute)
    sure_a = (error_a == 0) | (error_a < abs(a.value))
    sure_b = (error_b == 0) | (error_b < abs(b.value))
    is_sure = sure_a & np.where(a.value == 0, value == 0, sure_b & np.isinf(value))
    return np.where(is_sure, 0, absolute + 0 * absolute)


def _extreme(function: Callable[..., Array], a: Estimate, b: Estimate) -> Estimate:
    value = function(a.value, b.value)
    absolute = _sum(_moved(function, value, a, b), _near_zero(subtract(a, b)))
    return Estimate(value, 0, absolute, a.is_whole and b.is_whole)


def relu(z: Estimate) -> Estimate:
    absolute = None if z.absolute is None else np.where(z.value < -z.absolute, 0, z.absolute)
    return z._replace(value=primitives.relu(z.value), absolute=absolute)


def _near_zero(subject: Estimate) -> Array | None:
    """The error, where it is large enough to change the sign."""
    error = subject.absolute
    return None if error is None else np.where(error < abs(subject.value), 0, error)


def has_sign(subject: Estimate, *outcomes: int) -> Estimate:
    doubt = _near_zero(subject)
    absolute = None if doubt is None else np.where(doubt == 0, 0, np.nan)
    return Estimate(primitives.has_sign(subject.value, *outcomes), 0, absolute)


def _or_zero(error: Array | None) -> Array:
    return np.zeros(1) if error is None else error


def choice(test: Estimate, a: Estimate, b: Estimate) -> Estimate:
    absolute = test.absolute
    if a.absolute is not None or b.absolute is not None:
        chosen = np.where(test.value == 1, _or_zero(a.absolute), _or_zero(b.absolute))
        absolute = _sum(absolute, chosen)
    value = primitives.choice(test.value, a.value, b.value)
    return Estimate(value, max(a.relative, b.relative), absolute)


def either(a: Estimate, b: Estimate) -> Estimate:
    return choice(Estimate(1.0 - np.isnan(a.value)), a, b)


def at(values: Estimate, index: Estimate, subscript: Estimate) -> Estimate:
    pick = partial(primitives.at, index=index.value, subscript=subscript.value)
    absolute = None if values.absolute is None else pick(values.absolute, outside=0)
    return Estimate(pick(values.value), values.relative, absolute)


def stack(index: Estimate, *items: Estimate) -> Estimate:
    value = primitives.stack(index.value, *(item.value for item in items))
    errors = (_or_zero(item.error()) for item in items)
    return Estimate(value, 0, primitives.stack(index.value, *errors))


def total(body: Estimate, index: Estimate) -> Estimate:
    value, lost = _watched(primitives.total, body, index)
    relative = body.relative + ROUNDING * max(1, index.value.size) ** 0.5
    if body.value.min(initial=0) == 0 or body.value.max(initial=0) == 0:  # nothing cancels
        kept, error = relative, body.absolute
    else:
        kept, error = 0, body._replace(relative=relative).error()
    summed = None if error is None else primitives.total(error, index.value)
    return Estimate(value, kept, _sum(lost, summed))


def product(body: Estimate, index: Estimate) -> Estimate:
    value, lost = _watched(primitives.product, body, index)
    moved = _moved(partial(primitives.product, index=index.value), value, body)
    regained = None if lost is None else np.full(1, np.nan)  # a partial product was out of range
    return Estimate(value, index.value.size * ROUNDING, _sum(regained, moved))


def largest(values: Estimate, index: Estimate) -> Estimate:
    error = values.error()
    absolute = None if error is None else primitives.largest(error, index.value)
    return Estimate(primitives.largest(values.value, index.value), 0, absolute)


def _of_logits(
    function: Callable[..., Array], slope: Callable[..., Array], logits: Estimate, index: Estimate
) -> Estimate:
    """`slope` bounds, from the values, how fast they move with the logits."""
    value, absolute = _watched(function, logits, index)
    if (error := logits.error()) is not None:
        absolute = _sum(absolute, 2 * primitives.largest(error, index.value) * slope(value))
    return Estimate(value, 8 * ROUNDING, absolute)


def complement(shares: Estimate, index: Estimate) -> Estimate:
    value = primitives.complement(shares.value, index.value)
    if shares.absolute is None:
        return Estimate(value, 2 * shares.relative)
    # The error of the largest share follows from those of the others.
    small = shares.value < 0.6
    of_others = primitives.total(shares.absolute * small, index.value)
    return Estimate(value, 2 * shares.relative, np.where(small, shares.absolute, of_others))


def residual(shares: Estimate, targets: Estimate, index: Estimate) -> Estimate:
    p, y = shares.value, targets.value
    absolute = None if shares.absolute is None else complement(shares, index).absolute
    if (is_soft := (y != 0) & (y != 1)).any():
        absolute = _sum(absolute, shares.relative * p * is_soft)
    value = primitives.residual(p, y, index.value)
    return Estimate(value, 100 * shares.relative, _sum(absolute, targets.error()))


@lru_cache(maxsize=1024)
def number(numerator: int, denominator: int = 1) -> Estimate:
    exact = Fraction(numerator, denominator)
    if exact and not TINY < abs(exact) < 1 / TINY:
        return Estimate(np.full(1, np.nan), absolute=np.full(1, np.nan))
    value = float(exact)
    is_whole = denominator == 1 and abs(numerator) < 2**32
    return Estimate(np.full(1, value), 0 if value == exact else ROUNDING, None, is_whole)


def index(slot: int, first: Estimate, last: Estimate) -> Estimate:
    return Estimate(primitives.index(slot, first.value, last.value), is_whole=True)


def _slope_of_log(value: Array) -> Array:
    return np.minimum(1, abs(value))


subtract = partial(_additive, np.subtract)

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: partial(smooth, getattr(primitives, name))
        for name in ("exp", "expm1", "log", "log1p", "power", "tanh", "expit", "softplus")
    },
    **{f.__name__: f for f in (at, choice, complement, either, has_sign, index, number)},
    **{f.__name__: f for f in (largest, product, relu, residual, stack, total)},
    "add": partial(_additive, np.add),
    "subtract": subtract,
    "multiply": partial(_scaling, np.multiply),
    "divide": partial(_scaling, primitives.divide),
    "weighted": partial(_scaling, primitives.weighted),
    "maximum": partial(_extreme, np.maximum),
    "minimum": partial(_extreme, np.minimum),
    "negative": lambda a: a._replace(value=-a.value),
    "absolute": lambda a: a._replace(value=abs(a.value)),
    "delta": lambda a, b: has_sign(subtract(a, b), 0, 1, 0),
    "logsumexp": partial(_of_logits, primitives.logsumexp, lambda _: 0.5),
    "softmax": partial(_of_logits, primitives.softmax, lambda p: p * (1 - p)),
    "log_softmax": partial(_of_logits, primitives.log_softmax, _slope_of_log),
    "log_complement": partial(_of_logits, primitives.log_complement, _slope_of_log),
    "pi": lambda: Estimate(np.full(1, float(mp.pi)), ROUNDING),
    "undefined": lambda: Estimate(np.full(1, np.nan)),
}
