"""The slips that a hidden assumption makes: independence, linearity, a condition reversed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce

from .functions import FUNCTIONS
from .semantics.given import Given
from .semantics.space import average_in, parts_of, space_of
from .syntax.tree import Binary, Call, Conditional, Index, Logic, Name, Node, Number

Nodes = Sequence[Node]


def hidden_assumptions(line: Node, given: Given) -> Iterator[Node]:
    """The line with one such slip. It may still be right, where the assumption happens to hold."""
    yield from _of_whole(line, given)
    for position, child in enumerate(children := list(line.children())):
        for slip in hidden_assumptions(child, given):
            changed = iter([*children[:position], slip, *children[position + 1 :]])
            yield line.map(partial(_next_of, changed))


def _next_of(nodes: Iterator[Node], _old: Node) -> Node:
    return next(nodes)


def _of_whole(node: Node, given: Given) -> Iterator[Node]:
    if isinstance(node, Binary) and node.operator in "+-":
        if any(average_in(part, given) == "Cov" for part in node.right.walk()):
            yield node.left
    elif isinstance(node, Call | Index):
        is_table = isinstance(node, Call) and node.function in space_of(given).tables
        form = "P" if is_table else average_in(node, given)
        if form in _SLIPS:
            yield from _SLIPS[form](node, *parts_of(node))


def _like(model: Node, subjects: Nodes, conditions: Nodes, name: str = "") -> Node:
    plain = tuple(replace(each, bracketed=False) for each in subjects)
    arguments = (Conditional(plain, tuple(conditions)),) if conditions else plain
    name = name or getattr(model, "function", "E")
    return Index(Name(name), arguments) if name == "E" else Call(name, arguments)


def _of_probability(node: Node, subjects: Nodes, conditions: Nodes) -> Iterator[Node]:
    if conditions:
        yield _like(node, conditions, subjects)
        yield _like(node, subjects, conditions[1:])
    match subjects:
        case [Logic("and" | "or" as word, parts)]:
            operator = "*" if word == "and" else "+"
        case _:
            operator, parts = "*", tuple(subjects)
    if len(parts) > 1:
        yield reduce(partial(Binary, operator), (_like(node, [x], conditions) for x in parts))


def _of_mean(node: Node, subjects: Nodes, conditions: Nodes) -> Iterator[Node]:
    def mean(part: Node) -> Node:
        return _like(node, [part], conditions)

    match subjects[0]:
        case Binary("*" | "/") as product:
            yield replace(product.map(mean), bracketed=False)
        case Binary("^", base, exponent):
            yield Binary("^", mean(base), exponent)
            if exponent == Number("2"):
                yield _like(node, [base], conditions, "Var")
        case Call(name, [argument]) if name in FUNCTIONS and FUNCTIONS[name].derivative:
            yield Call(name, (mean(argument),))


def _of_variance(node: Node, subjects: Nodes, conditions: Nodes) -> Iterator[Node]:
    def variance(part: Node) -> Node:
        return _like(node, [part], conditions)

    yield _like(node, [Binary("^", subjects[0], Number("2"))], conditions, "E")
    match subjects[0]:
        case Binary("+" | "-" | "*") as whole:
            yield replace(whole.map(variance), bracketed=False)
        case Call("Sum", [term, index]):
            yield Call("Sum", (variance(term), index))


_SLIPS = {"P": _of_probability, "E": _of_mean, "Var": _of_variance}
