"""`to_numpy` and the functions that it returns."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..formula.doubts import read_and_warn
from ..formula.errors import did_you_mean
from ..formula.given import Given
from ..formula.source import to_text
from ..formula.terms import Head
from ..formula.tokens import spelt_out
from ..formula.tree import Node
from .batch import Batch
from .plan import Plan
from .program import Program
from .signature import Signature, implied_vectors
from .validation import Validator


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
        signature = self.signature
        vectors = [signature.vectors[n] for n in self._program.names if n in signature.vectors]
        from_shapes = {
            s.name for vector in vectors for s in vector.sizes if s.head == Head.VARIABLE
        }
        return tuple(name for name in self._program.names if name not in from_shapes)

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
