"""A line as it was typed, with numbers in the place of names."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce

from ..syntax.errors import FormulaError
from ..syntax.operators import (
    BINDERS,
    REPEATED,
    bound_names,
    nested,
    rebuilt,
    substitute,
    variable_name,
    variables,
)
from ..syntax.tree import Binary, Call, Index, Name, Node, Tuple, number
from .given import Given, parameters
from .meaning import meaning
from .shapes import declared_range
from .terms import Head

MAX_TERMS_WRITTEN_OUT = 12


def with_numbers(formula: Node, given: Given, values: Mapping[str, Node]) -> Node:
    """Definitions that depend on the values are unfolded, and short sums are written out."""
    return _Spot(given, values).filled(formula)


@dataclass(frozen=True)
class _Spot:
    """A place in a formula, and the names that get no value there."""

    given: Given
    values: Mapping[str, Node]
    bound: frozenset[str] = frozenset()
    held: frozenset[str] = frozenset()  # those of the bound names that definitions see too

    @property
    def outermost(self) -> _Spot:
        """Where a definition or a declared range is read: outside every sum."""
        return replace(self, bound=self.held)

    def filled(self, node: Node) -> Node:
        match node:
            case Name(name) if name not in self.bound:
                known = self.values.get(name)
                return _unbracketed(known) if known else self.unfolded(node, name)
            case Index(base, subscripts):
                return self.entry(base, tuple(map(self.filled, subscripts)))
            case Call(function) if variables(node) and function not in self.given.definitions:
                return self.repeated(nested(node)) if function in REPEATED else self.over(node)
        return node.map(self.filled)

    def over(self, binder: Call) -> Node:
        """A derivative, a limit or the like. Its `z[j]` stays an entry, whatever `z` holds."""
        names = set(map(variable_name, variables(binder)))
        held = self.held | names if BINDERS[binder.function].reaches_definitions else self.held
        inside = replace(self, bound=self.bound | names, held=held)
        result = rebuilt(binder, inside.filled(binder.arguments[0]), self.filled)
        # A number cannot replace the variable of a derivative, so it is evaluated there.
        free = self.values.keys() - self.bound - bound_names(binder)
        for variable in dict.fromkeys(variables(binder)):
            if isinstance(variable, Name) and variable.name in free:
                result = Call("Subs", (result, variable, self.values[variable.name]))
        return result

    def unfolded(self, node: Node, name: str, *subscripts: Node) -> Node:
        definition = self.given.definitions.get(name)
        if not definition or isinstance(definition.target, Call) or name in self.bound:
            return node
        if len(indices := parameters(definition)) != len(subscripts):
            return node
        places = dict(zip(indices, map(_unbracketed, subscripts), strict=True))
        body = self.outermost.filled(substitute(definition.body, places))
        names = {each.name for each in body.walk() if isinstance(each, Name)}
        is_progress = body != definition.body and not names & self.bound
        return _unbracketed(body) if names <= {"pi"} or is_progress else node

    def entry(self, base: Node, subscripts: tuple[Node, ...]) -> Node:
        places = list(map(self.whole, subscripts))
        item = vector = self.filled(base)
        for place in places:
            if not isinstance(item, Tuple) or place not in range(1, len(item.items) + 1):
                break
            item = item.items[(place or 0) - 1]
        else:
            return _unbracketed(item)
        plain = Index(base if isinstance(base, Name) else vector, subscripts)
        if isinstance(base, Name) and None not in places:
            return self.unfolded(plain, base.name, *subscripts)
        return plain

    def repeated(self, call: Call) -> Node:
        body, index = call.arguments
        name, *ends = index.items if isinstance(index, Tuple) else (index,)
        if not isinstance(name, Name):
            return call
        if ends:
            ends = list(map(self.filled, ends))
            index = Tuple((name, *ends))
        elif declared := declared_range(name, self.given):
            ends = list(map(self.outermost.filled, declared.children()))
            if ends != list(declared.children()) and None not in map(self.whole, ends):
                index = Tuple((name, *ends))
        match list(map(self.whole, ends)):
            case [int(first), int(last)] if 0 <= last - first < MAX_TERMS_WRITTEN_OUT:
                each = (substitute(body, {name.name: number(n)}) for n in range(first, last + 1))
                items = map(replace(self, bound=self.bound - {name.name}).filled, each)
                return reduce(partial(Binary, REPEATED[call.function]), items)
        inside = replace(self, bound=self.bound | {name.name})
        return Call(call.function, (inside.filled(body), index))

    def whole(self, node: Node) -> int | None:
        if any(isinstance(part, Name) and part.name in self.bound for part in node.walk()):
            return None
        if isinstance(node, Name) and node.name not in self.given.definitions:
            return None
        with suppress(FormulaError):
            term = meaning(node, self.given)
            parts = term.parts if term.head == Head.ADD else (term,)
            if all(part.head == Head.NUMBER and part.value.denominator == 1 for part in parts):
                return sum(int(part.value) for part in parts)
        return None


def _unbracketed(node: Node) -> Node:
    return replace(node, bracketed=False)
