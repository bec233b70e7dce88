"""A line as it was typed, with numbers in the place of names."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from .errors import FormulaError
from .given import Given, parameters
from .meaning import meaning
from .terms import Head
from .tree import Binary, Call, Index, Name, Node, Range, Tuple, number

MAX_TERMS_WRITTEN_OUT = 12


def with_numbers(formula: Node, given: Given, values: Mapping[str, Node]) -> Node:
    """Definitions that depend on the values are unfolded, and short sums are written out."""
    return _Filler(given, values).fill(formula, values, frozenset())


class _Filler:
    def __init__(
        self, given: Given, values: Mapping[str, Node], held: frozenset[str] = frozenset()
    ) -> None:
        """`held` are the variables of derivatives, limits and the like. Definitions see those."""
        self.given = given
        self.values = values
        self.held = held

    def fill(self, node: Node, values: Mapping[str, Node], bound: frozenset[str]) -> Node:
        def inner(child: Node) -> Node:
            return self.fill(child, values, bound)

        match node:
            case Name(name) if name in values and name not in bound:
                return _unbracketed(values[name])
            case Name(name) if name not in bound:
                return self.unfolded(node, name, (), bound)
            case Index(base, subscripts):
                return self.entry(base, inner(base), tuple(map(inner, subscripts)), bound)
            case Call(function, arguments) if function not in self.given.definitions:
                match function, arguments:
                    case "Sum" | "Product", (body, index):
                        return self.repeated(node, body, index, values, bound)
                    case "Sum" | "Product", (body, *indices, last):
                        return inner(Call(function, (Call(function, (body, *indices)), last)))
                    case "Derivative", (body, *variables):
                        inside = self.beneath(body, variables, values, bound)
                        by = (_with_subscripts(each, inner) for each in variables)
                        return _evaluated_at(Call(function, (inside, *by)), values, bound)
                    case "Integral", (body, Tuple((Name() as x, start, end))):
                        inside = self.beneath(body, [x], values, bound)
                        return Call(function, (inside, Tuple((x, inner(start), inner(end)))))
                    case "Limit" | "Subs" | "Expectation", (body, x, *rest):
                        inside = self.beneath(body, [x], values, bound)
                        x = _with_subscripts(x, inner)
                        return Call(function, (inside, x, *map(inner, rest)))
        return node.map(inner)

    def beneath(
        self, body: Node, variables: list[Node], values: Mapping[str, Node], bound: frozenset[str]
    ) -> Node:
        bases = (each.base if isinstance(each, Index) else each for each in variables)
        names = {base.name for base in bases if isinstance(base, Name)}
        return _Filler(self.given, self.values, self.held | names).fill(body, values, bound | names)

    def unfolded(
        self, node: Node, name: str, subscripts: tuple[Node, ...], bound: frozenset[str]
    ) -> Node:
        definition = self.given.definitions.get(name)
        if not definition or isinstance(definition.target, Call) or name in bound:
            return node
        if len(indices := parameters(definition)) != len(subscripts):
            return node
        values = {**self.values, **dict(zip(indices, subscripts, strict=True))}
        body = self.fill(definition.body, values, self.held - {*indices})
        names = {each.name for each in body.walk() if isinstance(each, Name)}
        is_numbers = not names - {"pi"}
        return (
            _unbracketed(body)
            if is_numbers or (body != definition.body and not names & bound)
            else node
        )

    def entry(
        self, base: Node, filled: Node, subscripts: tuple[Node, ...], bound: frozenset[str]
    ) -> Node:
        places = [self.whole(subscript, bound) for subscript in subscripts]
        item = filled
        for place in places:
            if not isinstance(item, Tuple) or place not in range(1, len(item.items) + 1):
                break
            item = item.items[(place or 0) - 1]
        else:
            return _unbracketed(item)
        plain = Index(base if isinstance(base, Name) else filled, subscripts)
        if isinstance(base, Name) and None not in places:
            return self.unfolded(plain, base.name, subscripts, bound)
        return plain

    def repeated(
        self, call: Call, body: Node, index: Node, values: Mapping[str, Node], bound: frozenset[str]
    ) -> Node:
        name, *ends = index.items if isinstance(index, Tuple) else (index,)
        if not isinstance(name, Name):
            return call
        if ends:
            ends = [self.fill(end, values, bound) for end in ends]
        else:  # A declared range is outside every sum, so it sees no index.
            spans = (d for d in self.given.memberships.get(name.name, ()) if isinstance(d, Range))
            declared = list(next(spans, Tuple(())).children())
            ends = [self.fill(end, self.values, self.held) for end in declared]
            if ends != declared and None not in [self.whole(end, bound) for end in ends]:
                index = Tuple((name, *ends))
        match [self.whole(end, bound) for end in ends]:
            case [int(first), int(last)] if 0 <= last - first < MAX_TERMS_WRITTEN_OUT:
                each = ({**values, name.name: number(n)} for n in range(first, last + 1))
                items = [self.fill(body, at, bound - {name.name}) for at in each]
                return reduce(partial(Binary, "+" if call.function == "Sum" else "*"), items)
        span = Tuple((name, *ends)) if isinstance(index, Tuple) else index
        return Call(call.function, (self.fill(body, values, bound | {name.name}), span))

    def whole(self, node: Node, bound: frozenset[str]) -> int | None:
        if any(isinstance(part, Name) and part.name in bound for part in node.walk()):
            return None
        if isinstance(node, Name) and node.name not in self.given.definitions:
            return None
        with suppress(FormulaError):
            term = meaning(node, self.given)
            parts = term.parts if term.head == Head.ADD else (term,)
            if all(part.head == Head.NUMBER and part.value.denominator == 1 for part in parts):
                return sum(int(part.value) for part in parts)
        return None


def _with_subscripts(variable: Node, fill: Callable[[Node], Node]) -> Node:
    """The `z[j]` of a derivative stays an entry of `z`, whatever `z` holds."""
    if isinstance(variable, Index):
        return Index(variable.base, tuple(map(fill, variable.indices)))
    return variable


def _evaluated_at(derivative: Call, values: Mapping[str, Node], bound: frozenset[str]) -> Node:
    """A number cannot replace the variable of a derivative, so it is evaluated there."""
    result: Node = derivative
    for by in dict.fromkeys(derivative.arguments[1:]):
        if isinstance(by, Name) and by.name in values.keys() - bound:
            result = Call("Subs", (result, by, values[by.name]))
    return result


def _unbracketed(node: Node) -> Node:
    return replace(node, bracketed=False)
