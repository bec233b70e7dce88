"""A formula as a function of the one or two names that a figure has on its axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ..semantics.given import Given
from ..semantics.space import average_in, is_about_chance
from ..syntax.errors import FormulaError
from ..syntax.source import to_text
from ..syntax.tree import Definition, Membership, Name, Node
from .function import NumpyFunction
from .primitives import Array


class Graph:
    """Call it with an array for each variable. Where the formula is undefined it is not finite.

    It is compiled with the other names free, so once for all the papers that give them `values`.
    """

    def __init__(
        self, formula: Node, given: Given, variables: Sequence[str], values: Mapping[str, Any]
    ) -> None:
        self.variables = tuple(variables)
        self._function = _compiled(formula, given, self.variables)
        signature = self._function.signature
        # A name such as the `a` of `a in 1..3` would be taken for an axis if it were left out.
        names = [*self._function.arguments, *sorted(signature.indices.keys() & values.keys())]
        self.constants = [name for name in dict.fromkeys(names) if name not in variables]
        if missing := [name for name in self.constants if name not in values]:
            raise FormulaError(
                f"`{missing[0]}` has no value. Draw it, or define it in a `given` block.",
                formula.place,
            )
        self._formula, self._values = formula, {name: values[name] for name in self.constants}

    def __call__(self, *places: Array) -> Array:
        named = dict(zip(self.variables, places, strict=True))
        used = {name: named[name] for name in self._function.arguments if name in named}
        shape = np.broadcast_shapes(*map(np.shape, places))
        values = self._function(**used, **self._values)
        if values.ndim != len(np.broadcast_shapes(*map(np.shape, used.values()))):
            message = f"`{to_text(self._formula)}` is no single number. Give it a subscript."
            raise FormulaError(message, self._formula.place)
        return np.broadcast_to(values, shape)


@lru_cache(maxsize=256)
def _compiled(formula: Node, given: Given, variables: tuple[str, ...]) -> NumpyFunction:
    """Without conditions, since a curve may run beyond the range that a problem is about."""

    def gives_meaning(line: Node) -> bool:
        match line:
            case Definition(Name(name)):
                return name not in variables
            case Membership(members) if not is_about_chance(line):
                return {*map(to_text, members)}.isdisjoint(variables)
        is_of_chance = is_about_chance(line) or any(average_in(x, given) for x in line.walk())
        return isinstance(line, Definition) or is_of_chance

    return NumpyFunction(formula, Given(tuple(filter(gives_meaning, given.lines))))
