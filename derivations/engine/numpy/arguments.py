"""The arguments of a call: broadcast, laid out for a program, and held to the `given` lines.

The ends of an open range are let in.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from fractions import Fraction
from functools import partial, reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ..functions.vectors import BERNOULLI
from ..semantics.builtins import at, outside
from ..semantics.domain import ANY_ENTRY, VectorDomain
from ..semantics.statements import for_each, fork, is_relation
from ..semantics.terms import (
    ONE,
    Head,
    Term,
    absolute,
    choice,
    compared,
    guard,
    number,
    substitute,
    variable,
)
from ..syntax.source import to_text
from ..syntax.tree import ForAll, Membership, Name, Node
from .primitives import Array
from .program import Program
from .signature import Signature

# NumPy is slow along a short last axis, so short vectors are copied to lie across the batch.
_SHORT_VECTOR = 64
# How far from 1 the sum of a distribution, or one side of an equation from the other, may be.
SUM_TOLERANCES = {"float16": 1e-2, "float32": 1e-5, "float64": 1e-6}

Arrays = Mapping[str, Array]
Formula = Callable[[Arrays], Array]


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
            return np.broadcast_shapes(*shapes) if any(shapes) else ()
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
                known = self.arrays.setdefault(size.name, np.array([float(length)])).item()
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


class Rule(NamedTuple):
    names: tuple[str, ...]
    holds: Formula  # truth values, with the batch along the last axis
    demand: str


class Validator:
    """The rules about the names that a call has values for."""

    def __init__(self, signature: Signature, known: Set[str], dtype: Any = float) -> None:
        self.signature = signature
        self.known = known
        self.dtype = np.dtype(dtype)  # the coarsest of the arguments'
        self.tolerance = SUM_TOLERANCES.get(self.dtype.name, SUM_TOLERANCES["float64"])
        # A distribution's sum tells whether it is finite.
        self.finite = [_finite(name) for name in sorted(known - signature.distributions)]
        self.rules = [Rule((name,), *rule) for name in sorted(known) for rule in self._about(name)]
        for condition in signature.domain.conditions:
            if condition.test.free <= known:
                names = tuple(sorted(condition.test.free))
                self.rules.append(Rule(names, self._test(condition.test), _needs(condition.line)))
        parts = set(signature.term.walk())
        for p in map(variable, sorted(known - signature.bounded)):
            test = at(BERNOULLI, BERNOULLI.domain, p)
            if guard(p, choice(test, ONE, outside(BERNOULLI))) in parts:
                demand = "`Bernoulli` takes a probability, from 0 to 1"
                self.rules.append(Rule((p.name,), self._test(test), demand))

    def check(self, rules: Iterable[Rule], arrays: Arrays, batch: Batch, first_row: int) -> None:
        for rule in rules:
            if not (held := rule.holds(arrays)).all():
                raise ValueError(self._message(rule, batch, first_row + by_row(held).argmin()))

    def _message(self, rule: Rule, batch: Batch, row: int) -> str:
        arrays = batch.rows(slice(row, row + 1))
        values = {name: arrays[name][..., 0] for name in rule.names}
        shown = ", ".join(f"{name} = {show(value)}" for name, value in values.items())
        is_batched = any(batch.arrays[name].shape[-1] > 1 for name in rule.names)
        place = f" (at {list(batch.place(row))} in the batch)" if is_batched else ""
        message = f"{shown}{place} is outside the domain: {rule.demand}."
        for name, value in values.items():
            if name in self.signature.distributions and abs(value.sum() - 1) > self.tolerance:
                message += f" Its entries sum to {value.sum():.7g}."
            if self.signature.indices.get(name, (None,))[0] == ONE and value == 0:
                message += " Indices count from 1, as on paper: add 1 to NumPy's labels."
        return message

    def _about(self, name: str) -> Iterator[tuple[Formula, str]]:
        domain = self.signature.domain
        if name in domain.whole or name in self.signature.indices:
            yield lambda a: a[name] == np.rint(a[name]), f"`{name}` must be a whole number"
        if not domain.needs(name) <= self.known:
            return
        if name in domain.choices:
            yield self._among(name, domain.choices[name]), self._declared(name)
        if name in self.signature.indices and name not in domain.whole:
            first, last = map(self._value, self.signature.indices[name])
            demand = "it is a subscript, from 1 to the vector's length"
            yield lambda a: (first(a) <= a[name]) & (a[name] <= last(a)), demand
        if name in domain.vectors:
            for holds in self._of_vector(name, domain.vectors[name]):
                yield holds, self._declared(name)

    def _of_vector(self, name: str, vector: VectorDomain) -> Iterator[Formula]:
        axes = tuple(range(len(vector.sizes)))
        for axis, size in enumerate(vector.sizes):
            if size.head != Head.VARIABLE:
                yield partial(_has_length, name, axis, self._value(size))
        if vector.kind == "onehot":
            yield lambda arrays: (arrays[name] == 0) | (arrays[name] == 1)
        if vector.kind in ("onehot", "simplex"):
            yield lambda a: abs(np.einsum(a[name], [*axes, ...], [...]) - 1) <= self.tolerance
        if vector.kind in _MATRIX_KINDS:
            is_such = partial(_MATRIX_KINDS[vector.kind], tolerance=self.tolerance)
            yield lambda arrays: is_such(np.moveaxis(arrays[name], -1, 0))
        if vector.is_whole:
            yield lambda arrays: arrays[name] == np.rint(arrays[name])
        if vector.choices:
            yield self._among(name, vector.choices)
        for test in vector.tests:
            yield self._test(substitute(test, {ANY_ENTRY.name: variable(name)}))

    def _value(self, term: Term) -> Formula:
        return Program(term, self.signature).values

    def _among(self, name: str, choices: tuple[Term, ...]) -> Formula:
        values = list(map(self._value, choices))

        def holds(arrays: Arrays) -> Array:
            entries = arrays[name].astype(self.dtype, copy=False)
            found = (entries == value(arrays).astype(self.dtype) for value in values)
            return reduce(np.logical_or, found)

        return holds

    def _test(self, test: Term) -> Formula:
        if not is_relation(test) or (test.name == "+-" and Head.DET in test.heads):
            truth = self._value(_loosened(test, number(Fraction(str(self.tolerance)))))
            return lambda arrays: truth(arrays) == 1
        [subject], signs = test.parts, test.name
        value_at = self._value(subject)
        # A relation between several rounded numbers can hold only roughly.
        slack = 4 * np.finfo(self.dtype).eps * (len(subject.free) > 1)
        domain = self.signature.domain
        is_strict = "0" not in signs and subject.free <= domain.whole | domain.choices.keys()
        # Its numbers move in the arguments' type: float32's 0.1 is above 0.1.
        numbers = numbers_in(subject)
        slack += float(abs(numbers - numbers.astype(self.dtype)).max(initial=0))

        def holds(arrays: Arrays) -> Array:
            value = value_at(arrays)
            if signs == "+-":
                return value != 0
            if signs == "0":
                return abs(value) <= self.tolerance
            margin = value if "+" in signs else -value
            return margin > 0 if is_strict else margin >= -slack

        return holds

    def _declared(self, name: str) -> str:
        lines = self.signature.given.lines
        own = [x for x in lines if isinstance(x, Membership | ForAll) and Name(name) in x.walk()]
        return _needs(*own)


def _finite(name: str) -> Rule:
    return Rule((name,), lambda arrays: np.isfinite(arrays[name]), "values must be finite numbers")


def _loosened(statement: Term, tolerance: Term) -> Term:
    """With each equation in it held only to the tolerance."""
    if parts := fork(statement):
        first, then, otherwise = (_loosened(part, tolerance) for part in parts)
        return choice(first, then, otherwise)
    spans, body = for_each(statement)
    if spans:
        body = _loosened(body, tolerance)
        for index, span in spans.items():
            body = Term(Head.PRODUCT, (body, index, *span))
        return body
    if statement.name == "0":
        return compared(absolute(statement.parts[0]), "<=", tolerance)
    return statement


def _is_near(left: Array, right: Array, tolerance: float) -> Array:
    scale = np.fmax(1, abs(left).max((-2, -1)))
    return abs(left - right).max((-2, -1)) <= tolerance * scale


def _is_symmetric(squares: Array, tolerance: float) -> Array:
    return _is_near(squares, squares.swapaxes(-1, -2), tolerance)


def _is_definite(squares: Array, tolerance: float) -> Array:
    lowest = np.linalg.eigvalsh(np.nan_to_num(squares))[..., 0]
    return _is_symmetric(squares, tolerance) & (lowest > 0)


# Whether each matrix of a stack is of the kind.
_MATRIX_KINDS: dict[str, Callable[..., Array]] = {
    "symmetric": _is_symmetric,
    "spd": _is_definite,
    "invertible": lambda a, tolerance: np.linalg.slogdet(a)[0] != 0,
    "orthogonal": lambda a, tolerance: _is_near(
        a.swapaxes(-1, -2) @ a, np.eye(a.shape[-1]), tolerance
    ),
    "stochastic": lambda a, tolerance: _is_near(a.sum(-1, keepdims=True), 1, tolerance),
}


def _needs(*lines: Node) -> str:
    return "the formula needs " + " and ".join(f"`{to_text(line)}`" for line in lines)


def _has_length(name: str, axis: int, size: Formula, arrays: Arrays) -> Array:
    return size(arrays) == arrays[name].shape[axis]


def numbers_in(*terms: Term) -> Array:
    parts = (part for term in terms for part in term.walk())
    return np.array([float(part.value) for part in parts if part.head == Head.NUMBER])


def by_row(held: Array) -> Array:
    return held.all(axis=tuple(range(held.ndim - 1)))


def show(value: Array, digits: int | None = None) -> str:
    """A number or a vector on one line."""

    def number(x: Any) -> str:
        return f"{x:.{digits}g}" if digits else repr(float(x)).removesuffix(".0")

    text = np.array2string(value, separator=", ", threshold=24, formatter={"all": number})
    return " ".join(text.split())
