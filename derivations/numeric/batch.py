"""The arguments of a call, broadcast against each other and laid out for a program."""

from __future__ import annotations

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np

from ..formula.terms import Head, Term
from .primitives import Array
from .signature import Signature

# NumPy is slow along a short last axis, so short vectors are copied to lie across the batch.
_SHORT_VECTOR = 64


class Batch:
    """`arrays` have the vector's own axes first and then one flat axis, of length 1 if shared."""

    def __init__(self, signature: Signature, values: Mapping[str, Any]) -> None:
        given = {name: as_numbers(f"`{name}`", value) for name, value in values.items()}
        # Labels, lists and Python numbers have no say in the type of the result.
        types = (array.dtype for name, array in given.items() if hasattr(values[name], "dtype"))
        floats = sorted((t for t in types if t.kind == "f"), key=lambda t: t.itemsize)
        floats = floats or [np.dtype(float)]
        self.coarsest, self.dtype = floats[0], floats[-1]
        self.lengths = {name: _lengths(signature, name, array) for name, array in given.items()}
        self.shape = self._broadcast_shape(signature, given)
        self.size = prod(self.shape)
        self.arrays = {name: self._flat(array, self.lengths[name]) for name, array in given.items()}
        self._read_sizes(signature)

    def rows(self, selection: slice | Array) -> dict[str, Array]:
        picked = {}
        for name, array in self.arrays.items():
            part = array if array.shape[-1] == 1 else array[..., selection]
            is_short = part.ndim == 1 or part.shape[-2] < _SHORT_VECTOR
            picked[name] = np.asarray(part, float, order="C" if is_short else "K")
        return picked

    def place(self, row: int) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(row, self.shape)))

    def _broadcast_shape(self, signature: Signature, given: dict[str, Array]) -> tuple[int, ...]:
        shapes = [a.shape[: a.ndim - len(self.lengths[name])] for name, a in given.items()]
        try:
            return np.broadcast_shapes(*shapes)
        except ValueError:
            listed = ", ".join(f"`{name}` has shape {array.shape}" for name, array in given.items())
            message = f"The batches do not broadcast together: {listed}."
            if signature.vectors:
                message += " A vector runs along the last axis, its batch before."
            raise ValueError(message) from None

    def _flat(self, array: Array, lengths: tuple[int, ...]) -> Array:
        if array.size == prod(lengths):
            return array.reshape(*lengths, 1)
        whole = np.broadcast_to(array, self.shape + lengths)
        return np.moveaxis(whole.reshape(self.size, *lengths), 0, -1)

    def _read_sizes(self, signature: Signature) -> None:
        sources = {name: "the argument" for name in signature.sizes if name in self.arrays}
        for name in sources:
            if self.arrays[name].size != 1 and any(self.lengths.values()):
                raise ValueError(f"`{name}` is the length of a vector, so it must be one number.")
        for name, lengths in self.lengths.items():
            sizes: tuple[Term, ...] = signature.vectors[name].sizes if lengths else ()
            for size, length in zip(sizes, lengths, strict=True):
                if size.head != Head.VARIABLE:
                    continue
                known = self.arrays.setdefault(size.name, np.full(1, float(length))).item()
                source = sources.setdefault(size.name, f"`{name}`")
                if known != length:
                    raise ValueError(
                        f"`{size.name}` is {known:g} by {source} but {length} by `{name}`. "
                        "A vector runs along the last axis."
                    )


def as_numbers(what: str, value: Any) -> Array:
    try:
        if np.ma.is_masked(value):
            raise ValueError
        array = np.asarray(value)
        if array.dtype == object and not any(isinstance(x, str | None) for x in array.flat):
            array = array.astype(float)
        if array.dtype.kind in "biuf":
            return array
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{what} must be a real number or a full, rectangular array of them.")


def _lengths(signature: Signature, name: str, array: Array) -> tuple[int, ...]:
    rank = len(signature.vectors[name].sizes) if name in signature.vectors else 0
    lengths = array.shape[array.ndim - rank :]
    if array.ndim < rank or 0 in lengths:
        axes = "its last axis" if rank == 1 else f"its last {rank} axes"
        raise ValueError(f"`{name}` needs entries along {axes}, but has shape {array.shape}.")
    return lengths
