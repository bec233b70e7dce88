"""`to_numpy`, whose functions run in floats, then with many digits wherever those fell short."""

from __future__ import annotations

from math import prod
from typing import Any

import numpy as np
from sympy import sift

from ..semantics.doubts import read_and_warn
from ..semantics.given import Given
from ..semantics.terms import subtract, variable
from ..syntax.errors import did_you_mean
from ..syntax.source import to_text
from ..syntax.tokens import spelt_out
from ..syntax.tree import Node
from .arguments import Batch, Validator, by_row
from .error_bounds import Estimate
from .primitives import Array, Index
from .program import Program
from .signature import Signature, implied_vectors

# A value is computed again with many digits if its error may pass TOLERANCE*max(1, |value|).
TOLERANCE = 1e-12
FLOAT32_TOLERANCE = 1e-8
# So is one that may be off by ten times that part of itself, up to MAX_POLISHED of them a call.
MAX_POLISHED = 2000
NEGLIGIBLE = 1e-300
# Work is done on this many values at a time, which stay in the processor's cache.
BLOCK = 2**16


def to_numpy(formula: Any, given: Any = None) -> NumpyFunction:
    """Compile text, a SymPy expression or the last line of a derivation.

    >>> loss = to_numpy("log(1 + exp(z)) - y*z", given=["y in {0, 1}"])
    >>> float(loss(z=800.0, y=0))
    800.0
    """
    given = Given.read(given)
    if not hasattr(formula, "steps"):
        tree = read_and_warn(formula, given)
        return NumpyFunction(tree, given + implied_vectors(tree, given))
    last = formula.steps[-1].formula if formula.steps else formula.start
    given = formula.given + given
    return NumpyFunction(last, given, Signature(formula.start, given).arguments)


class NumpyFunction:
    """A compiled formula. Call it with a number or an array for each name, by keyword."""

    def __init__(self, tree: Node, given: Given, other_names: Any = ()) -> None:
        self._definition = tree, given, other_names
        self.signature = Signature(tree, given, other_names)
        self._plans: dict[tuple[frozenset[str], Any], Plan] = {}
        self._program = Program(self.signature.term, self.signature, tuple(self.signature.indices))

    @property
    def arguments(self) -> tuple[str, ...]:
        """The names that a call must pass."""
        names, vectors = self._program.names, self.signature.vectors
        from_shapes = {size for name in vectors.keys() & names for size in vectors[name].sizes}
        return tuple(name for name in names if variable(name) not in from_shapes)

    @property
    def source(self) -> str:
        """The generated code."""
        return self._program.source

    def __repr__(self) -> str:
        return f"<NumPy function of ({', '.join(self.arguments)}): {to_text(self._definition[0])}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._definition

    def __call__(self, /, *unnamed: Any, **values: Any) -> Any:
        if unnamed:
            raise TypeError(f"Pass the arguments by name: {self._usage()}.")
        batch = Batch(self.signature, {self.name_of(key): value for key, value in values.items()})
        key = frozenset(batch.arrays), batch.coarsest
        with np.errstate(all="ignore"):
            if key not in self._plans:
                self._plans[key] = self._plan(*key)
            return self._plans[key].run(batch).astype(batch.dtype, copy=False)[()]

    def name_of(self, key: str) -> str:
        """The name that a keyword stands for. A bare constant takes any, for its shape."""
        names = self.signature.arguments
        for name in (key, key.removesuffix("_"), spelt_out(key)):
            if name in names or not names:
                return name
        hint = did_you_mean(key, names)
        if key in self.signature.given.definitions:
            hint = f" It is defined, by `{to_text(self.signature.given.definitions[key])}`."
        raise TypeError(f"`{key}` is not an argument of {self._usage()}.{hint}")

    def _usage(self) -> str:
        keys = ("lambda_" if name == "lambda" else name for name in self.arguments)
        return f"f({', '.join(f'{key}=...' for key in keys)})"

    def _plan(self, known: frozenset[str], dtype: Any) -> Plan:
        signature = self.signature
        axes = tuple(name for name in signature.indices if name not in known)
        term = signature.on_axes(known, axes)
        is_usual = term == signature.term and len(axes) == len(signature.indices)
        program = self._program if is_usual else Program(term, signature, axes)
        limits = (limit.free for axis in axes for limit in signature.indices[axis])
        if missing := set(program.names).union(*limits) - known - set(axes):
            names = sorted(missing.intersection(self.arguments) or missing)
            listed = ", ".join(f"`{name}`" for name in names)
            raise TypeError(f"No value for {listed}. Call {self._usage()}.")
        return Plan(program, axes, Validator(signature, known, dtype))


class Plan:
    """How to answer the calls that pass one set of names."""

    def __init__(self, program: Program, axes: tuple[str, ...], validator: Validator) -> None:
        signature = program.signature
        self.program = program
        self.validator = validator
        spans = (signature.indices[name] for name in axes)
        self.extents = [Program(subtract(last, first), signature) for first, last in spans]
        limits = signature.sizes.union(*(extent.names for extent in self.extents))
        self.names_of_sizes = (limits & validator.known) - signature.vectors.keys()
        self.size_rules, self.other_rules = sift(
            validator.rules, lambda rule: self.names_of_sizes.issuperset(rule.names), binary=True
        )
        self.last_sizes: tuple[dict[str, float] | None, tuple[int, ...]] = None, ()

    def run(self, batch: Batch) -> Array:
        if batch.size == 1 and self.program.signature.is_large(batch.arrays):
            return self.run_large(batch)
        validator, rules = self.validator, self.validator.finite + self.validator.rules
        validator.check(rules, batch.rows(slice(0, 1)), batch, 0)  # sizes are needed at once
        lengths = self.lengths(batch)
        width = max(prod(lengths), *map(prod, batch.lengths.values()), 1)
        if batch.size > 1:
            width = max(width, self.program.width(batch.arrays))
        step = max(1, BLOCK // width)
        result = np.empty((batch.size, *lengths))
        wrong, rough = np.zeros((2, batch.size), bool)
        for start in range(0, batch.size, step):
            rows = slice(start, start + step)
            arrays = batch.rows(rows)
            validator.check(rules if batch.size > 1 else (), arrays, batch, start)
            estimate = self.program.estimate(arrays)
            np.add(self.batch_first(estimate.value, lengths), 0.0, out=result[rows])  # no -0.0
            wrong[rows], rough[rows] = _doubts(estimate, batch.dtype)
        wrong[np.flatnonzero(rough & ~wrong)[: MAX_POLISHED // width]] = True
        if wrong.any():
            result[wrong] = self.precisely(batch, np.flatnonzero(wrong), lengths, step)
        return result.reshape(batch.shape + lengths)

    def run_large(self, batch: Batch) -> Array:
        """A pass over a matrix costs as much as a product with it, so little else is done."""
        validator, arrays = self.validator, batch.rows(slice(None))
        sizes = {name: arrays[name].item() for name in self.names_of_sizes}
        last, lengths = self.last_sizes  # read once, as another thread may replace it
        if last != sizes:
            validator.check(self.size_rules, arrays, batch, 0)
            self.last_sizes = sizes, (lengths := self.lengths(batch))
        validator.check(self.other_rules, arrays, batch, 0)
        result = np.empty((1, *lengths))
        np.add(self.batch_first(self.program.by_products(arrays), lengths), 0.0, out=result)
        if not np.isfinite(result.sum()):
            validator.check(validator.finite, arrays, batch, 0)
        return result.reshape(batch.shape + lengths)

    def lengths(self, batch: Batch) -> tuple[int, ...]:
        """Those of the result's own axes."""
        for name in self.program.signature.sizes & batch.arrays.keys():
            if batch.arrays[name].size != 1 and self.program.expression.has(Index):
                raise ValueError(f"`{name}` is the length of a vector, so it must be one number.")
        extents = [np.unique(extent.values(batch.arrays)) for extent in self.extents]
        if any(extent.size != 1 for extent in extents):
            raise ValueError("A free index needs one range for the whole batch. Pass the index.")
        return tuple(max(0, int(extent.item()) + 1) for extent in extents)

    def batch_first(self, values: Array, lengths: tuple[int, ...]) -> Array:
        """From a program's layout to the batch first and the free indices after it."""
        kept = len(lengths) + self.program.signature.rank + 1
        shape = ((1,) * kept + values.shape)[-kept:]
        return values.reshape(*shape[: len(lengths)], shape[-1]).transpose(-1, *range(len(lengths)))

    def precisely(self, batch: Batch, rows: Array, lengths: tuple[int, ...], step: int) -> Array:
        """Endpoints tend to recur, so each distinct row is computed once."""
        arrays = batch.rows(rows)
        columns = [np.broadcast_to(a, (*a.shape[:-1], rows.size)) for a in arrays.values()]
        table = np.vstack([np.zeros(rows.size), *(c.reshape(-1, rows.size) for c in columns)])
        _, firsts, copies = np.unique(table, axis=1, return_index=True, return_inverse=True)
        values = np.empty((firsts.size, *lengths))
        for start in range(0, firsts.size, step):
            part = slice(start, start + step)
            precise = self.program.precisely(batch.rows(rows[firsts[part]]))
            values[part] = self.batch_first(precise, lengths)
        return values[copies.ravel()]


def _doubts(estimate: Estimate, dtype: Any) -> tuple[Array, Array]:
    """The rows that may miss the tolerance, and those that may miss the relative one."""
    if estimate.absolute is None:
        return np.False_, np.False_
    size, error = abs(estimate.value), estimate.absolute
    tolerance = TOLERANCE if dtype.itemsize >= 8 else FLOAT32_TOLERANCE
    if (error <= tolerance * size).all():
        return np.False_, np.False_
    sure = error <= tolerance * np.fmax(1, size)
    sharp = error <= np.fmax(10 * tolerance * size, NEGLIGIBLE)
    return ~by_row(sure), ~by_row(sharp)
