"""Building trees, and asking what they are."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce

from ..syntax.operators import substitute
from ..syntax.tree import Binary, Call, Name, Negation, Node, Number, Range, Relation, Tuple

ZERO, ONE, TWO = Number("0"), Number("1"), Number("2")


def call(function: str, *arguments: Node) -> Call:
    return Call(function, arguments)


def plus(*terms: Node) -> Node:
    return reduce(lambda left, right: Binary("+", left, right), terms) if terms else ZERO


def minus(left: Node, right: Node) -> Node:
    return Binary("-", left, right)


def times(*factors: Node) -> Node:
    return reduce(lambda left, right: Binary("*", left, right), factors) if factors else ONE


def over(top: Node, bottom: Node) -> Node:
    return Binary("/", top, bottom)


def power(base: Node, exponent: Node) -> Node:
    return Binary("^", base, exponent)


def compared(left: Node, operator: str, right: Node) -> Relation:
    return Relation((left, right), (operator,))


def is_sum(node: Node) -> bool:
    return isinstance(node, Binary) and node.operator in "+-"


def is_matrix_product(node: Node) -> bool:
    return isinstance(node, Binary) and node.operator == "@"


def is_arithmetic(node: Node) -> bool:
    """Whether school algebra sees into it. To that, a matrix product is one factor."""
    is_operation = isinstance(node, Binary | Negation) and not is_matrix_product(node)
    return is_operation or is_call(node, "sqrt")


def is_call(node: Node, *functions: str) -> bool:
    return isinstance(node, Call) and node.function in functions


def has_call(node: Node, *functions: str) -> bool:
    return any(is_call(part, *functions) for part in node.walk())


def replaced(node: Node, old: Node, new: Node) -> Node:
    """Put `new` for every `old`. They must be equal whatever their names stand for."""
    return new if node == old else node.map(lambda part: replaced(part, old, new))


@dataclass(frozen=True)
class Series:
    """The parts of a `Sum`, or the like, that states its range."""

    body: Node
    index: str
    span: Range

    @classmethod
    def of(cls, node: Node, functions: Collection[str] = ("Sum",)) -> Series | None:
        match node:
            case Call(name, (body, Tuple((Name(index), first, last)))) if name in functions:
                return cls(body, index, Range(first, last))
        return None

    def at(self, place: Node) -> Node:
        return substitute(self.body, {self.index: place})

    def sum_of(self, body: Node) -> Node:
        return call("Sum", body, Tuple((Name(self.index), *self.span.children())))
