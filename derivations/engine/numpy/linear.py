"""The operations on whole matrices, in each of the arithmetics.

A matrix comes with its index of rows and its index of columns. Along its other axes lies a stack.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from math import prod
from typing import Any

import numpy as np

from .error_bounds import ROUNDING, Estimate
from .primitives import SURE_BITS, Array, along, mp

Axes = tuple[int, ...]
Shape = tuple[int, ...]


def _aligned(*arrays: Array) -> list[Array]:
    ndim = max(array.ndim for array in arrays)
    return [array[(np.newaxis,) * (ndim - array.ndim)] for array in arrays]


def _long(shape: Shape, *but: int) -> Axes:
    return tuple(n for n in range(-len(shape), 0) if shape[n] != 1 and n not in but)


class _Grouping:
    """Makes one axis of each group of axes, and back. The axes of no group have length 1."""

    def __init__(self, shape: Shape, *groups: Axes) -> None:
        listed = [axis for group in groups for axis in group]
        self.order = listed + [axis for axis in range(-len(shape), 0) if axis not in listed]
        self.back = sorted(range(len(shape)), key=self.order.__getitem__)
        self.grouped = [prod(shape[axis] for axis in group) for group in groups]
        self.apart = [shape[axis] if axis in listed else 1 for axis in self.order]

    def done(self, array: Array) -> Array:
        return array.transpose(self.order).reshape(self.grouped)

    def undone(self, array: Array) -> Array:
        return array.reshape(self.apart).transpose(self.back)


@lru_cache(maxsize=256)
def _groupings(left: Shape, right: Shape, inner: int) -> tuple[_Grouping, ...]:
    in_left, in_right = _long(left, inner), _long(right, inner)
    stack = tuple(axis for axis in in_left if axis in in_right)
    rows, columns = (tuple(n for n in own if n not in stack) for own in (in_left, in_right))
    return (
        _Grouping(left, stack, rows, (inner,)),
        _Grouping(right, stack, (inner,), columns),
        _Grouping(np.broadcast_shapes(left, right), stack, rows, columns),
    )


def matmul(left: Array, right: Array, index: Array) -> Array:
    """The sum of their product over the index."""
    a, b = _aligned(along(left, index), along(right, index))
    of_a, of_b, of_product = _groupings(a.shape, b.shape, -index.ndim)
    return of_product.undone(of_a.done(a) @ of_b.done(b))


def solve(matrix: Array, rows: Array, columns: Array, right: Array, index: Array) -> Array:
    """The x of `matrix @ x = right`, which like `right` runs along the index."""
    a, b = _aligned(along(along(matrix, rows), columns), along(right, index))
    stack, inner = _long(a.shape, -rows.ndim, -columns.ndim), -index.ndim
    shape = tuple(a.shape[n] if n in stack else b.shape[n] for n in range(-b.ndim, 0))
    squares = _Grouping(a.shape, stack, (-rows.ndim,), (-columns.ndim,)).done(a)
    of_b = _Grouping(shape, stack, (inner,), _long(shape, inner, *stack))
    sides = of_b.done(np.broadcast_to(b, shape))
    return of_b.undone(_unless_singular(np.linalg.solve, squares, sides))


def moved(values: Array, *slots: int) -> Array:
    """What lies in the first half of the slots goes to the second half."""
    order = _permutation(max(values.ndim, max(slots) + 2), slots)
    return values[(np.newaxis,) * (len(order) - values.ndim)].transpose(order)


@lru_cache(maxsize=256)
def _permutation(ndim: int, slots: tuple[int, ...]) -> list[int]:
    axes = [ndim - 2 - slot for slot in slots]
    old, new = axes[: len(axes) // 2], axes[len(axes) // 2 :]
    vacated, displaced = [n for n in old if n not in new], [n for n in new if n not in old]
    sources = dict(zip(new + vacated, old + displaced, strict=True))
    return [sources.get(axis, axis) for axis in range(ndim)]


def _unless_singular(operation: Callable[..., Array], squares: Array, *others: Array) -> Array:
    try:
        return operation(squares, *others)
    except np.linalg.LinAlgError:
        is_singular = (np.linalg.slogdet(squares)[0] == 0)[..., None, None]
        regular = np.where(is_singular, np.eye(squares.shape[-1]), squares)
        return np.where(is_singular, np.nan, operation(regular, *others))


def _stacked(
    operation: Callable[..., Any], matrix: Array, rows: Array, columns: Array, *numbers: Array
) -> Array:
    """An operation on matrices along the last two axes, for those along two indices."""
    own = (-rows.ndim, -columns.ndim)
    arrays = _aligned(along(along(matrix, rows), columns), *numbers)
    return np.moveaxis(operation(*(np.moveaxis(a, own, (-2, -1)) for a in arrays)), (-2, -1), own)


def _power(squares: Array, exponents: Array) -> Array:
    """By squaring. Each matrix of the stack may have an exponent of its own."""
    left = exponents.astype(float)
    is_valid = (left >= 0) & (left % 1 == 0)
    left = np.where(is_valid, left, 0)
    result = 0 * squares + np.eye(squares.shape[-1], dtype=int)
    while left.any():
        result = np.where(left % 2 == 1, result @ squares, result)
        squares, left = squares @ squares, left // 2
    return np.where(is_valid, result, np.nan)


# In floats

_inverse = partial(_unless_singular, np.linalg.inv)


def _det_sign(squares: Array) -> Array:
    sign, size = np.linalg.slogdet(squares)
    return np.where(sign == 0, 0, sign + 0 * size)[..., None, None]  # nan if the size is


def _log_det(squares: Array) -> Array:
    """The log of its size. That of 0 counts as 0, as the sign says all."""
    sign, size = np.linalg.slogdet(squares)
    return np.where(sign == 0, 0, size)[..., None, None]


_ON_STACKS: dict[str, Callable[..., Array]] = {
    "inverse": _inverse,
    "matrix_power": _power,
    "det_sign": _det_sign,
    "log_det": _log_det,
}
OVER_FLOATS: dict[str, Any] = {name: partial(_stacked, each) for name, each in _ON_STACKS.items()}
OVER_FLOATS |= {"matmul": matmul, "solve": solve, "moved": moved}


# With many digits


def _precisely(operation: Callable[[Any], Any], signature: str) -> Callable[[Array], Array]:
    return np.vectorize(
        lambda square: operation(mp.matrix(square.tolist())), [object], signature=signature
    )


def _precise_inverse(square: Any) -> Array:
    is_regular = abs(_precise_determinant(square)) > 0
    return np.array((square**-1 if is_regular else square * mp.nan).tolist())


def _precise_determinant(square: Any) -> Any:
    """What is next to nothing beside the product of the rows' lengths is rounding error."""
    if not all(map(mp.isfinite, square)):
        return mp.nan
    most = mp.fprod(mp.norm(square[n, :]) for n in range(square.rows))
    try:
        value = mp.det(square) if most else mp.zero
    except TypeError:  # how mpmath fails at a column of zeros
        return mp.zero
    return mp.zero if abs(value) <= mp.ldexp(most, -SURE_BITS) else value


def _of_determinant(function: Callable[[Any], Any]) -> Callable[[Array], Array]:
    each = _precisely(lambda square: function(_precise_determinant(square)), "(n,n)->()")
    return lambda squares: each(squares)[..., None, None]


_ON_PRECISE_STACKS: dict[str, Callable[..., Array]] = {
    "inverse": _precisely(_precise_inverse, "(n,n)->(n,n)"),
    "matrix_power": _power,
    "det_sign": _of_determinant(mp.sign),
    "log_det": _of_determinant(lambda value: mp.log(abs(value) or 1)),
}
OVER_MANY_DIGITS = {name: partial(_stacked, each) for name, each in _ON_PRECISE_STACKS.items()}


# The errors of floats. Elimination gives the exact result for a matrix that is a little off.


def _backward_error(squares: Array, errors: Array) -> Array:
    largest = abs(squares).max(-1, keepdims=True)
    return errors + squares.shape[-1] * ROUNDING * largest


def _determinant_error(squares: Array, errors: Array) -> Array:
    """As a part of the determinant. It is nan unless the matrix is far from singular."""
    parts = abs(_inverse(squares)).swapaxes(-1, -2) * _backward_error(squares, errors)
    error = parts.sum((-2, -1), keepdims=True)
    return np.where(error < 0.1, error, np.nan)


def _inverse_error(squares: Array, errors: Array) -> Array:
    sizes = abs(_inverse(squares))
    doubt = 0 * _determinant_error(squares, errors)
    return sizes @ _backward_error(squares, errors) @ sizes + doubt


def _power_error(squares: Array, errors: Array, exponents: Array) -> Array:
    sizes = _power(abs(squares), exponents)
    moved = _power(abs(squares) + errors, exponents) - sizes
    return moved + (exponents + squares.shape[-1]) * 2 * ROUNDING * sizes


def _estimated(
    name: str, error_of: Callable[..., Array], matrix: Estimate, *others: Estimate
) -> Estimate:
    rows, columns, *numbers = (each.value for each in others)
    errors = 0 * matrix.value if (error := matrix.error()) is None else error + 0 * matrix.value
    absolute = _stacked(
        error_of, matrix.value, rows, columns, along(along(errors, rows), columns), *numbers
    )
    return Estimate(OVER_FLOATS[name](matrix.value, rows, columns, *numbers), 0, absolute)


_ERRORS: dict[str, Callable[..., Array]] = {
    "inverse": _inverse_error,
    "matrix_power": _power_error,
    "det_sign": lambda *arrays: 0 * _determinant_error(*arrays),
    "log_det": _determinant_error,
}
ESTIMATES = {name: partial(_estimated, name, each) for name, each in _ERRORS.items()}
